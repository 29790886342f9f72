#include "dnadice/geometry/hull.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <numeric>
#include <random>
#include <utility>

#include "dnadice/geometry/bound.hpp"
#include "dnadice/geometry/cone.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::geometry {
namespace {

constexpr std::size_t total = max_dimension;

vector costs_of(vector ray) {
  ray[total] = 0;
  return ray;
}

vector wall_of(const point& x) { return {x[0], x[1], x[2], x[3], -1}; }

point point_of(const vector& wall) {
  point x{};
  std::copy_n(wall.begin(), x.size(), x.begin());
  return x;
}

struct limited_ray {
  cone::index ray;
  std::int64_t limit;
};

/// Questions, and the place and direction that their rays had when they were put.
struct inquiry {
  std::vector<std::pair<cone::index, vector>> rays;
  std::vector<question> questions;
};

/// The cone of (costs, t) with the costs in range and t at most the cost of every known point.
/// Its walls are the points and its rays the facets of their hull. A ray is settled once the
/// oracle knows no point that costs less than its t; when all are, the hull is the polytope.
class envelope {
 public:
  envelope(const range& costs, const oracle& best, const hull_options& options)
      : cone_(costs.dimension, true), range_(costs), best_(best), options_(options) {
    for (const inequality& limit : costs.limits) cone_.cut(limit.normal);
    const std::vector<vector> corners = cone_.generators();
    std::vector<question> first;
    for (const vector& corner : corners) {
      if (corner[total] == 0) first.push_back({corner});
    }
    // Lines last as long as the known points are flat. The polytope may be, too.
    while (ask_afar(first) && !cone_.lines().empty()) {
      first.clear();
      for (const vector& line : cone_.lines())
        first.insert(first.end(), {{costs_of(line)}, {costs_of(negated(line))}});
    }
    note_all_rays();
  }

  void include(const point& x) {
    if (cone_.cut(wall_of(x))) note_rays(cone_.new_rays());
  }

  /// Each worker changes the hull in its turn, while the others wait for the oracle.
  void settle_all() {
    std::mutex mutex;
    std::condition_variable answered;
    std::size_t asking = 0;
    bool failed = false;
    parallel_for(options_.workers, [&](std::size_t) {
      std::unique_lock lock(mutex);
      try {
        while (!failed) {
          const inquiry asked = inquiry_about(next_batch());
          if (asked.rays.empty()) {
            if (asking == 0) break;
            answered.wait(lock);
            continue;
          }
          ++asking;
          lock.unlock();
          const std::vector<point> answers = best_(asked.questions);
          lock.lock();
          --asking;
          learn(asked, answers);
          answered.notify_all();
        }
      } catch (...) {
        if (!lock.owns_lock()) lock.lock();
        failed = true;
        answered.notify_all();
        throw;
      }
    });
  }

  void settle(std::span<const cone::index> chosen) {
    std::vector<limited_ray> limited;
    for (const cone::index r : chosen) add_with_limit(r, limited);
    const inquiry asked = inquiry_about(limited);
    learn(asked, best_(asked.questions));
  }

  const cone& shape() const { return cone_; }
  bool is_open(cone::index r) const { return cone_.rays()[r].alive && !status_[r].settled; }

  /// Gives only the walls that hold at least `least_rays` of the rays.
  region region_of(const point& vertex, std::span<const cone::index> rays,
                   std::size_t least_rays) const {
    region result{vertex, {}, range_.normals()};
    result.rays.reserve(rays.size());
    std::vector<cone::index> touching;
    for (const cone::index r : rays) {
      const cone::ray& ray = cone_.rays()[r];
      result.rays.push_back(costs_of(ray.direction));
      touching.insert(touching.end(), ray.walls.begin(), ray.walls.end());
    }
    for (const vector& line : cone_.lines())
      result.rays.insert(result.rays.end(), {costs_of(line), costs_of(negated(line))});
    // Fewer than two rays do not touch the walls that end them: the ends of a segment, say.
    if (rays.size() < 2) {
      touching.resize(cone_.walls().size());
      std::iota(touching.begin(), touching.end(), 0);
    }
    std::ranges::sort(touching);
    for (auto first = touching.begin(), end = first; first != touching.end(); first = end) {
      end = std::find_if(first, touching.end(), [&](cone::index wall) { return wall != *first; });
      const vector& other = cone_.walls()[*first];
      if (std::cmp_greater_equal(end - first, least_rays) && other[total] != 0 &&
          point_of(other) != vertex)
        result.walls.push_back(difference(point_of(other), vertex));
    }
    std::ranges::sort(result.rays);
    return result;
  }

 private:
  struct ray_status {
    bool settled = false;
    bool waiting = false;
  };

