#include "dnadice/geometry/hull.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <numeric>
#include <random>
#include <utility>

#include "dnadice/geometry/cone.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/parallel.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice::geometry {
namespace {

constexpr std::size_t total = max_dimension;

/// A question about a ray, and the place and direction that the ray had when it was put.
struct inquiry {
  cone::index ray;
  vector direction;
  question asked;
};

/// The envelope (see fan.hpp) of the points known so far. A ray is settled once the oracle knows no
/// point that costs less than its t; when all are, their hull is the polytope.
class envelope {
 public:
  envelope(const range& costs, const oracle& best, const hull_options& options)
      : cone_(costs.dimension, true), best_(best), options_(options) {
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
          const std::vector<inquiry> asked = next_batch();
          if (asked.empty()) {
            if (asking == 0) break;
            answered.wait(lock);
            continue;
          }
          ++asking;
          lock.unlock();
          const std::vector<point> answers = answers_to(asked);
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
    std::vector<inquiry> asked;
    for (const cone::index r : chosen) {
      if (const auto open = inquiry_about(r)) asked.push_back(*open);
    }
    learn(asked, answers_to(asked));
  }

  const cone& shape() const& { return cone_; }
  cone shape() && { return std::move(cone_); }
  bool is_open(cone::index r) const { return cone_.rays()[r].alive && !status_[r].settled; }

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

  std::vector<point> answers_to(std::span<const inquiry> asked) const {
    std::vector<question> questions(asked.size());
    std::ranges::transform(asked, questions.begin(), &inquiry::asked);
    return best_(questions);
  }

  /// The run of most even work in a pool of rays.
  std::vector<inquiry> next_batch() {
    constexpr std::size_t spare_batches = 10;
    fill_pool(options_.batch * (options_.limits ? 1 + spare_batches : 1));
    const std::size_t size = std::min(options_.batch, pool_.size());
    if (size == 0) return {};
    const auto spread = [&](auto first) { return first[size - 1].first - first->first; };
    auto evenest = pool_.begin();
    for (auto first = evenest; first != pool_.end() - (size - 1); ++first)
      evenest = spread(first) < spread(evenest) ? first : evenest;
    std::vector<inquiry> batch;
    batch.reserve(size);
    for (const auto& [work, slot] : std::span(evenest, size)) {
      batch.push_back(slots_[slot]);
      free_slots_.push_back(slot);
    }
    pool_.erase(evenest, evenest + size);
    return batch;
  }

  void learn(std::span<const inquiry> asked, std::span<const point> answers) {
    // Other workers' answers may have come since these questions were put.
    const std::size_t since_asked = 8 * options_.batch * (options_.workers - 1);
    recent_.erase(recent_.begin(), recent_.end() - std::min(recent_.size(), since_asked));
    for (std::size_t k = 0; k < answers.size(); ++k)
      learn(asked[k].ray, asked[k].direction, answers[k]);
    if (cone_.walls().size() > options_.most_vertices) {
      throw error("the result has more than {} vertices; narrow the range or use fewer counts",
                  options_.most_vertices);
    }
    report_progress(fmt::format("{} vertices found, {} facets to check", cone_.walls().size(),
                                waiting_.size()));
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
    if (!options_.limits) return;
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
    if (options_.limits) planes_.resize(cone_.walls().size());
    for (const cone::index r : made) {
      status_[r].settled = total_magnitude(cone_.rays()[r].direction) == 0;
      if (!std::exchange(status_[r].waiting, true)) waiting_.push_back(r);
      recent_.push_back(r);
    }
  }

  /// Takes rays at random, because neighbours would often find the same vertex.
  void fill_pool(std::size_t size) {
    // A new ray in the place of a pooled one is waiting again.
    std::erase_if(pool_, [&](const auto& each) {
      const cone::index r = slots_[each.second].ray;
      const bool stale = !is_open(r) || status_[r].waiting;
      if (stale) free_slots_.push_back(each.second);
      return stale;
    });
    while (pool_.size() < size && !waiting_.empty()) {
      std::swap(waiting_[random_() % waiting_.size()], waiting_.back());
      const cone::index r = waiting_.back();
      waiting_.pop_back();
      status_[r].waiting = false;
      if (const auto open = is_open(r) ? inquiry_about(r) : std::nullopt) add_to_pool(*open);
    }
  }

  void add_to_pool(const inquiry& open) {
    if (free_slots_.empty()) {
      free_slots_.push_back(slots_.size());
      slots_.emplace_back();
    }
    const std::int64_t work = options_.limits ? options_.work_of(open.asked) : 0;
    pool_.emplace(std::ranges::upper_bound(pool_, std::pair(work, SIZE_MAX)), work,
                  free_slots_.back());
    slots_[free_slots_.back()] = open;
    free_slots_.pop_back();
  }

  /// Settles the ray instead if there is no room for a point beyond it.
  std::optional<inquiry> inquiry_about(cone::index r) {
    const cone::ray& ray = cone_.rays()[r];
    inquiry open{r, ray.direction, {costs_of(ray.direction)}};
    if (!options_.limits) return open;
    open.asked.within = pocket_beyond(ray);
    status_[r].settled = !open.asked.within;
    return status_[r].settled ? std::nullopt : std::optional(open);
  }

  std::optional<pocket> pocket_beyond(const cone::ray& ray) const {
    constexpr std::size_t most_planes = 24;
    boost::container::small_vector<half_space, 64> known(far_planes_.begin(), far_planes_.end());
    boost::container::small_vector<cone::index, 64> walls;
    for (const cone::index r : ray.neighbours) {
      const cone::ray& near = cone_.rays()[r];
      if (total_magnitude(near.direction) == 0) continue;
      if (status_[r].settled) known.emplace_back(near.direction, near.direction[total]);
      // A degenerate ray's many walls cost more than they tell.
      if (near.walls.size() > most_planes) continue;
      for (const cone::index wall : near.walls) {
        if (std::count(walls.begin(), walls.end(), wall) == 0) walls.push_back(wall);
      }
    }
    for (const cone::index wall : walls) known.push_back(planes_[wall]);
    return pocket_of(costs_of(ray.direction), ray.direction[total], *options_.limits,
                     {known.data(), known.size()});
  }

  cone cone_;
  const oracle& best_;
  const hull_options& options_;
  std::vector<half_space> planes_;  ///< By wall: the supporting plane that found the point.
  std::vector<half_space> far_planes_;
  std::vector<ray_status> status_;
  std::vector<cone::index> waiting_;
  std::vector<inquiry> slots_;
  std::vector<std::size_t> free_slots_;
  std::vector<std::pair<std::int64_t, std::size_t>> pool_;  ///< Work and slot, by rising work.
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

fan normal_fan(const range& costs, const oracle& best, const hull_options& options) {
  envelope hull(costs, best, options);
  hull.settle_all();
  return {std::move(hull).shape(), costs};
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
    approach result{ranked.front().excess, ranked.front().scale,
                    cone_of(hull.shape(), costs, given, nearest, 0)};
    if (result.excess_numerator != 0) result.cone.walls.clear();
    return result;
  }
}

}  // namespace dnadice::geometry
