#include "dnadice/output/report/parametric/cost_planes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace dnadice::output::report {
namespace {

using geometry::to_double;
using cost_list = std::vector<double>;

double sum_of_magnitudes(std::span<const double> costs) {
  double sum = 0;
  for (const double each : costs) sum += std::abs(each);
  return sum;
}

/// In a global alignment, what matches earn is lost by the other columns.
cost_list default_costs(const align::count_set& counts) {
  cost_list costs;
  for (const std::string& name : counts.names()) {
    const double lost = counts.has_matches() || name == "gap" ? 0 : name == "space" ? 0.5 : 1;
    costs.push_back(default_score(name) + lost * default_score("match"));
  }
  return costs;
}

/// The point (x, y) stands for the last two costs. The others share 1 − |x| − |y| as `leading` do.
std::vector<polygon> pieces_of(const align::vertex& solution, const cost_list& leading) {
  const std::size_t x = leading.size();
  // The order in which the walls were found depends on the threads.
  const std::set walls(solution.cone.walls.begin(), solution.cone.walls.end());
  std::vector<polygon> pieces;
  for (const xy sign : {xy{1, 1}, xy{-1, 1}, xy{1, -1}, xy{-1, -1}}) {
    polygon piece{{0, 0}, {sign.x, 0}, {0, sign.y}};
    for (auto wall = walls.begin(); wall != walls.end() && !piece.empty(); ++wall) {
      double rest = 0;
      for (std::size_t j = 0; j < x; ++j) rest += leading[j] * to_double((*wall)[j]);
      if (x > 0) rest /= sum_of_magnitudes(leading);
      piece = clipped(piece, {to_double((*wall)[x]) - sign.x * rest,
                              to_double((*wall)[x + 1]) - sign.y * rest, rest});
    }
    if (area(piece) > 1e-14) pieces.push_back(std::move(piece));
  }
  return pieces;
}

region_map::plane plane_through(std::span<const align::vertex> vertices, const cost_list& leading,
                                std::string title) {
  region_map::plane made{std::move(title)};
  for (const align::vertex& each : vertices) made.regions.push_back(pieces_of(each, leading));
  return made;
}

bool is_empty(const region_map::plane& plane) {
  return std::ranges::all_of(plane.regions, &std::vector<polygon>::empty);
}

/// The first has the `usual` ratios of the leading costs. Each later one goes through the largest
/// cone that the others miss.
std::vector<region_map::plane> sections(std::span<const align::vertex> vertices,
                                        std::span<const std::string> names,
                                        const cost_list& usual) {
  const std::size_t most = std::clamp<std::size_t>(400'000 / vertices.size(), 2, 7);
  std::vector<region_map::plane> planes;
  const auto add = [&](const cost_list& leading) {
    planes.push_back(plane_through(
        vertices, leading,
        fmt::format("Costs with {} = {}", fmt::join(names, " : "), fmt::join(leading, " : "))));
  };
  add(usual);
  for (std::size_t k = 0; k < vertices.size() && planes.size() < most; ++k) {
    const auto meets = [&](const region_map::plane& each) { return !each.regions[k].empty(); };
    if (std::ranges::any_of(planes, meets)) continue;
    cost_list own(names.size());
    for (std::size_t j = 0; j < own.size(); ++j) own[j] = to_double(vertices[k].weights[j]);
    if (sum_of_magnitudes(own) > 0) add(own);
  }
  return planes;
}

/// One plane for each sign of the first cost, if there is one.
std::vector<region_map::plane> whole_range(std::span<const align::vertex> vertices,
                                           std::span<const std::string> names,
                                           const cost_list& usual) {
  std::vector planes{plane_through(vertices, usual, "The whole range of costs")};
  if (names.empty()) return planes;
  planes.push_back(
      plane_through(vertices, {-1}, "Where the cost of a " + names[0] + " is negative"));
  if (!is_empty(planes[1])) planes[0].title = "Where the cost of a " + names[0] + " is positive";
  return planes;
}

}  // namespace

int default_score(std::string_view name) {
  return name == "gap" ? 5 : name == "match" || name == "space" ? 2 : 3;
}

std::vector<region_map::plane> cost_planes(std::span<const align::vertex> vertices,
                                           const align::count_set& counts) {
  std::vector<std::string> names = counts.names();
  names.resize(names.size() - 2);
  const cost_list defaults = default_costs(counts);
  const cost_list usual(defaults.begin(), defaults.end() - 2);
  std::vector<region_map::plane> planes =
      names.size() < 2 ? whole_range(vertices, names, usual) : sections(vertices, names, usual);
  if (counts.has_gaps)
    planes[0].landmark =
        1 / sum_of_magnitudes(defaults) * xy{defaults.rbegin()[1], defaults.back()};
  if (!std::ranges::all_of(planes, is_empty)) std::erase_if(planes, is_empty);
  return planes;
}

}  // namespace dnadice::output::report
