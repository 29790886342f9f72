// Where a polytope's unknown points can still be: between a facet of the known ones and the
// supporting planes around it.
#pragma once

#include <optional>
#include <span>

#include "dnadice/geometry/vectors.hpp"

namespace dnadice::geometry {

/// Pockets are found for at most this many counts.
inline constexpr std::size_t pocket_dimension = 4;

/// normal·x ≥ offset, scaled so that the normal's magnitudes sum to 1.
struct half_space {
  std::array<double, pocket_dimension> normal{};
  double offset = 0;

  half_space() = default;
  half_space(const vector& costs, integer least);
};

/// What is known of every point.
struct point_limits {
  point corner;  ///< Of a box from 0 that holds them.
  /// The coordinate that need not be bounded below, which frees a lane for the cost.
  std::size_t loose_axis;
};

/// Bounds on the points, whole or not, that cost at most 1 more than the best one known.
struct pocket {
  point low;  ///< Both corners are rounded down.
  point high;
  double least_cost;
  double known_cost;
};

/// The pocket within the half-spaces, where the best point known costs `known_cost`; nothing if no
/// whole point can cost less. Linear programs in floating point propose the bounds, and their
/// multipliers prove them with room for every rounding. The exact simplex method of
/// `counts::polyhedron` takes 200 times as long for one such program.
std::optional<pocket> pocket_of(const vector& costs, integer known_cost, const point_limits& limits,
                                std::span<const half_space> known);

}  // namespace dnadice::geometry
