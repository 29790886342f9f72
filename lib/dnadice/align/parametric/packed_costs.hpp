// One score that gives an alignment's counts too, so that no traceback is needed.
#pragma once

#include "dnadice/align/parametric/count_set.hpp"
#include "dnadice/align/parametric/summary_sweep.hpp"
#include "dnadice/geometry/hull.hpp"

namespace dnadice::align {

/// No count of an alignment of the pair passes these.
geometry::point most_counts(const coded_pair& pair, count_set counts);

/// The score holds the cost in its high digits and the counts in its low ones. One count needs no
/// digit, because the cost gives it. A global alignment counts its pairs in place of its spaces,
/// which then cost the sweep nothing.
///
/// Digits need only span a question's pocket, and then most scores fit 32 bits. No alignment
/// outside it can win by its digits: the segment to it from the best one known would leave the
/// pocket at a point that costs 1 more and still wins, and no digits within the pocket make up for
/// that.
class packed_costs {
 public:
  packed_costs(const geometry::question& asked, const coded_pair& pair, count_set counts);

  const summary_weights& weights() const { return weights_; }
  /// A best alignment has no more.
  std::int64_t spaces() const { return spaces_; }
  geometry::point point_of(geometry::integer score) const;

 private:
  static constexpr std::size_t none = SIZE_MAX;

  void pack();
  geometry::integer measure(std::int64_t shorter);
  bool spare_digit();
  bool pack_narrow(const geometry::question& asked, std::int64_t shorter);

  geometry::vector costs_;
  count_set counts_;
  std::int64_t letters_;
  std::int64_t spaces_;
  std::size_t implied_ = 0;
  std::size_t congruent_ = none;  ///< A second count without a digit.
  geometry::point low_{};         ///< The digits span `low_` to `high_`.
  geometry::point high_;
  summary_weights weights_;
};

}  // namespace dnadice::align