  bool ask_afar(std::span<const question> questions) {
    const std::vector<point> answers = best_(questions);
    const std::size_t lines = cone_.lines().size();
    for (std::size_t k = 0; k < answers.size(); ++k) {
      const half_space plane(questions[k].costs, dot(questions[k].costs, answers[k]));
      far_planes_.push_back(plane);
      if (cone_.cut(wall_of(answers[k]))) note_plane(plane);
    }
    return cone_.lines().size() < lines;
  }

  /// A batch costs what its highest limit does, so it is the most even run in a pool of rays.
  std::vector<limited_ray> next_batch() {
    constexpr std::size_t spare_batches = 10;
    fill_pool(options_.batch * (options_.limited_axis ? 1 + spare_batches : 1));
    if (pool_.size() <= options_.batch) return std::exchange(pool_, {});
    std::ranges::sort(pool_, {}, [](limited_ray each) { return std::pair(each.limit, each.ray); });
    const auto spread = [&](auto first) { return first[options_.batch - 1].limit - first->limit; };
    auto evenest = pool_.begin();
    for (auto first = evenest; first != pool_.end() - (options_.batch - 1); ++first)
      evenest = spread(first) < spread(evenest) ? first : evenest;
    std::vector<limited_ray> batch(evenest, evenest + options_.batch);
    pool_.erase(evenest, evenest + options_.batch);
    return batch;
  }

  inquiry inquiry_about(std::span<const limited_ray> chosen) const {
    inquiry asked;
    for (const auto [r, limit] : chosen) {
      asked.rays.emplace_back(r, cone_.rays()[r].direction);
      asked.questions.push_back({costs_of(cone_.rays()[r].direction), limit});
    }
    return asked;
  }

  void learn(const inquiry& asked, std::span<const point> answers) {
    // Other workers' answers may have come since these questions were put.
    const std::size_t since_asked = 8 * options_.batch * (options_.workers - 1);
    recent_.erase(recent_.begin(), recent_.end() - std::min(recent_.size(), since_asked));
    for (std::size_t k = 0; k < answers.size(); ++k)
      learn(asked.rays[k].first, asked.rays[k].second, answers[k]);
    if (cone_.walls().size() > options_.most_vertices) {
      throw error("the result has more than {} vertices; narrow the range or use fewer counts",
                  options_.most_vertices);
    }
    if (options_.on_progress) {
      options_.on_progress(fmt::format("{} vertices found, {} facets to check",
                                       cone_.walls().size(), waiting_.size()));
    }
  }

  void learn(cone::index r, const vector& ray, const point& answer) {
    const vector wall = wall_of(answer);
    const bool unchanged = cone_.rays()[r].alive && cone_.rays()[r].direction == ray;
    if (dot(wall, ray) >= 0) {
      if (unchanged) status_[r].settled = true;
      return;
    }
    if (!unchanged) {
      // An earlier answer cut this ray off. If this one adds nothing nearby, it can wait.
      const auto beyond = std::ranges::find_if(recent_, [&](cone::index other) {
        return cone_.rays()[other].alive && dot(wall, cone_.rays()[other].direction) < 0;
      });
      if (beyond == recent_.end()) return;
      r = *beyond;
    }
    cone_.cut(wall, r);
    note_plane({ray, dot(ray, answer)});
    note_rays(cone_.new_rays());
  }

  void note_plane(const half_space& plane) {
    planes_.resize(cone_.walls().size());
    planes_.back() = plane;
  }

  void note_all_rays() {
    std::vector<cone::index> all(cone_.rays().size());
    std::iota(all.begin(), all.end(), 0);
    note_rays(all);
  }

  void note_rays(std::span<const cone::index> made) {
    status_.resize(cone_.rays().size());
    planes_.resize(cone_.walls().size());
    for (const cone::index r : made) {
      status_[r].settled = total_magnitude(cone_.rays()[r].direction) == 0;
      if (!std::exchange(status_[r].waiting, true)) waiting_.push_back(r);
      recent_.push_back(r);
    }
  }

  /// Takes rays at random, because neighbours would often find the same vertex.
  void fill_pool(std::size_t size) {
    // A new ray in the place of a pooled one is waiting again.
    std::erase_if(
        pool_, [&](limited_ray each) { return !is_open(each.ray) || status_[each.ray].waiting; });
    while (pool_.size() < size && !waiting_.empty()) {
      std::swap(waiting_[random_() % waiting_.size()], waiting_.back());
      const cone::index r = waiting_.back();
      waiting_.pop_back();
      status_[r].waiting = false;
      if (is_open(r)) add_with_limit(r, pool_);
    }
  }

