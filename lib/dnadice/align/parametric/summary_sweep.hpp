// The tropical grid over one pair, with other weights in each lane: the oracle of the hull.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "dnadice/align/alignment.hpp"
#include "dnadice/geometry/vectors.hpp"

namespace dnadice::align {

/// What a pair of letters earns, by its `substitution`, and what a gap earns. Spaces earn
/// nothing: their number follows from the number of pairs.
struct summary_weights {
  std::array<geometry::integer, 3> pair{};
  geometry::integer gap = 0;
  /// Each weight is a multiple of this, less a tally. No alignment's tallies add up to a unit.
  geometry::integer unit = 1;
};

class summary_sweep {
 public:
  explicit summary_sweep(letter_pair pair);

  /// How many weights one sweep takes on this processor.
  static std::size_t lanes();

  /// The best global score for each of up to `lanes()` weights, over alignments that include all
  /// those with at most `spaces`. Of those that differ only in their tallies, it may take any.
  /// It is an `error` if a score could pass ±2^123.
  std::vector<geometry::integer> best(std::span<const summary_weights> weights,
                                      std::int64_t spaces) const;

  /// Codes from index 1. Index 0 holds `start`.
  static constexpr std::uint8_t start = ambiguous + 1;
  const std::vector<std::uint8_t>& query() const { return query_; }
  const std::vector<std::uint8_t>& target() const { return target_; }

 private:
  std::vector<std::uint8_t> query_;
  std::vector<std::uint8_t> target_;
};

}  // namespace dnadice::align
