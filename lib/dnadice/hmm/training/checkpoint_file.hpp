#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "dnadice/hmm/train.hpp"
#include "dnadice/support/model_file.hpp"

namespace dnadice::hmm {

/// A checksum of a genome's letters and of where its chains end.
std::uint64_t genome_checksum(const genome& source);

/// The state of unfinished training, as TOML. `job` is a checksum of all that decides the result.
std::string checkpoint_text(const std::vector<training_run>& runs, std::uint64_t job);

/// The runs of a checkpoint. One of another job is an error.
std::vector<training_run> read_checkpoint(const model_value& file, std::uint64_t job);

}  // namespace dnadice::hmm
