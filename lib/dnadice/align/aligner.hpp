#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "dnadice/align/alignment.hpp"

namespace dnadice::align {

/// A best alignment. Of equals, it ends earliest in the target, then in the query, and has its
/// gaps leftmost. Scores that could overflow are an `error`. Only global mode may reward gaps.
alignment best_alignment(letter_pair pair, const scoring& rules);

/// The same alignments for many pairs, on all threads, the short ones side by side in lanes.
std::vector<alignment> best_alignments(std::span<const letter_pair> pairs, const scoring& rules);

/// Their scores alone. It is quickest if pairs with the same query come together.
std::vector<std::int64_t> best_scores(std::span<const letter_pair> pairs, const scoring& rules);

}  // namespace dnadice::align
