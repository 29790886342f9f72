// A polytope's vertices with their normal cones.
//
// They are read off the envelope: the cone of (costs, t) with the costs in range and t at most the
// cost of every point. Its walls are the points, and its rays the facets of their hull.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "dnadice/geometry/cone.hpp"
#include "dnadice/geometry/range.hpp"

namespace dnadice::geometry {

/// A point, and the costs in the range for which it is best.
struct normal_cone {
  point vertex;
  std::vector<vector> rays;   ///< The cone is their non-negative combinations. Sorted.
  std::vector<vector> walls;  ///< It is also where normal·costs ≥ 0 for each of these.
};

/// The envelope's wall for a point.
vector wall_of(const point& x);
/// A ray of the envelope without its t.
vector costs_of(vector ray);

/// The cone that these rays of the envelope span. Of the other points' walls, it has only those
/// that hold at least `least_rays` of them.
normal_cone cone_of(const cone& envelope, const range& costs, const point& vertex,
                    std::span<const cone::index> rays, std::size_t least_rays);

/// The vertices that are the only best for some costs in a range, in rising order. Neighbouring
/// cones share their rays, so each is written out only when it is asked for.
class fan {
 public:
  fan(cone envelope, range costs);

  std::size_t size() const { return vertices_.size(); }
  const point& vertex(std::size_t k) const { return vertices_[k].first; }
  normal_cone operator[](std::size_t k) const;

 private:
  cone envelope_;
  range costs_;
  cone::incidence rays_;
  std::vector<std::pair<point, cone::index>> vertices_;  ///< With their walls.
};

/// The vertices of the convex hull of `points`, in rising order.
std::vector<point> extreme_points(std::span<const point> points);

}  // namespace dnadice::geometry
