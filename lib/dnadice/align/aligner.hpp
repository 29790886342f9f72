#pragma once

#include <span>
#include <string>
#include <vector>

#include "dnadice/align/optimal/traceback.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice::align {

/// A best alignment, in memory linear in the lengths; `path_tracer` says which of equals.
/// Scores that could overflow are an `error`. Only global mode allows rewards for gaps.
alignment best_alignment(letter_pair pair, const scoring& rules, const progress& on_progress = {});

/// The same alignments for many pairs, the short ones side by side in lanes.
std::vector<alignment> best_alignments(std::span<const letter_pair> pairs, const scoring& rules,
                                       const progress& on_progress = {});

ties trace_ties(letter_pair pair, const scoring& rules);

/// The number of best alignments, in decimal digits. A local one begins and ends with a pair and
/// scores above 0; a semiglobal one neither begins nor ends with a deletion.
std::string count_best_alignments(letter_pair pair, const scoring& rules);

}  // namespace dnadice::align
