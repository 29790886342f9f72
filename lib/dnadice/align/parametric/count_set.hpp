// An alignment as a point: its counts of matches, mismatches, spaces and gaps.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "dnadice/align/alignment.hpp"
#include "dnadice/geometry/range.hpp"

namespace dnadice::align {

/// The counts, in order: `match`, unless the alignment is global, where it follows from the rest;
/// `mismatch`, or `transition` and `transversion`; `space`; perhaps `gap`.
///
/// A match earns its weight and all else costs it, so a point holds minus the number of matches.
struct count_set {
  bool splits_mismatches = false;
  bool has_gaps = true;
  mode ends = mode::global;

  /// `match` may be left out. Throws `usage_error` for any other list of names.
  static count_set named(std::span<const std::string> names, mode ends = mode::global);

  std::vector<std::string> names() const;
  bool has_matches() const { return ends != mode::global; }
  std::size_t mismatch_axis() const { return has_matches() ? 1 : 0; }
  std::size_t space_axis() const { return mismatch_axis() + (splits_mismatches ? 2 : 1); }
  std::size_t dimension() const { return space_axis() + (has_gaps ? 2 : 1); }

  geometry::point point_of(const alignment& path, letter_pair letters) const;
  /// A point with its matches counted upwards, or the reverse.
  geometry::point counted(geometry::point x) const;
  /// Rules whose best alignments are those of least cost.
  scoring scoring_for(const geometry::vector& costs) const;

  /// The costs that meet the inequalities of all the `texts`, and are `positive` if that is asked
  /// for. Throws `usage_error` if those have no volume.
  geometry::range range_of(std::span<const std::string> texts, bool positive = true) const;
};

}  // namespace dnadice::align
