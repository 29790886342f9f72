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

/// The default scores' ratios, or failing that, those at the middle of the largest cone.
cost_list section_through(const align::vertex& largest, cost_list usual) {
  if (!pieces_of(largest, usual).empty()) return usual;
  cost_list own(usual.size());
  for (std::size_t j = 0; j < own.size(); ++j) own[j] = to_double(largest.weights[j]);
  return sum_of_magnitudes(own) > 0 ? own : usual;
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
  const cost_list leading = names.size() < 2 ? usual : section_through(vertices[0], usual);
  std::vector planes{plane_through(
      vertices, leading,
      names.size() < 2
          ? "The whole range of costs"
          : fmt::format("Costs with {} = {}", fmt::join(names, " : "), fmt::join(leading, " : ")))};
  if (counts.has_gaps && leading == usual)
    planes[0].landmark =
        1 / sum_of_magnitudes(defaults) * xy{defaults.rbegin()[1], defaults.back()};
  if (names.size() != 1) return planes;

  planes.push_back(
      plane_through(vertices, {-1}, "Where the cost of a " + names[0] + " is negative"));
  const auto is_empty = [](const region_map::plane& each) {
    return std::ranges::all_of(each.regions, &std::vector<polygon>::empty);
  };
  if (!is_empty(planes[1])) planes[0].title = "Where the cost of a " + names[0] + " is positive";
  planes.erase(std::remove_if(planes.begin(), planes.end(), is_empty), planes.end());
  return planes;
}

}  // namespace dnadice::output::report
