#pragma once

#include <optional>
#include <span>

#include "dnadice/align/batch.hpp"

namespace dnadice::align {

/// The first such pair. Past the input's first pairs, it must share more words of 8 to 16 letters
/// in reverse than forward. `results` are those of the forward strand.
std::optional<overlooked_strand> find_overlooked_strand(std::span<const sequence_pair> pairs,
                                                        std::span<const aligned_pair> results,
                                                        const scoring& rules);

}  // namespace dnadice::align
