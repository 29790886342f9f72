#pragma once

#include <vector>

#include "dnadice/geometry/fan.hpp"

namespace dnadice {

/// (convex hull, Minkowski sum) over lattice polytopes: the counts of every path that some costs
/// make the only best (Pachter and Sturmfels 2004). `geometry::normal_fan` finds the same vertices
/// far faster through the tropical semiring.
struct polytope {
  using value = std::vector<geometry::point>;  ///< The vertices, in rising order.

  static value zero() { return {}; }
  static value one() { return {geometry::point{}}; }
  static value plus(const value& a, const value& b) {
    if (a.empty() || b.empty()) return a.empty() ? b : a;
    value both = a;
    both.insert(both.end(), b.begin(), b.end());
    return geometry::extreme_points(both);
  }
  static value times(const value& a, const value& b) {
    value sums;
    for (const geometry::point& x : a) {
      for (const geometry::point& y : b) sums.push_back(geometry::translated(x, y));
    }
    return a.size() < 2 || b.size() < 2 ? sums : geometry::extreme_points(sums);
  }
};

}  // namespace dnadice
