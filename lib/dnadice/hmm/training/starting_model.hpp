#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "dnadice/hmm/model.hpp"
#include "dnadice/sequence/genome.hpp"

namespace dnadice::hmm {

/// Dense models to start from, of `fewest` to `most` states. These lie on a ladder of GC content
/// around the genome's own composition, and take the `labels` in turn, if there are any.
std::vector<model> starting_models(const genome& source, std::size_t fewest, std::size_t most,
                                   std::size_t order, std::vector<std::string> labels,
                                   std::uint64_t seed);

/// Such a model with its states in the order of rising GC content, under the same names.
model ordered_by_gc(const model& hmm);

}  // namespace dnadice::hmm
