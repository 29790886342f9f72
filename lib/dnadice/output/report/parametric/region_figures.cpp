#include "dnadice/output/report/parametric/region_figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace dnadice::output::report {
namespace {

std::string key_attribute(std::size_t key) { return fmt::format(R"( data-key="{}")", key); }

/// Of the solutions that are in a plane, so that its colours differ most.
axis shade_axis(const region_map& map) {
  polygon shades;
  for (std::size_t k = 0; k < map.solutions.size(); ++k) {
    if (map.has_region(k)) shades.push_back({map.solutions[k].shade, 0});
  }
  const box range = shades.empty() ? box() : bounds(shades);
  return linear_axis(map.shade_name, range.low.x, range.high.x, 1);
}

std::string spot_text(xy at) { return fmt::format("{:.0f} {:.0f}", at.x, at.y); }

figure polygon_figure(const region_map& map, const axis& shades, std::vector<std::string>& spots) {
  constexpr std::size_t most_edges = 10'000;
  polygon points;
  for (const region_map::solution& each : map.solutions) points.push_back(each.counts);
  const box range = bounds(points).padded(0.05);
  const std::string unseen = outlined("#fff", "#999999", 0.6);
  std::vector<legend_entry> legend{
      {"best in a region shown", legend_entry::dot, outlined(ramp(0.5), ink, 0.6)}};
  for (std::size_t k = 0; k < points.size() && legend.size() == 1; ++k) {
    if (!map.has_region(k)) legend.push_back({"best elsewhere", legend_entry::dot, unseen});
  }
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
      if (map.has_region(k) != in_plane) continue;
      spots[k] = spot_text(at);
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

box window_of(const region_map::plane& plane) {
  polygon corners;
  for (const std::vector<polygon>& pieces : plane.regions) {
    for (const polygon& piece : pieces) corners.insert(corners.end(), piece.begin(), piece.end());
  }
  return corners.empty() ? box{{0, 0}, {1, 1}} : bounds(corners);
}

figure plane_figure(const region_map& map, const region_map::plane& plane, const axis& shades,
                    std::vector<std::string>& spots) {
  constexpr double least_area = 0.05;
  const box range = window_of(plane);
  const xy mark = plane.landmark.value_or(xy{});
  const std::string mark_style = outlined(palette[1], ink, 1);
  std::vector<legend_entry> legend{
      {"one best solution", legend_entry::patch, outlined(ramp(0.5), ink, 0.4)}};
  if (plane.landmark && range.low.x <= mark.x && mark.x <= range.high.x && range.low.y <= mark.y &&
      mark.y <= range.high.y)
    legend.push_back({map.landmark_name, legend_entry::dot, mark_style});
  chart drawn(plane.title, linear_axis(map.score_names[0], range.low.x, range.high.x, 0, 6),
              linear_axis(map.score_names[1], range.low.y, range.high.y), legend,
              chart::bar_margin);
  for (std::size_t k = 0; k < map.solutions.size(); ++k) {
    spots[k] += ';';
    if (plane.regions[k].empty()) continue;
    spots[k] += spot_text(drawn.at(mean(std::ranges::max(plane.regions[k], {}, area))));
    const double shade = shades.share(map.solutions[k].shade);
    for (const polygon& piece : plane.regions[k]) {
      const polygon region = drawn.at(piece);
      if (area(region) < least_area) continue;
      drawn.shape(
          region,
          outlined(ramp(shade), shade > 0.65 ? "#fff" : ink, area(region) > 30 ? 0.4 : 0.2) +
              key_attribute(k),
          map.solutions[k].tip);
    }
  }
  if (legend.size() > 1) drawn.dot(drawn.at(mark), 4, mark_style + R"( pointer-events="none")");
  drawn.colour_bar(shades);
  return drawn.finish();
}

}  // namespace

bool region_map::has_region(std::size_t key) const {
  return std::ranges::any_of(planes, [&](const plane& each) { return !each.regions[key].empty(); });
}

region_figures::region_figures(const region_map& map) : spots(map.solutions.size()) {
  const axis shades = shade_axis(map);
  panels.push_back(polygon_figure(map, shades, spots));
  for (const region_map::plane& each : map.planes)
    panels.push_back(plane_figure(map, each, shades, spots));
}

}  // namespace dnadice::output::report
