#include "dnadice/geometry/measure.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "dnadice/geometry/cone.hpp"

namespace dnadice::geometry {
namespace {

using ray_subset = std::vector<cone::index>;
using scaled_ray = std::array<double, max_dimension>;

scaled_ray on_section(const vector& ray) {
  scaled_ray result{};
  const double scale = to_double(total_magnitude(ray));
  for (std::size_t k = 0; k < max_dimension; ++k) result[k] = to_double(ray[k]) / scale;
  return result;
}

double simplex_volume(std::array<scaled_ray, max_dimension> rows, std::size_t size) {
  double product = 1;
  for (std::size_t k = 0; k < size && product > 0; ++k) {
    std::swap(rows[k],
              *std::ranges::max_element(rows.begin() + k, rows.begin() + size, {},
                                        [&](const auto& row) { return std::abs(row[k]); }));
    product *= std::abs(rows[k][k]);
    for (std::size_t below = k + 1; below < size && product > 0; ++below) {
      const double factor = rows[below][k] / rows[k][k];
      for (std::size_t c = k; c < size; ++c) rows[below][c] -= factor * rows[k][c];
    }
  }
  return product;
}

/// Measures a cone within one orthant by joining a ray to each face that does not hold it.
class triangulation {
 public:
  triangulation(std::span<const vector> rays, std::span<const vector> walls, std::size_t dimension)
      : rays_(rays), dimension_(dimension), on_wall_(walls.size()) {
    for (std::size_t wall = 0; wall < walls.size(); ++wall) {
      for (cone::index r = 0; r < rays.size(); ++r) {
        if (dot(walls[wall], rays[r]) == 0) on_wall_[wall].push_back(r);
      }
    }
    std::erase_if(on_wall_, [&](const ray_subset& face) { return face.size() + 1 < dimension; });
  }

  double measure() {
    ray_subset all;
    for (cone::index r = 0; r < rays_.size(); ++r) all.push_back(r);
    return measure(all, 0);
  }

 private:
  double measure(const ray_subset& face, std::size_t depth) {
    if (face.size() + depth < dimension_) return 0;
    corners_[depth] = on_section(rays_[face.front()]);
    if (depth + 1 == dimension_) return simplex_volume(corners_, dimension_);
    std::vector<ray_subset> opposite;
    for (const ray_subset& wall : on_wall_) {
      ray_subset part;
      std::set_intersection(face.begin(), face.end(), wall.begin(), wall.end(),
                            std::back_inserter(part));
      if (part.size() + depth + 1 >= dimension_ && part.front() != face.front())
        opposite.push_back(part);
    }
    std::sort(opposite.begin(), opposite.end());
    opposite.erase(std::unique(opposite.begin(), opposite.end()), opposite.end());
    double sum = 0;
    for (const ray_subset& part : opposite) sum += measure(part, depth + 1);
    return sum;
  }

  std::span<const vector> rays_;
  std::size_t dimension_;
  std::vector<ray_subset> on_wall_;
  std::array<scaled_ray, max_dimension> corners_{};
};

std::optional<std::size_t> axis_of_mixed_sign(std::span<const vector> rays) {
  for (std::size_t axis = 0; axis < max_dimension; ++axis) {
    if (std::ranges::any_of(rays, [&](const vector& ray) { return ray[axis] < 0; }) &&
        std::ranges::any_of(rays, [&](const vector& ray) { return ray[axis] > 0; }))
      return axis;
  }
  return std::nullopt;
}

double volume_by_orthants(const cone& shape, std::size_t dimension) {
  std::vector<vector> rays = shape.generators();
  std::ranges::sort(rays);
  const std::optional<std::size_t> axis = axis_of_mixed_sign(rays);
  if (!axis) return triangulation(rays, shape.walls(), dimension).measure();
  double sum = 0;
  for (const vector& side : {unit_vector(*axis), negated(unit_vector(*axis))}) {
    cone half = shape;
    half.cut(side);
    sum += volume_by_orthants(half, dimension);
  }
  return sum;
}

double volume_within(std::span<const vector> walls, std::size_t dimension) {
  cone shape(dimension);
  for (const vector& wall : walls) shape.cut(wall);
  return volume_by_orthants(shape, dimension);
}

/// Adds to `found` the least sums of `sum` and boundary rays that meet the strict limits.
void leave_boundary(const vector& sum, std::span<const vector> boundary, const range& costs,
                    std::set<vector>& found) {
  const auto unmet = std::ranges::find_if(
      costs.limits, [&](const inequality& limit) { return !limit.holds(sum); });
  if (unmet == costs.limits.end()) {
    found.insert(sum);
    return;
  }
  for (const vector& ray : boundary) {
    if (unmet->holds(ray)) leave_boundary(combine(1, sum, 1, ray), boundary, costs, found);
  }
}

}  // namespace

double volume(const region& cone, std::size_t dimension) {
  return axis_of_mixed_sign(cone.rays) ? volume_within(cone.walls, dimension)
                                       : triangulation(cone.rays, cone.walls, dimension).measure();
}

double volume(const range& costs) { return volume_within(costs.normals(), costs.dimension); }

vector sum_of_rays(const region& cone) {
  vector sum{};
  for (const vector& ray : cone.rays) std::ranges::transform(sum, ray, sum.begin(), std::plus());
  return combine(1, sum, 0, sum);
}

std::optional<vector> interior_costs(const region& cone, std::size_t dimension) {
  const auto inside = [&](const vector& costs) {
    return std::ranges::all_of(cone.walls,
                               [&](const vector& wall) { return dot(wall, costs) > 0; });
  };
  vector costs{};
  std::fill_n(costs.begin(), dimension, 1);
  if (inside(costs)) return costs;
  const vector sum = sum_of_rays(cone);
  scaled_ray middle{};
  for (const vector& ray : cone.rays) {
    const scaled_ray scaled = on_section(ray);
    for (std::size_t k = 0; k < max_dimension; ++k)
      middle[k] += scaled[k] / static_cast<double>(cone.rays.size());
  }
  if (!inside(sum)) return std::nullopt;
  const double enough = std::min(to_double(total_magnitude(sum)), 1e15);
  for (std::int64_t scale = 2; static_cast<double>(scale) < enough; scale += 1 + scale / 4) {
    for (std::size_t k = 0; k < dimension; ++k)
      costs[k] = std::llround(middle[k] * static_cast<double>(scale));
    if (inside(costs)) return combine(1, costs, 0, costs);
  }
  return sum;
}

// The best points inside a cell of the fan are among those of each of its faces, so the smallest
// cells in the range suffice: its rays, and those spanned by rays that a strict limit excludes.
std::vector<vector> critical_costs(std::span<const region> fan, const range& costs) {
  std::set<vector> found;
  for (const region& cone : fan) {
    std::vector<vector> boundary;
    for (const vector& ray : cone.rays) {
      if (costs.contains(ray)) {
        found.insert(ray);
      } else {
        boundary.push_back(ray);
      }
    }
    if (boundary.empty()) continue;
    std::set<vector> sums;
    leave_boundary({}, boundary, costs, sums);
    std::map<std::vector<bool>, vector> by_face;
    for (const vector& sum : sums) {
      std::vector<bool> face(cone.walls.size());
      for (std::size_t k = 0; k < face.size(); ++k) face[k] = dot(cone.walls[k], sum) == 0;
      by_face.emplace(face, sum);
    }
    for (const auto& [face, sum] : by_face) found.insert(sum);
  }
  return {found.begin(), found.end()};
}

}  // namespace dnadice::geometry
