#include "dnadice/homotopy/monodromy.hpp"

#include <fmt/format.h>

namespace dnadice::homotopy {
namespace {

constexpr double same_solution = 1e-7;
constexpr std::size_t paths_in_a_round = 4096;
/// From this many arcs on, the solutions still missing are hard ones, and worth double-doubles.
constexpr std::size_t easy_arcs = 3;

}  // namespace

monodromy::monodromy(const compiled_family& system, const point& q, std::span<const point> known,
                     random_source& random, settings limits, std::string_view noun)
    : system_(system),
      random_(random),
      limits_(std::move(limits)),
      noun_(noun),
      ends_{fibre{q}, fibre{random.vector(q.size())}} {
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
    if (limits_.report) {
      limits_.report(fmt::format("monodromy: {} {}", fuller().solutions.size(), noun_));
    }
  }
  return first().solutions.size() - before;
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
  if (edges_.size() > easy_arcs) track(system_, paths, precision::double_doubles);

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
