#pragma once

#include "dnadice/homotopy/certify.hpp"
#include "dnadice/homotopy/generic.hpp"

namespace dnadice::homotopy {

/// Where paths end that reach no regular solution. Nothing here is certified.
struct singular_end {
  point x;
  point observed;
  std::size_t paths = 1;
  /// Whether the same point was reached from two directions by several paths, as an isolated
  /// singular solution is. Otherwise it lies on a curve or more of solutions, or at infinity.
  bool is_isolated = false;
};

struct solutions {
  std::vector<certificate> regular;  ///< Proved distinct.
  std::vector<singular_end> singular;
  std::size_t generic_count = 0;
  std::size_t lost = 0;  ///< Paths that stopped short in every attempt.
  /// `bound` only if the regular solutions meet it, which proves that there are no others.
  evidence complete = evidence::none;
};

/// Follows the generic solutions to `q`, and certifies where they end. Every route comes in along
/// a positive direction, so that the limits of maxima for slightly larger data are among the ends.
solutions solve(const compiled_family& system, const generic_solutions& start, const point& q,
                const settings& limits);

}  // namespace dnadice::homotopy
