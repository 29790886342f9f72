#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "dnadice/em/search.hpp"
#include "dnadice/support/model_file.hpp"

namespace dnadice::em {

/// A checksum of all that decides the course of a search, but for its limit on passes. `inputs` is
/// one of the data, their labels and the models.
std::uint64_t job_checksum(const search_options& settings, std::uint64_t inputs);

/// The state of an unfinished search, as TOML.
std::string checkpoint_text(std::span<const run> runs, std::uint64_t job);

/// The runs of a checkpoint that began as `planned`. One of another job is an error.
std::vector<run> read_checkpoint(const model_value& file, std::span<const run> planned,
                                 std::uint64_t job);

}  // namespace dnadice::em
