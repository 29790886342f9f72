#pragma once

#include <span>

#include "dnadice/geometry/vectors.hpp"

namespace dnadice::geometry {

/// normal·x ≥ offset, scaled so that the normal's magnitudes sum to 1.
struct half_space {
  std::array<double, max_dimension> normal{};
  double offset = 0;

  half_space() = default;
  half_space(const vector& costs, integer least);
};

/// A number that coordinate `axis` exceeds at no point of the box from 0 to `corner` that lies in
/// all the half-spaces; negative if there is none. A linear program in floating point proposes
/// the bound, and its multipliers prove it with room for every rounding. It is
/// 200 times as fast as the exact simplex method of `counts::polyhedron`.
std::int64_t upper_bound(std::size_t axis, const point& corner, std::span<const half_space> known);

}  // namespace dnadice::geometry
