#include "dnadice/output/report/parametric/parametric_picture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "dnadice/output/polytopes.hpp"
#include "dnadice/output/report/parametric/region_figures.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::output::report {
namespace {

using geometry::to_double;

/// The plane of the last two costs, with any others fixed.
class cost_plane {
 public:
  cost_plane(std::span<const align::vertex> vertices, const align::parametric_options& options)
      : vertices_(vertices), fixed_(options.counts.dimension() - 2, 1.0) {
    const double far = fixed_.empty() ? 1 : 1e6;
    window_ = {{-far, -far}, {far, far}};
    if (fixed_.empty()) return;
    const auto in_sight = [&](const align::vertex& each) { return !region_of(each).empty(); };
    if (std::ranges::none_of(vertices, in_sight))
      pass_through(std::ranges::max(vertices, {}, &align::vertex::share).weights);
    // The window holds most of the corners at which regions meet.
    std::vector<double> xs{1};
    std::vector<double> ys{1};
    for (const align::vertex& each : vertices) {
      for (const xy corner : region_of(each)) {
        if (std::max(std::abs(corner.x), std::abs(corner.y)) > far / 2) continue;
        xs.push_back(std::abs(corner.x));
        ys.push_back(std::abs(corner.y));
      }
    }
    const auto reach = [](std::vector<double>& values, double least) {
      std::ranges::sort(values);
      return std::max(least, 1.2 * values[values.size() * 7 / 10]);
    };
    window_.high = {reach(xs, 1), reach(ys, 2)};
    window_.low = -1 * window_.high;
    while (window_.high.x < far && std::ranges::none_of(vertices, in_sight))
      window_ = window_.padded(0.5);
  }

  polygon region_of(const align::vertex& solution) const {
    const std::size_t free = fixed_.size();
    polygon region = window_.corners();
    // The order in which the walls were found depends on the threads.
    const std::set walls(solution.cone.walls.begin(), solution.cone.walls.end());
    for (const geometry::vector& wall : walls) {
      plane_form side{to_double(wall[free]), to_double(wall[free + 1]), 0};
      for (std::size_t j = 0; j < free; ++j) side.c += fixed_[j] * to_double(wall[j]);
      region = clipped(region, side);
    }
    return area(region) > 1e-12 ? region : polygon();
  }

  const std::vector<double>& fixed() const { return fixed_; }

 private:
  void pass_through(const geometry::vector& costs) {
    const double unit = std::max(1.0, std::abs(to_double(costs[0])));
    for (std::size_t j = 0; j < fixed_.size(); ++j) fixed_[j] = to_double(costs[j]) / unit;
  }

  std::span<const align::vertex> vertices_;
  std::vector<double> fixed_;
  box window_;
};

/// Two vertices are neighbours if their cones have a wall's worth of rays in common.
auto polytope_edges(std::span<const align::vertex> vertices, std::size_t dimension) {
  constexpr std::size_t most_vertices = 5000;
  std::vector<std::pair<std::size_t, std::size_t>> edges;
  std::map<geometry::vector, std::vector<std::size_t>> owners;
  for (std::size_t k = 0; k < vertices.size() && vertices.size() <= most_vertices; ++k) {
    std::map<std::size_t, std::size_t> shared;
    for (const geometry::vector& ray : vertices[k].cone.rays) {
      for (const std::size_t other : owners[ray]) {
        if (++shared[other] == dimension - 1) edges.emplace_back(other, k);
      }
      owners[ray].push_back(k);
    }
  }
  return edges;
}

std::string capitalised(std::string word) {
  word[0] = std::toupper(word[0]);
  return word;
}

std::string plural(const std::string& count) {
  return capitalised(count) + (count.ends_with("match") ? "es" : "s");
}

region_map alignment_map(std::span<const align::vertex> vertices,
                         const align::parametric_options& options) {
  const std::vector<std::string> names = options.counts.names();
  const cost_plane plane(vertices, options);
  const std::size_t x = plane.fixed().size();
  std::vector<std::string> settings(x);
  for (std::size_t j = 0; j < x; ++j)
    settings[j] = fmt::format("{} = {:.3g}", names[j], plane.fixed()[j]);
  region_map map{x == 0 ? "The plane of costs"
                        : fmt::format("The slice of costs at {}", fmt::join(settings, ", ")),
                 {"Cost of a " + names[x], "Cost of a " + names[x + 1]},
                 x == 0 ? "The alignment polygon" : "The alignment polytope, projected",
                 {plural(names[x]), plural(names[x + 1])},
                 plural(names[0])};
  map.edges = polytope_edges(vertices, names.size());
  if (options.counts.has_gaps && !options.counts.has_matches() &&
      std::ranges::count(plane.fixed(), 1) == std::ssize(plane.fixed())) {
    // The costs of the scores 2, 3, 2 and 5.
    map.landmark = {3.0 / 5, 5.0 / 5};
    map.landmark_name = "default scores";
  }
  for (const align::vertex& each : vertices) {
    const geometry::point counts = options.counts.counted(each.cone.vertex);
    map.solutions.push_back({{1.0 * counts[x], 1.0 * counts[x + 1]},
                             plane.region_of(each),
                             1.0 * counts[0],
                             fmt::format("{} = {}", fmt::join(names, ","),
                                         fmt::join(std::span(counts).first(names.size()), ","))});
  }
  return map;
}

/// The indices of the solutions, the largest region in the plane first.
std::vector<std::size_t> by_area(const region_map& map) {
  std::vector<std::size_t> order(map.solutions.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::size_t k) { return area(map.solutions[k].region); });
  return order;
}

