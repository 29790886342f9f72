#include "dnadice/geometry/hull.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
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
    std::uint16_t region = 0;
    std::uint32_t batch = 0;  ///< The last that it was in.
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

  /// Goes through the open rays in waves, region by region, which also keeps them in the cache.
  std::vector<inquiry> next_batch() {
    constexpr std::size_t most_batches = 32;
    constexpr std::size_t points_per_batch = 32;
    const std::size_t size =
        options_.batch * std::clamp<std::size_t>(cone_.walls().size() / points_per_batch, 1,
                                                 options_.region_of ? most_batches : 1);
    std::vector<inquiry> batch;
    batch.reserve(size);
    std::vector<cone::index> passed;
    ++batches_;
    const auto is_taken = [&](cone::index r) { return status_[r].batch == batches_; };
    while (batch.size() < size) {
      if (wave_.empty()) start_wave();
      if (wave_.empty()) break;
      const auto r = static_cast<cone::index>(wave_.back());
      wave_.pop_back();
      for (int steps = 0; steps < 2 && wave_.size() >= 4; ++steps)
        cone_.prefetch(static_cast<cone::index>(wave_.end()[2 * steps - 4]), steps);
      // A new ray in the place of an old one waits for the next wave.
      if (!is_open(r) || status_[r].waiting) continue;
      // Neighbours would often find the same vertex.
      if (std::ranges::any_of(cone_.rays()[r].neighbours, is_taken)) {
        passed.push_back(r);
      } else if (const auto open = inquiry_about(r)) {
        batch.push_back(*open);
        status_[r].batch = batches_;
      }
    }
    std::ranges::for_each(passed, [&](cone::index r) { add_waiting(r); });
    return batch;
  }

  void add_waiting(cone::index r) {
    if (!std::exchange(status_[r].waiting, true)) waiting_.push_back(r);
  }

  /// Within a region the order is random.
  void start_wave() {
    for (const cone::index r : waiting_) {
      status_[r].waiting = false;
      if (is_open(r))
        wave_.push_back((std::uint64_t{status_[r].region} << 20 | random_() >> 11) << 32 | r);
    }
    waiting_.clear();
    std::ranges::sort(wave_);
  }

  void learn(std::span<const inquiry> asked, std::span<const point> answers) {
    for (std::size_t k = 0; k < answers.size(); ++k) {
      for (int steps = 0; steps < 3 && k + 3 < asked.size(); ++steps)
        cone_.prefetch(asked[k + 3 - steps].ray, steps);
      learn(asked[k].ray, asked[k].direction, answers[k]);
    }
    if (cone_.walls().size() > options_.most_vertices) {
      throw error("the result has more than {} vertices; narrow the range or use fewer counts",
                  options_.most_vertices);
    }
    report_progress(fmt::format("{} vertices found, {} facets to check", cone_.walls().size(),
                                wave_.size() + waiting_.size()));
  }

  void learn(cone::index r, const vector& ray, const point& answer) {
    const vector wall = wall_of(answer);
    const bool unchanged = cone_.rays()[r].alive && cone_.rays()[r].direction == ray;
    if (dot(wall, ray) >= 0) {
      if (unchanged) status_[r].settled = true;
      return;
    }
    if (!unchanged) {
      // An earlier answer cut this ray off. If this one seems to add nothing, it can wait.
      const std::optional<cone::index> beyond = walk_beyond(wall);
      if (!beyond) return;
      r = *beyond;
    }
    cone_.cut(wall, r);
    note_plane({ray, dot(ray, answer)});
    note_rays(cone_.new_rays());
  }

  /// Looks for a ray beyond the wall by the simplex method, from the last cut.
  std::optional<cone::index> walk_beyond(const vector& wall) const {
    if (cone_.new_rays().empty()) return std::nullopt;
    cone::index at = cone_.new_rays().front();
    double least = HUGE_VAL;
    for (cone::index before = UINT32_MAX; at != before && least >= 0;) {
      before = at;
      for (const cone::index r : cone_.rays()[before].neighbours) {
        const vector& ray = cone_.rays()[r].direction;
        if (total_magnitude(ray) == 0) continue;
        const double height = to_double(dot(wall, ray)) / to_double(total_magnitude(ray));
        if (height >= least) continue;
        least = height;
        at = r;
      }
    }
    return least < 0 ? std::optional(at) : std::nullopt;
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
      if (options_.region_of) status_[r].region = options_.region_of(cone_.rays()[r].direction);
      add_waiting(r);
    }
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
  std::vector<std::uint64_t> wave_;  ///< Each ray's index, below what it is sorted by.
  std::uint32_t batches_ = 0;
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
