#include "dnadice/geometry/cone.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "dnadice/geometry/subsets.hpp"

namespace dnadice::geometry {
namespace {

/// Calls `visit(k)` for each `few[k]` that is also in `many`. Both are sorted, and a degenerate ray
/// may lie on thousands of walls.
void for_each_common(const auto& few, const cone::index_list& many, const auto& visit) {
  constexpr std::size_t worth_bisecting = 24;
  const cone::index* at = many.data();
  const cone::index* const end = at + many.size();
  for (std::size_t k = 0; k < few.size(); ++k) {
    if (many.size() > worth_bisecting) at = std::lower_bound(at, end, few[k]);
    while (at != end && *at < few[k]) ++at;
    if (at == end) return;
    if (*at == few[k]) visit(k);
  }
}

cone::index_list common_walls(const cone::index_list& a, const cone::index_list& b) {
  const cone::index_list& few = a.size() < b.size() ? a : b;
  cone::index_list both;
  for_each_common(few, &few == &a ? b : a, [&](std::size_t k) { both.push_back(few[k]); });
  return both;
}

}  // namespace

cone::cone(std::size_t dimension, bool with_total) : dimension_(dimension + (with_total ? 1 : 0)) {
  if (with_total) lines_.push_back(unit_vector(max_dimension));
  for (std::size_t axis = 0; axis < dimension; ++axis) lines_.push_back(unit_vector(axis));
}

bool cone::cut(const vector& normal, std::optional<index> outside) {
  if (cut_line(normal)) return true;
  for (index r = 0; !outside && r < rays_.size(); ++r) {
    if (rays_[r].alive && dot(normal, rays_[r].direction) < 0) outside = r;
  }
  if (!outside) return false;
  walls_.push_back(normal);
  cut_rays(*outside);
  return true;
}

// Half of a line that crosses the wall becomes a ray, and all else slides along it onto the wall.
bool cone::cut_line(const vector& normal) {
  const auto crossing =
      std::ranges::find_if(lines_, [&](const vector& line) { return dot(normal, line) != 0; });
  if (crossing == lines_.end()) return false;
  ray half{dot(normal, *crossing) > 0 ? *crossing : negated(*crossing), {}, {}};
  lines_.erase(crossing);
  const auto slide = [&](vector& v) {
    v = combine(dot(normal, half.direction), v, -dot(normal, v), half.direction);
  };
  std::ranges::for_each(lines_, slide);
  for (index wall = 0; wall < walls_.size(); ++wall) half.walls.push_back(wall);
  for (index r = 0; r < rays_.size(); ++r) {
    if (!rays_[r].alive) continue;
    slide(rays_[r].direction);
    rays_[r].walls.push_back(walls_.size());
    half.neighbours.push_back(r);
  }
  walls_.push_back(normal);
  const index made = add_ray(std::move(half));
  for (const index other : rays_[made].neighbours) rays_[other].neighbours.push_back(made);
  new_rays_ = {made};
  return true;
}

// The rays beyond the last wall are connected, and each ray on it has a neighbour beyond it.
void cone::cut_rays(index outside) {
  const index wall = walls_.size() - 1;
  boost::container::small_vector<index, 32> beyond;
  boost::container::small_vector<index, 32> on_wall;
  const auto measure = [&](index r) {
    ray& near = rays_[r];
    if (std::exchange(near.measured_at, wall) != wall) {
      near.slack = dot(walls_[wall], near.direction);
      if (near.slack <= 0) (near.slack < 0 ? beyond : on_wall).push_back(r);
    }
    return near.slack;
  };
  new_rays_.clear();
  measure(outside);
  for (std::size_t done = 0; done < beyond.size(); ++done) {
    const index lost = beyond[done];
    rays_[lost].alive = false;
    for (const index kept : index_list(rays_[lost].neighbours)) {
      const integer slack = measure(kept);
      if (slack < 0) continue;
      index_list& around = rays_[kept].neighbours;
      around.erase(std::find(around.begin(), around.end(), lost));
      if (slack == 0) continue;
      const index made =
          add_ray({combine(slack, rays_[lost].direction, -rays_[lost].slack, rays_[kept].direction),
                   common_walls(rays_[lost].walls, rays_[kept].walls),
                   {kept}});
      rays_[kept].neighbours.push_back(made);
      new_rays_.push_back(made);
    }
  }
  on_wall.insert(on_wall.end(), new_rays_.begin(), new_rays_.end());
  join_rays({on_wall.data(), on_wall.size()}, {beyond.data(), beyond.size()});
  for (const index r : on_wall) rays_[r].walls.push_back(wall);
  free_places_.insert(free_places_.end(), beyond.begin(), beyond.end());
}

// Two rays are neighbours when no third lies on all the walls that they share. A new edge is the
// cut through a face that lost a ray, so only the lost rays' walls matter. Each is a bit.
void cone::join_rays(std::span<const index> on_wall, std::span<const index> beyond) {
  boost::container::small_vector<index, 64> near;
  for (const index r : beyond)
    near.insert(near.end(), rays_[r].walls.begin(), rays_[r].walls.end());
  std::sort(near.begin(), near.end());
  near.erase(std::unique(near.begin(), near.end()), near.end());
  const auto join = [&]<class Set>(const Set& none) {
    boost::container::small_vector<Set, 32> walls_of(on_wall.size(), none);
    for (std::size_t a = 0; a < on_wall.size(); ++a)
      for_each_common(near, rays_[on_wall[a]].walls, [&](std::size_t k) { walls_of[a].set(k); });
    const std::size_t pointed_dimension = dimension_ - lines_.size();
    // The walls of such a ray are independent, so all but one of them always hold an edge.
    const auto is_simple = [&](std::size_t a) {
      return rays_[on_wall[a]].walls.size() + 2 == pointed_dimension;
    };
    for (std::size_t a = 0; a < on_wall.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        const Set shared = walls_of[a] & walls_of[b];
        if (!has_at_least(shared, std::max<std::size_t>(pointed_dimension, 3) - 3)) continue;
        const auto holds_them = [&](const Set& walls) { return (walls & shared) == shared; };
        if (!is_simple(a) && !is_simple(b) && std::ranges::count_if(walls_of, holds_them) > 2)
          continue;
        index_list& around = rays_[on_wall[a]].neighbours;
        if (std::count(around.begin(), around.end(), on_wall[b]) > 0) continue;
        around.push_back(on_wall[b]);
        rays_[on_wall[b]].neighbours.push_back(on_wall[a]);
      }
    }
  };
  with_subsets_of(near.size(), join);
}

