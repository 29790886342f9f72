#include "dnadice/homotopy/solve.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "dnadice/support/parallel.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice::homotopy {
namespace {

constexpr double same_end = 1e-5;
constexpr std::size_t uncertified = std::numeric_limits<std::size_t>::max();

/// Whether a path that double-doubles take no further has a singular end, or none. One that runs
/// off to infinity exhausts them sooner.
bool is_near_the_end(const path& stuck) {
  const auto is_huge = [](scalar value) { return std::abs(value) > 1e8; };
  return stuck.t <= (std::ranges::any_of(stuck.x, is_huge) ? 0.02 : 1e-4);
}

struct effort {
  precision least, most;
  double daring = 1;
  bool lands = true;
};

class target {
 public:
  target(const compiled_family& system, const generic_solutions& start, const point& q,
         const settings& limits)
      : system_(system), start_(start), q_(q), limits_(limits) {}

  /// Follows every solution along one arc, and again with more care where that goes wrong.
  void take_route(const arc& way) {
    using enum precision;
    const std::size_t count = start_.solutions.size();
    paths_.assign(count, {});
    ends_.assign(count, uncertified);
    std::vector<std::size_t> leaders;
    for (std::size_t i = 0; i < count; ++i) {
      if (start_.leads(i)) leaders.push_back(i);
    }
    follow(leaders, way, {doubles, double_doubles});
    mirror(leaders);
    const auto retry = [&](const std::vector<std::size_t>& which, const effort& care) {
      if (!is_full() && !limits_.is_hasty) follow(which, way, care);
    };
    retry(doubtful(), {doubles, double_doubles, 0.1});
    retry(worth_quads(), {doubles, quad_doubles, 0.5});
    retry(doubtful(), {double_doubles, double_doubles, 0.01});
    if (!is_full()) follow(unproved(), way, {double_doubles, double_doubles, 1, false});
    found.lost = is_full() ? 0 : doubtful().size();
    collect_singular_ends();
  }

  bool is_full() const { return found.regular.size() >= start_.solutions.size(); }

  solutions found;

 private:
  void follow(std::span<const std::size_t> which, const arc& way, const effort& care) {
    constexpr std::size_t batch = 4096;
    for (std::size_t first = 0; first < which.size(); first += batch) {
      report_progress(fmt::format("path {} of {}", first, which.size()));
      const auto part = which.subspan(first, std::min(batch, which.size() - first));
      std::vector<path> paths;
      for (const auto i : part) {
        paths.push_back({.x = start_.solutions.points()[i], .along = &way, .lands = care.lands});
      }
      if (care.least != care.most) track(system_, paths, care.least, care.daring);
      track(system_, paths, care.most, care.daring);
      for (std::size_t i = 0; i < part.size(); ++i) {
        paths[i].arrived |= !care.lands && paths[i].t < 1e-12;
        paths_[part[i]] = std::move(paths[i]);
      }
      certify_ends(part);
    }
  }

  /// The partner of a path ends at the partner of its end.
  void mirror(std::span<const std::size_t> leaders) {
    std::vector<std::size_t> followers;
    for (const auto i : leaders) {
      if (start_.partners[i] == no_partner || ends_[i] == uncertified) continue;
      const point end = centres(found.regular[ends_[i]].box);
      paths_[followers.emplace_back(start_.partners[i])] = {
          .x = system_.partner(end, q_), .t = 0, .arrived = true};
    }
    certify_ends(followers);
  }

  void certify_ends(std::span<const std::size_t> which) {
    std::vector<std::size_t> arrivals;
    std::vector<point> guesses;
    for (const auto i : which) {
      ends_[i] = uncertified;
      if (!paths_[i].arrived) continue;
      arrivals.push_back(i);
      guesses.push_back(paths_[i].x);
    }
    auto proofs = certify(system_, q_, guesses);
    parallel_for(proofs.size(), [&](std::size_t k) {
      const path& end = paths_[arrivals[k]];
      if (!proofs[k] && !end.rest.empty()) proofs[k] = certify_in_arb(system_, q_, end.x, end.rest);
    });
    for (std::size_t k = 0; k < proofs.size(); ++k) {
      if (auto& proof = proofs[k]) ends_[arrivals[k]] = file(std::move(*proof));
    }
  }

