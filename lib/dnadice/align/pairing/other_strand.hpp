#pragma once

#include <optional>
#include <span>

#include "dnadice/align/batch.hpp"

namespace dnadice::align {

/// The first such pair among a sample, which holds the first pairs of the input and adds a few
/// percent to its time. `results` are those of the forward strand.
std::optional<overlooked_strand> find_overlooked_strand(std::span<const sequence_pair> pairs,
                                                        std::span<const aligned_pair> results,
                                                        const scoring& rules);

}  // namespace dnadice::align