  /// Settles the ray instead if there is no room for a point beyond it.
  void add_with_limit(cone::index r, std::vector<limited_ray>& rays) {
    const std::int64_t limit = options_.limited_axis ? limit_for(cone_.rays()[r]) : INT64_MAX;
    status_[r].settled = limit < 0;
    if (limit >= 0) rays.push_back({r, limit});
  }

  // A better point lies in the pocket between this facet and the supporting planes around it.
  std::int64_t limit_for(const cone::ray& ray) const {
    boost::container::small_vector<half_space, 64> known(far_planes_.begin(), far_planes_.end());
    known.emplace_back(negated(ray.direction), 1 - ray.direction[total]);
    boost::container::small_vector<cone::index, 64> walls;
    for (const cone::index r : ray.neighbours) {
      const cone::ray& near = cone_.rays()[r];
      if (total_magnitude(near.direction) == 0) continue;
      if (status_[r].settled) known.emplace_back(near.direction, near.direction[total]);
      for (const cone::index wall : near.walls) {
        if (std::count(walls.begin(), walls.end(), wall) == 0) walls.push_back(wall);
      }
    }
    for (const cone::index wall : walls) known.push_back(planes_[wall]);
    return upper_bound(*options_.limited_axis, options_.box, {known.data(), known.size()});
  }

  cone cone_;
  const range& range_;
  const oracle& best_;
  const hull_options& options_;
  std::vector<half_space> planes_;  ///< By wall: the supporting plane that found the point.
  std::vector<half_space> far_planes_;
  std::vector<ray_status> status_;
  std::vector<cone::index> waiting_;
  std::vector<limited_ray> pool_;
  std::vector<cone::index> recent_;
  std::minstd_rand random_;
};

struct ranked_ray {
  integer excess;
  integer scale;
  cone::index ray;

  bool operator<(const ranked_ray& other) const {
    return multiply_add(excess, other.scale, 0) < multiply_add(other.excess, scale, 0);
  }
};

std::vector<ranked_ray> rank_by_excess(const cone& shape, const point& given) {
  std::vector<ranked_ray> ranked;
  for (cone::index r = 0; r < shape.rays().size(); ++r) {
    const vector& ray = shape.rays()[r].direction;
    if (shape.rays()[r].alive && total_magnitude(ray) > 0)
      ranked.push_back({dot(wall_of(given), ray), total_magnitude(ray), r});
  }
  std::sort(ranked.begin(), ranked.end());
  return ranked;
}

}  // namespace

std::vector<region> normal_fan(const range& costs, const oracle& best,
                               const hull_options& options) {
  envelope hull(costs, best, options);
  hull.settle_all();
  std::vector<std::pair<point, std::vector<cone::index>>> vertices;
  auto facets = hull.shape().facets();
  for (std::size_t wall = 0; wall < facets.size(); ++wall) {
    const vector& normal = hull.shape().walls()[wall];
    if (facets[wall] && normal[total] != 0)
      vertices.emplace_back(point_of(normal), std::move(*facets[wall]));
  }
  std::ranges::sort(vertices);
  std::vector<region> regions(vertices.size());
  // A facet of a full cone needs this many rays to span it.
  const std::size_t spanning =
      costs.dimension - std::min(costs.dimension, 1 + hull.shape().lines().size());
  parallel_for(regions.size(), [&](std::size_t k) {
    regions[k] = hull.region_of(vertices[k].first, vertices[k].second, spanning);
  });
  return regions;
}

// The known points understate the excess, so the rays of least excess are right once settled.
approach nearest_approach(const point& given, const range& costs, const oracle& best,
                          const hull_options& options) {
  envelope hull(costs, best, options);
  hull.include(given);
  for (;;) {
    const std::vector<ranked_ray> ranked = rank_by_excess(hull.shape(), given);
    std::vector<cone::index> nearest;
    std::vector<cone::index> open;
    for (const ranked_ray& each : ranked) {
      const bool least = !(ranked.front() < each);
      if (!least && open.size() % (options.batch * options.workers) == 0) break;
      if (least) nearest.push_back(each.ray);
      if (hull.is_open(each.ray)) open.push_back(each.ray);
    }
    if (!open.empty()) {
      hull.settle(open);
      continue;
    }
    approach result{ranked.front().excess, ranked.front().scale, hull.region_of(given, nearest, 0)};
    if (result.excess_numerator != 0) result.cone.walls.clear();
    return result;
  }
}

std::vector<point> extreme_points(std::span<const point> points) {
  cone shape(max_dimension, true);
  for (const point& x : points) shape.cut(wall_of(x));
  std::vector<point> vertices;
  const auto facets = shape.facets();
  for (std::size_t wall = 0; wall < facets.size(); ++wall) {
    if (facets[wall]) vertices.push_back(point_of(shape.walls()[wall]));
  }
  std::ranges::sort(vertices);
  return vertices;
}

}  // namespace dnadice::geometry
