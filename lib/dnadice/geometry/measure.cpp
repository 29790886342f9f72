#include "dnadice/geometry/measure.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "dnadice/geometry/cone.hpp"
#include "dnadice/geometry/subsets.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice::geometry {
namespace {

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
template <class Set>
class triangulation {
 public:
  triangulation(std::span<const vector> rays, std::span<const vector> walls, std::size_t dimension,
                const Set& none)
      : dimension_(dimension), all_(none) {
    for (std::size_t r = 0; r < rays.size(); ++r) {
      all_.set(r);
      rays_.push_back(on_section(rays[r]));
    }
    for (const vector& wall : walls) {
      Set face = none;
      for (std::size_t r = 0; r < rays.size(); ++r) face.set(r, dot(wall, rays[r]) == 0);
      if (has_at_least(face, dimension - 1)) on_wall_.push_back(face);
    }
    // The order in which the walls were found depends on the threads, and must not round the sum.
    std::sort(on_wall_.begin(), on_wall_.end(),
              [](const Set& a, const Set& b) { return precedes(a, b); });
  }

  double measure() { return has_at_least(all_, dimension_) ? measure(all_, 0) : 0; }

 private:
  double measure(const Set& face, std::size_t depth) {
    const std::size_t apex = first_of(face);
    corners_[depth] = rays_[apex];
    if (depth + 1 == dimension_) return simplex_volume(corners_, dimension_);
    boost::container::small_vector<Set, 16> opposite;
    double sum = 0;
    for (const Set& wall : on_wall_) {
      const Set part = face & wall;
      if (part[apex] || !has_at_least(part, dimension_ - depth - 1) ||
          std::ranges::count(opposite, part) > 0)
        continue;
      opposite.push_back(part);
      sum += measure(part, depth + 1);
    }
    return sum;
  }

  std::size_t dimension_;
  Set all_;
  boost::container::small_vector<scaled_ray, 16> rays_;
  boost::container::small_vector<Set, 16> on_wall_;
  std::array<scaled_ray, max_dimension> corners_{};
};

double volume_in_orthant(std::span<const vector> rays, std::span<const vector> walls,
                         std::size_t dimension) {
  return with_subsets_of(rays.size(), [&](const auto& none) {
    return triangulation(rays, walls, dimension, none).measure();
  });
}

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
  if (!axis) return volume_in_orthant(rays, shape.walls(), dimension);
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

double volume(const normal_cone& cone, std::size_t dimension) {
  return axis_of_mixed_sign(cone.rays) ? volume_within(cone.walls, dimension)
                                       : volume_in_orthant(cone.rays, cone.walls, dimension);
}

double volume(const range& costs) { return volume_within(costs.normals(), costs.dimension); }

vector sum_of_rays(const normal_cone& cone) {
  vector sum{};
  for (const vector& ray : cone.rays) std::ranges::transform(sum, ray, sum.begin(), std::plus());
  return combine(1, sum, 0, sum);
}

std::optional<vector> interior_costs(const normal_cone& cone, std::size_t dimension) {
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
std::vector<vector> critical_costs(const fan& cones, const range& costs) {
  std::set<vector> found;
  for (std::size_t vertex = 0; vertex < cones.size(); ++vertex) {
    check_stop();
    const normal_cone cone = cones[vertex];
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