cone::index cone::add_ray(ray made) {
  if (free_places_.empty()) {
    rays_.push_back(std::move(made));
    return rays_.size() - 1;
  }
  const index place = free_places_.back();
  free_places_.pop_back();
  rays_[place] = std::move(made);
  return place;
}

void cone::prefetch(index r, int steps) const {
  constexpr std::size_t line = 64;
  constexpr std::size_t most_neighbours = 8;
  if (steps == 0) {
    for (std::size_t byte = 0; byte < sizeof(ray) + line / 2; byte += line)
      __builtin_prefetch(reinterpret_cast<const char*>(&rays_[r]) +
                         std::min(byte, sizeof(ray) - 1));
  } else if (rays_[r].neighbours.size() <= most_neighbours) {
    for (const index near : rays_[r].neighbours) prefetch(near, steps - 1);
  }
}

std::vector<vector> cone::generators() const {
  std::vector<vector> all;
  for (const ray& each : rays_) {
    if (each.alive) all.push_back(each.direction);
  }
  for (const vector& line : lines_) all.insert(all.end(), {line, negated(line)});
  return all;
}

cone::incidence cone::rays_by_wall() const {
  incidence result{std::vector<index>(walls_.size() + 1), {}};
  const auto for_each_meeting = [&](const auto& visit) {
    for (index r = rays_.size(); r-- > 0;) {
      if (!rays_[r].alive) continue;
      for (const index wall : rays_[r].walls) visit(wall, r);
    }
  };
  for_each_meeting([&](index wall, index) { ++result.starts[wall]; });
  std::partial_sum(result.starts.begin(), result.starts.end(), result.starts.begin());
  result.rays.resize(result.starts.back());
  for_each_meeting([&](index wall, index r) { result.rays[--result.starts[wall]] = r; });
  return result;
}

// A wall is a facet when no other wall holds all of its rays.
bool cone::is_facet(std::span<const index> on_wall) const {
  if (on_wall.empty() || walls_.size() == 1) return walls_.size() == 1;
  index_list shared = common_walls(rays_[on_wall.front()].walls, rays_[on_wall.back()].walls);
  for (std::size_t k = 1; k < on_wall.size() && shared.size() > 1; ++k)
    shared = common_walls(shared, rays_[on_wall[k]].walls);
  return shared.size() == 1;
}

}  // namespace dnadice::geometry
