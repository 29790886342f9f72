#include "dnadice/geometry/fan.hpp"

#include <algorithm>
#include <numeric>

namespace dnadice::geometry {
namespace {

point point_of(const vector& wall) {
  point x{};
  std::copy_n(wall.begin(), x.size(), x.begin());
  return x;
}

using wall_list = boost::container::small_vector<cone::index, 64>;

/// The walls that hold at least `least` of the rays. Such a wall holds one ray outside any
/// `least` − 1 of them, so the lists of a few degenerate rays are searched and not read.
wall_list walls_holding(const cone& envelope, std::span<const cone::index> rays,
                        std::size_t least) {
  constexpr std::size_t long_list = 24;
  wall_list met;
  wall_list degenerate;
  for (const cone::index r : rays) {
    const cone::index_list& walls = envelope.rays()[r].walls;
    if (walls.size() > long_list && degenerate.size() + 1 < least) {
      degenerate.push_back(r);
    } else {
      met.insert(met.end(), walls.begin(), walls.end());
    }
  }
  std::sort(met.begin(), met.end());
  wall_list found;
  for (auto first = met.begin(), end = first; first != met.end(); first = end) {
    end = std::find_if(first, met.end(), [&](cone::index wall) { return wall != *first; });
    const auto on_it = [&](cone::index r) {
      return std::ranges::binary_search(envelope.rays()[r].walls, *first);
    };
    if (std::cmp_greater_equal(end - first + std::ranges::count_if(degenerate, on_it), least))
      found.push_back(*first);
  }
  return found;
}

}  // namespace

vector wall_of(const point& x) {
  vector wall{};
  std::ranges::copy(x, wall.begin());
  wall.back() = -1;
  return wall;
}

vector costs_of(vector ray) {
  ray.back() = 0;
  return ray;
}

normal_cone cone_of(const cone& envelope, const range& costs, const point& vertex,
                    std::span<const cone::index> rays, std::size_t least_rays) {
  normal_cone result{vertex, {}, {}};
  result.rays.reserve(rays.size());
  for (const cone::index r : rays) envelope.prefetch(r);
  for (const cone::index r : rays) result.rays.push_back(costs_of(envelope.rays()[r].direction));
  for (const vector& line : envelope.lines())
    result.rays.insert(result.rays.end(), {costs_of(line), costs_of(negated(line))});
  std::ranges::sort(result.rays);

  wall_list walls = walls_holding(envelope, rays, least_rays);
  // Fewer than two rays do not touch the walls that end them: the ends of a segment, say.
  if (rays.size() < 2) {
    walls.resize(envelope.walls().size());
    std::iota(walls.begin(), walls.end(), 0);
  }
  result.walls.reserve(costs.limits.size() + walls.size());
  for (const inequality& limit : costs.limits) result.walls.push_back(limit.normal);
  for (const cone::index wall : walls) {
    const vector& other = envelope.walls()[wall];
    if (other.back() != 0 && point_of(other) != vertex)
      result.walls.push_back(difference(point_of(other), vertex));
  }
  return result;
}

fan::fan(cone envelope, range costs)
    : envelope_(std::move(envelope)), costs_(std::move(costs)), rays_(envelope_.rays_by_wall()) {
  vertices_.reserve(envelope_.walls().size());
  for (cone::index wall = 0; wall < envelope_.walls().size(); ++wall) {
    const vector& normal = envelope_.walls()[wall];
    if (normal.back() != 0 && envelope_.is_facet(rays_.on(wall)))
      vertices_.emplace_back(point_of(normal), wall);
  }
  std::ranges::sort(vertices_);
}

normal_cone fan::operator[](std::size_t k) const {
  // A facet of a full cone needs this many rays to span it.
  const std::size_t spanning =
      costs_.dimension - std::min(costs_.dimension, 1 + envelope_.lines().size());
  return cone_of(envelope_, costs_, vertex(k), rays_.on(vertices_[k].second), spanning);
}

std::vector<point> extreme_points(std::span<const point> points) {
  cone envelope(max_dimension, true);
  for (const point& x : points) envelope.cut(wall_of(x));
  const fan cones(std::move(envelope), {max_dimension});
  std::vector<point> vertices(cones.size());
  for (std::size_t k = 0; k < cones.size(); ++k) vertices[k] = cones.vertex(k);
  return vertices;
}

}  // namespace dnadice::geometry