  /// Boxes are far smaller than the search's tolerance, so those that it misses are disjoint.
  std::size_t file(certificate proof) {
    point centre = centres(proof.box);
    for (const auto other : centres_.near(centre, 1e-10)) {
      if (overlap(proof.box, found.regular[other].box)) return other;
    }
    found.regular.push_back(std::move(proof));
    return centres_.insert(std::move(centre));
  }

  /// The paths that stopped short, and those that share a regular end, since one of them jumped.
  std::vector<std::size_t> doubtful() const {
    std::vector<std::size_t> visits(found.regular.size()), which;
    for (const auto end : ends_) {
      if (end != uncertified) ++visits[end];
    }
    for (std::size_t i = 0; i < ends_.size(); ++i) {
      if (ends_[i] == uncertified ? !is_near_the_end(paths_[i]) : visits[ends_[i]] > 1)
        which.push_back(i);
    }
    return which;
  }

  std::vector<std::size_t> uncertified_where(const auto& holds) const {
    std::vector<std::size_t> which;
    for (std::size_t i = 0; i < ends_.size(); ++i) {
      if (ends_[i] == uncertified && holds(paths_[i])) which.push_back(i);
    }
    return which;
  }

  std::vector<std::size_t> unproved() const {
    return uncertified_where([](const path& each) { return each.t == 0; });
  }

  /// In double-doubles, a solution whose coordinates span twenty powers of ten looks like a path
  /// that diverges. It may be one if few paths look so, and no parameter is 0 to explain them.
  std::vector<std::size_t> worth_quads() const {
    auto all = uncertified_where([](const path&) { return true; });
    if (all.size() <= 16 + ends_.size() / 10 && std::ranges::count(q_, scalar()) == 0) return all;
    return uncertified_where([](const path& each) { return !is_near_the_end(each); });
  }

  void collect_singular_ends() {
    const point_set before = std::exchange(singular_, {});
    found.singular.clear();
    for (std::size_t i = 0; i < ends_.size() && !is_full(); ++i) {
      const point& x = paths_[i].x;
      if (ends_[i] != uncertified || !is_near_the_end(paths_[i])) continue;
      if (const auto same = singular_.near(x, same_end); !same.empty()) {
        ++found.singular[same.front()].paths;
        found.singular[same.front()].is_isolated = !before.near(x, same_end).empty();
        continue;
      }
      singular_.insert(x);
      point inputs = x;
      inputs.insert(inputs.end(), q_.begin(), q_.end());
      found.singular.push_back({x, evaluate(system_.checking, inputs).back()});
    }
  }

  const compiled_family& system_;
  const generic_solutions& start_;
  const point& q_;
  const settings& limits_;
  std::vector<path> paths_;
  std::vector<std::size_t> ends_;  ///< For each path, the index of its certificate.
  point_set centres_, singular_;
};

}  // namespace

solutions solve(const compiled_family& system, const generic_solutions& start, const point& q,
                const settings& limits) {
  random_source random(~limits.seed);
  target goal(system, start, q, limits);
  bool settled = goal.is_full();
  for (int route = 0; route < (limits.is_hasty ? 1 : 6) && !settled; ++route) {
    point tangent(q.size(), random.number(route == 0 && q == start.q ? 0 : 2));
    for (scalar& entry : tangent) entry *= random.uniform(0.5, 1.5);
    const std::size_t before = goal.found.regular.size();
    goal.take_route(arc::between(start.q, q, tangent));
    // A short count stands once a second route has lost no path and found nothing new.
    const bool is_stale = route > 0 && goal.found.regular.size() == before;
    settled = goal.is_full() || (is_stale && goal.found.lost == 0);
    if (is_stale && route >= 2) break;
  }
  solutions found = std::move(goal.found);
  found.generic_count = start.solutions.size();
  if (system.bound && found.regular.size() == *system.bound) {
    found.complete = evidence::bound;
  } else if (settled && start.complete != evidence::none) {
    found.complete = evidence::trace_test;
  }
  return found;
}

}  // namespace dnadice::homotopy
