#include "dnadice/output/report/parametric/region_figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace dnadice::output::report {
namespace {

std::string key_attribute(std::size_t key) { return fmt::format(R"( data-key="{}")", key); }

/// Of the solutions that are in the plane, so that its colours differ most.
axis shade_axis(const region_map& map) {
  polygon shades;
  for (const region_map::solution& each : map.solutions) {
    if (!each.region.empty()) shades.push_back({each.shade, 0});
  }
  const box range = shades.empty() ? box() : bounds(shades);
  return linear_axis(map.shade_name, range.low.x, range.high.x, 1);
}

figure polygon_figure(const region_map& map, const axis& shades) {
  constexpr std::size_t most_edges = 10'000;
  polygon points;
  for (const region_map::solution& each : map.solutions) points.push_back(each.counts);
  const box range = bounds(points).padded(0.05);
  const std::string unseen = outlined("#fff", "#999999", 0.6);
  std::vector<legend_entry> legend{
      {"best in a region shown", legend_entry::dot, outlined(ramp(0.5), ink, 0.6)}};
  if (std::ranges::any_of(map.solutions, &polygon::empty, &region_map::solution::region))
    legend.push_back({"best elsewhere", legend_entry::dot, unseen});
  chart drawn(map.polygon_title, linear_axis(map.count_names[0], range.low.x, range.high.x, 1, 6),
              linear_axis(map.count_names[1], range.low.y, range.high.y, 1), legend);
  const double radius = std::clamp(30 / std::sqrt(points.size()), 1.8, 4.5);
  if (map.edges.size() <= most_edges) {
    for (const auto& [a, b] : map.edges)
      drawn.line(drawn.at(polygon{points[a], points[b]}), stroke("#aaaaaa", radius / 5));
  }
  std::set<std::pair<long, long>> taken;
  for (const bool in_plane : {false, true}) {
    for (std::size_t k = 0; k < points.size(); ++k) {
      const region_map::solution& each = map.solutions[k];
      const xy at = drawn.at(each.counts);
      if (each.region.empty() == in_plane) continue;
      if (!taken.emplace(std::lround(at.x / 2), std::lround(at.y / 2)).second &&
          points.size() > most_edges / 2)
        continue;
      const std::string style =
          in_plane ? outlined(ramp(shades.share(each.shade)), ink, 0.6) : unseen;
      drawn.dot(at, in_plane ? radius : 0.7 * radius, style + key_attribute(k), each.tip);
    }
  }
  return drawn.finish();
}

figure plane_figure(const region_map& map, const axis& shades) {
  constexpr double least_area = 0.05;
  polygon corners;
  for (const region_map::solution& each : map.solutions)
    corners.insert(corners.end(), each.region.begin(), each.region.end());
  const box range = corners.empty() ? box{{0, 0}, {1, 1}} : bounds(corners);
  const xy mark = map.landmark;
  const std::string mark_style = outlined(palette[1], ink, 1);
  std::vector<legend_entry> legend{
      {"one best solution", legend_entry::patch, outlined(ramp(0.5), ink, 0.4)}};
  if (range.low.x <= mark.x && mark.x <= range.high.x && range.low.y <= mark.y &&
      mark.y <= range.high.y && !map.landmark_name.empty())
    legend.push_back({map.landmark_name, legend_entry::dot, mark_style});
  chart drawn(map.plane_title, linear_axis(map.score_names[0], range.low.x, range.high.x, 0, 6),
              linear_axis(map.score_names[1], range.low.y, range.high.y), legend,
              chart::bar_margin);
  for (std::size_t k = 0; k < map.solutions.size(); ++k) {
    const region_map::solution& each = map.solutions[k];
    const polygon region = drawn.at(each.region);
    if (area(region) < least_area) continue;
    const double shade = shades.share(each.shade);
    drawn.shape(region,
                outlined(ramp(shade), shade > 0.65 ? "#fff" : ink, area(region) > 30 ? 0.4 : 0.2) +
                    key_attribute(k),
                each.tip);
  }
  if (legend.size() > 1) drawn.dot(drawn.at(mark), 4, mark_style + R"( pointer-events="none")");
  drawn.colour_bar(shades);
  return drawn.finish();
}

}  // namespace

std::array<figure, 2> region_figures(const region_map& map) {
  const axis shades = shade_axis(map);
  return {polygon_figure(map, shades), plane_figure(map, shades)};
}

}  // namespace dnadice::output::report
