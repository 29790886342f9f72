// The tropical grid over one pair, with other weights in each lane: the oracle of the hull.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "dnadice/align/parametric/coded_pair.hpp"
#include "dnadice/geometry/vectors.hpp"

namespace dnadice::align {

/// What a pair of letters earns, by its `substitution`, and what a space and a gap earn.
struct summary_weights {
  std::array<geometry::integer, 3> pair{};
  /// 0 in a global alignment, where the number of spaces follows from the number of pairs.
  geometry::integer space = 0;
  geometry::integer gap = 0;
  /// Each weight is a multiple of this, less a tally. No alignment wins by its tallies over
  /// one with more units.
  geometry::integer unit = 1;
  /// No score in the grid passes this, in magnitude.
  geometry::integer reach = 0;
  /// Whether its scores fit 32 bits, so that a sweep takes twice as many.
  bool narrow = false;
};

/// How many weights one sweep takes on this processor.
std::size_t summary_lanes(bool narrow);

struct summary_request {
  const coded_pair& pair;
  mode ends;
  std::span<const summary_weights> weights;  ///< At most `summary_lanes`.
  std::int64_t spaces;               ///< In global mode, alignments with more may be overlooked.
  const corridor* within = nullptr;  ///< And so may those outside this.
};

/// The best score for each of the weights. Of alignments that differ only in their tallies, it may
/// take any, unless the weights are narrow. It is an `error` if a score could pass ±2^123.
std::vector<geometry::integer> best_scores(const summary_request& job);

}  // namespace dnadice::align