/// A long pair has more alignments than a page can hold, so the largest regions have theirs.
std::vector<std::string> alignment_texts(const solved_pair& solved, const region_map& map,
                                         const align::parametric_options& options) {
  constexpr std::size_t most_columns = 3'000'000;
  std::vector<std::string> texts(solved.polytope->size());
  if (!solved.pair || !align::has_alignments(options)) return texts;
  const align::letter_pair letters = solved.pair->letters();
  std::vector<std::size_t> order = by_area(map);
  order.resize(std::min(order.size(), 1 + most_columns / (100 + std::max(letters.query.size(),
                                                                         letters.target.size()))));
  const align::stable_columns stable(letters, *solved.polytope, options);
  const polytope_tables tables(options);
  parallel_for(order.size(), [&](std::size_t k) {
    texts[order[k]] = polytope_tables::text_heading(*solved.pair) +
                      tables.vertex_text(*solved.pair, (*solved.polytope)[order[k]], stable);
  });
  return texts;
}

std::string pair_section(const solved_pair& solved, const align::parametric_options& options) {
  constexpr std::size_t most_rows = 50'000;
  const std::vector<align::vertex> vertices = solved.polytope->vertices();
  const region_map map = alignment_map(vertices, options);
  const std::vector<std::size_t> order = by_area(map);
  std::vector<std::string> headings;
  for (const std::string& name : options.counts.names()) headings.push_back(plural(name));
  const std::size_t dimension = headings.size();
  headings.insert(headings.end(), {"Only best at the costs", "Share of the range (%)"});
  sortable_table table(headings);
  for (const std::size_t k : std::span(order).first(std::min(order.size(), most_rows))) {
    const align::vertex& each = vertices[k];
    std::vector<std::string> cells(dimension);
    for (std::size_t j = 0; j < dimension; ++j)
      cells[j] = std::to_string(options.counts.counted(each.cone.vertex)[j]);
    cells.push_back(fmt::format("{}", fmt::join(std::span(each.weights).first(dimension), ", ")));
    cells.push_back(fmt::format("{:.3g}", 100 * each.share));
    table.add(cells, std::to_string(k));
  }
  return fmt::format(
      fmt::runtime(source_file("parametric/pair.html")),
      fmt::arg("figures", gallery(region_figures(map))),
      fmt::arg("vertices", grouped(order.size())), fmt::arg("table", table.element()),
      fmt::arg("texts",
               hidden_data(fmt::format(R"(class="texts" data-first="{}")", order[0]),
                           packed(fmt::format(
                               "{}", fmt::join(alignment_texts(solved, map, options), "\f"))))));
}

}  // namespace

picture draw_polytopes(std::span<const solved_pair> pairs, std::size_t pairs_in_all,
                       const align::parametric_options& options, bool with_page) {
  const std::string title = "Parametric alignment";
  if (pairs.empty()) return {{1, 1, title}, {title, paragraph("The input has no pairs.")}};
  picture made{
      arranged(region_figures(alignment_map(pairs[0].polytope->vertices(), options)), title),
      {title, "", "parametric/regions.js"}};
  if (!with_page) return made;
  std::string sections;
  std::vector<std::string> names;
  for (const solved_pair& each : pairs) {
    const std::string section = pair_section(each, options);
    if (!sections.empty() && sections.size() + section.size() > page_budget) break;
    sections += section;
    names.push_back(each.pair ? fmt::format("{}: {} and {}", each.pair->number,
                                            each.pair->query.name, each.pair->target.name)
                              : "all together");
  }
  made.report.body = options_element("Pair", names) + sections;
  if (names.size() < pairs_in_all)
    made.report.body += paragraph(
        fmt::format("The page has the first {} of {} pairs.", names.size(), grouped(pairs_in_all)));
  return made;
}

picture draw_segmentations(std::span<const hmm::segmentation> found) {
  region_map map{"The plane of settings",
                 {"Penalty for a change of label", "Bias for a labelled letter"},
                 "The segmentations",
                 {"Changes of label", "Labelled letters"},
                 "Changes of label"};
  map.landmark_name = "the model itself";
  sortable_table table({"Segmentation", "Changes", "Labelled", "Log probability", "Penalty", "Bias",
                        "Share of the range (%)"});
  for (const hmm::segmentation& each : found) {
    const std::size_t number = map.solutions.size() + 1;
    polygon region;
    for (const auto [penalty, bias] : each.polygon) region.push_back({penalty, bias});
    map.solutions.push_back({{1.0 * each.switches, 1.0 * each.labelled},
                             region,
                             1.0 * each.switches,
                             fmt::format("segmentation {}", number)});
    table.add({std::to_string(number), grouped(each.switches), grouped(each.labelled),
               grouped(each.log_probability, 2), grouped(each.middle.penalty, 3),
               grouped(each.middle.bias, 5), fmt::format("{:.3g}", 100 * each.share)},
              std::to_string(number - 1));
  }
  const std::string title = "Parametric decoding";
  const std::array panels = region_figures(map);
  return {
      arranged(panels, title),
      {title, "<section class=\"regions\">" + gallery(panels) + table.element() + "</section>\n",
       "parametric/regions.js"}};
}

}  // namespace dnadice::output::report
