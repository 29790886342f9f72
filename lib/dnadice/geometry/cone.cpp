#include "dnadice/geometry/cone.hpp"

#include <algorithm>
#include <iterator>

namespace dnadice::geometry {
namespace {

cone::index_list common_walls(const cone::index_list& a, const cone::index_list& b) {
  cone::index_list both;
  std::set_intersection(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(both));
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
    if (slacks_[r].wall != wall) {
      slacks_[r] = {wall, dot(walls_[wall], rays_[r].direction)};
      if (slacks_[r].slack <= 0) (slacks_[r].slack < 0 ? beyond : on_wall).push_back(r);
    }
    return slacks_[r].slack;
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
      const index made = add_ray(
          {combine(slack, rays_[lost].direction, -slacks_[lost].slack, rays_[kept].direction),
           common_walls(rays_[lost].walls, rays_[kept].walls),
           {kept}});
      rays_[kept].neighbours.push_back(made);
      new_rays_.push_back(made);
    }
  }
  on_wall.insert(on_wall.end(), new_rays_.begin(), new_rays_.end());
  join_rays({on_wall.data(), on_wall.size()});
  for (const index r : on_wall) rays_[r].walls.push_back(wall);
  free_places_.insert(free_places_.end(), beyond.begin(), beyond.end());
}

// Two rays are neighbours when no third lies on all the walls that they share.
void cone::join_rays(std::span<const index> on_wall) {
  const std::size_t pointed_dimension = dimension_ - lines_.size();
  for (std::size_t first = 0; first < on_wall.size(); ++first) {
    const index a = on_wall[first];
    for (const index b : on_wall.first(first)) {
      const index_list shared = common_walls(rays_[a].walls, rays_[b].walls);
      if (shared.size() + 3 < pointed_dimension) continue;
      const auto between = [&](index c) {
        const index_list& walls = rays_[c].walls;
        return c != a && c != b &&
               std::includes(walls.begin(), walls.end(), shared.begin(), shared.end());
      };
      index_list& around = rays_[a].neighbours;
      if (std::ranges::any_of(on_wall, between) || std::count(around.begin(), around.end(), b) > 0)
        continue;
      around.push_back(b);
      rays_[b].neighbours.push_back(a);
    }
  }
}

cone::index cone::add_ray(ray made) {
  if (free_places_.empty()) {
    rays_.push_back(std::move(made));
    slacks_.emplace_back();
    return rays_.size() - 1;
  }
  const index place = free_places_.back();
  free_places_.pop_back();
  rays_[place] = std::move(made);
  return place;
}

std::vector<vector> cone::generators() const {
  std::vector<vector> all;
  for (const ray& each : rays_) {
    if (each.alive) all.push_back(each.direction);
  }
  for (const vector& line : lines_) all.insert(all.end(), {line, negated(line)});
  return all;
}

std::vector<std::optional<std::vector<cone::index>>> cone::facets() const {
  std::vector<std::optional<std::vector<index>>> result(walls_.size(), std::vector<index>());
  for (index r = 0; r < rays_.size(); ++r) {
    if (!rays_[r].alive) continue;
    for (const index wall : rays_[r].walls) result[wall]->push_back(r);
  }
  if (walls_.size() == 1) return result;
  // A wall is a facet when no other wall holds all of its rays.
  for (auto& facet : result) {
    index_list shared = facet->empty() ? index_list() : rays_[facet->front()].walls;
    for (const index r : *facet) shared = common_walls(shared, rays_[r].walls);
    if (shared.size() != 1) facet.reset();
  }
  return result;
}

}  // namespace dnadice::geometry
