#include "dnadice/homotopy/monodromy.hpp"

#include <fmt/format.h>

#include <cmath>

#include "dnadice/support/progress.hpp"

namespace dnadice::homotopy {
namespace {

constexpr double same_solution = 1e-7;
constexpr std::size_t paths_in_a_round = 4096;
/// Double-doubles are worth their cost once the solutions still missing are hard ones, and in a
/// round so large that its stuck paths fill the lanes.
constexpr std::size_t easy_arcs = 3, large_round = 1024;

}  // namespace

monodromy::monodromy(const compiled_family& system, const point& q, std::span<const point> known,
                     random_source& random, settings limits, std::string_view noun)
    : system_(system),
      random_(random),
      limits_(limits),
      noun_(noun),
      ends_{fibre{q}, fibre{random.vector(q.size())}},
      repeats_(known.size()) {
  enter(0, known);
}

const fibre& monodromy::fuller() const {
  return ends_[ends_[1].solutions.size() > ends_[0].solutions.size()];
}

bool monodromy::meets_bound() const {
  return system_.bound && fuller().solutions.size() >= *system_.bound;
}

std::size_t monodromy::add_arc() {
  const std::size_t before = first().solutions.size();
  if (is_stalled_) wander();
  // Two arcs make one loop, whose orbits are long thin cycles; three fill the lanes.
  do {
    const double reach = edges_.size() < easy_arcs ? 4 : 2 << (edges_.size() % 4);
    const arc out = arc::between(ends_[0].q, ends_[1].q, random_.vector(ends_[0].q.size(), reach));
    arc back = out.reversed();
    back.end = ends_[0].q;
    edges_.push_back({{out, back}, {}});
  } while (edges_.size() < easy_arcs);

  for (std::size_t side = 0, idle = 0; idle < 2 && !meets_bound(); side = 1 - side) {
    idle = cross_from(side) ? 0 : idle + 1;
    check_size();
    report_progress(fmt::format("monodromy: {} {}", fuller().solutions.size(), noun_));
  }
  is_stalled_ = first().solutions.size() == before;
  return first().solutions.size() - before;
}

// Badly scaled equations have solutions that meet the others only where some parameters are tiny
// or huge. Each path here goes to such a place, circles there, and returns.
void monodromy::wander() {
  constexpr std::size_t wanderers = 64, legs = 5;
  const fibre& home = ends_[0];
  std::vector<std::array<arc, legs>> tours(wanderers);
  std::vector<path> paths;
  for (auto& tour : tours) {
    const double decades = random_.uniform(1, 7);
    std::vector<double> scales(home.q.size());
    for (double& scale : scales) {
      scale = random_.uniform(0, 1) < 0.5 ? 1 : std::pow(10, -decades * random_.uniform(0.7, 1));
    }
    const auto far_point = [&](double size) {
      point made;
      for (const double scale : scales) made.push_back(random_.number(size * scale));
      return made;
    };
    for (std::size_t leg = 0; leg < legs; ++leg) {
      const point to = leg + 1 == legs ? home.q : far_point(1);
      tour[leg] = arc::between(leg == 0 ? home.q : tour[leg - 1].end, to, far_point(4));
    }
    const double index = random_.uniform(0, static_cast<double>(home.solutions.size()));
    paths.push_back(
        {.x = home.solutions.points()[static_cast<std::size_t>(index)], .along = tour.data()});
  }
  for (std::size_t leg = 0; leg < legs; ++leg) {
    if (leg > 0) {
      for (path& each : paths) each = {.x = std::move(each.x), .along = each.along + 1};
    }
    track_adaptively(system_, paths);
    std::erase_if(paths, [](const path& each) { return !each.arrived; });
  }
  std::vector<point> returned;
  returned.reserve(paths.size());
  for (path& each : paths) returned.push_back(std::move(each.x));
  enter(0, returned);
}

bool monodromy::cross_from(std::size_t side) {
  const fibre& home = ends_[side];
  std::vector<path> paths;
  std::vector<edge*> taken;
  for (edge& each : edges_) each.crossed[side].resize(home.solutions.size());
  for (std::size_t i = 0; i < home.solutions.size() && paths.size() < paths_in_a_round; ++i) {
    for (edge& each : edges_) {
      if (each.crossed[side][i] || !home.leads(i)) continue;
      each.crossed[side][i] = true;
      paths.push_back({.x = home.solutions.points()[i], .along = &each.from[side]});
      taken.push_back(&each);
    }
  }
  track(system_, paths, precision::doubles);
  if (edges_.size() > easy_arcs || paths.size() >= large_round) {
    track(system_, paths, precision::double_doubles);
  }

  std::vector<point> arrivals;
  for (path& each : paths) {
    if (each.arrived) arrivals.push_back(std::move(each.x));
  }
  const auto indices = enter(1 - side, arrivals);
  const fibre& away = ends_[1 - side];
  for (std::size_t i = 0, next = 0; i < paths.size(); ++i) {
    if (!paths[i].arrived) continue;
    const std::size_t at = indices[next++];
    taken[i]->crossed[1 - side].resize(away.solutions.size());
    taken[i]->crossed[1 - side][std::min(at, away.partners[at])] = true;
  }
  return !paths.empty();
}

std::vector<std::size_t> monodromy::enter(std::size_t side, std::span<const point> found) {
  fibre& into = ends_[side];
  const arc stay = arc::between(into.q, into.q, point(into.q.size()));
  std::vector<path> images;
  for (const point& x : found) {
    // An image that is not needed counts as arrived, and is skipped.
    const bool needed = system_.partner && into.solutions.near(x, same_solution).empty();
    images.push_back({needed ? system_.partner(x, into.q) : point{}, &stay, 0, !needed});
  }
  track(system_, images, precision::doubles);

  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (const auto known = into.solutions.near(found[i], same_solution); !known.empty()) {
      indices.push_back(known.front());
      ++repeats_;
      continue;
    }
    const std::size_t at = indices.emplace_back(into.solutions.insert(found[i]));
    into.partners.push_back(no_partner);
    const path& image = images[i];
    if (image.arrived && !image.x.empty() && into.solutions.near(image.x, same_solution).empty()) {
      into.partners[at] = into.solutions.insert(image.x);
      into.partners.push_back(at);
    }
  }
  return indices;
}

/// Among n draws from N things about n²/2N are repeats, which tells N long before all are seen.
void monodromy::check_size() const {
  if (system_.bound && *system_.bound <= limits_.most_points) return;
  const auto seen = static_cast<double>(fuller().solutions.size());
  const auto limit = static_cast<double>(limits_.most_points);
  const double estimate = std::max(seen, seen * seen / (2 * static_cast<double>(repeats_ + 3)));
  if (seen > limit || estimate > 4 * limit) throw too_large(estimate, false);
}

}  // namespace dnadice::homotopy
