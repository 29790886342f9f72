// An alignment as a point: its counts of mismatches, spaces and gaps.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "dnadice/align/parametric/summary_sweep.hpp"
#include "dnadice/geometry/hull.hpp"

namespace dnadice::align {

/// The counts, in order: `mismatch`, or `transition` and `transversion`; `space`; perhaps `gap`.
struct count_set {
  bool splits_mismatches = false;
  bool has_gaps = true;

  /// Throws `usage_error` for any other list of names.
  static count_set named(std::span<const std::string> names);

  std::vector<std::string> names() const;
  std::size_t space_axis() const { return splits_mismatches ? 2 : 1; }
  std::size_t dimension() const { return space_axis() + (has_gaps ? 2 : 1); }

  geometry::point point_of(const alignment& path, letter_pair letters) const;
  /// Scores whose best global alignments are those of least cost.
  scores scores_for(const geometry::vector& costs) const;
};

/// Answers the hull's questions about one pair, many to a sweep.
class summary_oracle {
 public:
  summary_oracle(letter_pair pair, count_set counts);

  std::vector<geometry::point> operator()(std::span<const geometry::question> questions) const;

  /// Options under which the hull keeps the lanes full, and limits the spaces.
  geometry::hull_options options() const;

 private:
  struct packing;
  packing pack(const geometry::question& asked) const;
  geometry::point unpack(const packing& packed, geometry::integer score) const;

  summary_sweep sweep_;
  count_set counts_;
  std::int64_t letters_;
  std::int64_t shorter_;
};

}  // namespace dnadice::align
