#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "dnadice/output/polytopes.hpp"
#include "dnadice/output/report/parametric/cost_planes.hpp"
#include "dnadice/output/report/parametric/parametric_picture.hpp"
#include "dnadice/output/report/parametric/solutions.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::output::report {
namespace {

std::vector<align::vertex> by_share(const align::alignment_polytope& polytope) {
  std::vector<align::vertex> vertices = polytope.vertices();
  std::ranges::stable_sort(vertices, std::greater(), &align::vertex::share);
  return vertices;
}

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

region_map alignment_map(std::span<const align::vertex> vertices, const align::count_set& counts) {
  const std::vector<std::string> names = counts.names();
  const std::size_t x = names.size() - 2;
  const auto cost_name = [&](std::size_t axis) {
    return "Cost of a " + names[axis] + (x > 0 ? ", as a share of all costs" : "");
  };
  region_map map{x == 0 ? "The alignment polygon" : "The alignment polytope, projected",
                 {plural(names[x]), plural(names[x + 1])},
                 {cost_name(x), cost_name(x + 1)},
                 plural(names[0]),
                 "default scores"};
  map.planes = cost_planes(vertices, counts);
  map.edges = polytope_edges(vertices, names.size());
  for (const align::vertex& each : vertices) {
    const geometry::point own = counts.counted(each.cone.vertex);
    map.solutions.push_back({{1.0 * own[x], 1.0 * own[x + 1]},
                             1.0 * own[0],
                             fmt::format("{} = {}", fmt::join(names, ","),
                                         fmt::join(std::span(own).first(names.size()), ","))});
  }
  return map;
}

/// As in "32·space ≥ 4·mismatch + gap".
std::string inequality_text(const geometry::inequality& limit, std::span<const std::string> names) {
  const auto side = [&](int sign) {
    std::vector<std::string> terms;
    for (std::size_t j = 0; j < names.size(); ++j) {
      const geometry::integer factor = sign * limit.normal[j];
      if (factor > 0)
        terms.push_back(factor == 1 ? names[j] : fmt::format("{}·{}", factor, names[j]));
    }
    return terms.empty() ? "0" : fmt::format("{}", fmt::join(terms, " + "));
  };
  return side(1) + (limit.strict ? " > " : " ≥ ") + side(-1);
}

std::string range_text(const align::parametric_options& options) {
  std::vector<std::string> limits;
  limits.reserve(options.costs.limits.size());
  for (const geometry::inequality& each : options.costs.limits)
    limits.push_back(inequality_text(each, options.counts.names()));
  return limits.empty() ? "at any costs."
                        : fmt::format("as long as the costs have {}.", fmt::join(limits, ", "));
}

/// A long pair has more alignments than a page can hold, so the largest shares have theirs.
void add_alignments(solution_list& list, const solved_pair& solved,
                    std::span<const align::vertex> vertices,
                    const align::parametric_options& options) {
  constexpr std::size_t most_columns = 3'000'000;
  if (!solved.pair || !align::has_alignments(options)) {
    list.missing = solved.pair
                       ? "With free ends and negative costs, there are counts but no alignments."
                       : "The counts are sums over all pairs, and have no one alignment.";
    return;
  }
  const align::letter_pair letters = solved.pair->letters();
  const std::size_t columns = 100 + std::max(letters.query.size(), letters.target.size());
  list.answers.resize(std::min(list.rows.size(), 1 + most_columns / columns));
  const align::stable_columns stable(letters, *solved.polytope, options);
  const polytope_tables tables(options);
  parallel_for(list.answers.size(), [&](std::size_t k) {
    list.answers[k] = preformatted(tables.vertex_text(*solved.pair, vertices[k], stable));
  });
  list.missing = fmt::format(
      "The page has room for the alignments of the {} largest shares. The option --format text "
      "gives all.",
      grouped(list.answers.size()));
  list.hint = "A * marks a column that every best alignment has, " + range_text(options);
  list.attributes =
      fmt::format(R"(data-letters="{}")", letters.query.size() + letters.target.size());
}

/// The script reads the counts from the table, where they follow the share.
std::string pair_section(const solved_pair& solved, const align::parametric_options& options) {
  const std::vector<align::vertex> vertices = by_share(*solved.polytope);
  const std::size_t dimension = options.counts.dimension();
  solution_list list{"Vertices", {"Share (%)"}};
  for (const std::string& name : options.counts.names()) list.headings.push_back(plural(name));
  list.headings.emplace_back("Best at costs");
  for (const align::vertex& each :
       std::span(vertices).first(std::min(vertices.size(), solution_list::most_rows))) {
    std::vector<std::string>& cells =
        list.rows.emplace_back(1, fmt::format("{:.3g}", 100 * each.share));
    for (std::size_t j = 0; j < dimension; ++j)
      cells.push_back(std::to_string(options.counts.counted(each.cone.vertex)[j]));
    cells.push_back(fmt::format("{}", fmt::join(std::span(each.weights).first(dimension), ", ")));
  }
  add_alignments(list, solved, vertices, options);
  const region_map map = alignment_map(vertices, options.counts);
  if (dimension > 3) {
    double met = 0;
    for (std::size_t k = 0; k < vertices.size(); ++k)
      met += map.has_region(k) ? vertices[k].share : 0;
    list.sections = fmt::format(
        "No plane holds {} costs. The sections meet the vertices that are best in {:.3g}% of the "
        "range.",
        dimension, 100 * met);
  }
  return solutions_section(map, region_figures(map), list);
}

/// Takes scores as `align` does, and starts with its defaults.
std::string score_form(const align::parametric_options& options) {
  const std::vector<std::string> names = options.counts.names();
  std::vector<std::string> scores = names;
  if (!options.counts.has_matches()) scores.insert(scores.begin(), "match");
  std::string inputs;
  for (const std::string& name : scores) {
    inputs += fmt::format(
        R"(<label>{} <input name="{}" value="{}" type="number" step="0.001" min="-10000" max="10000" required></label>)",
        capitalised(name), name, default_score(name));
  }
  std::string limits;
  for (const geometry::inequality& each : options.costs.limits)
    limits += fmt::format("{:d} {};", each.strict,
                          fmt::join(std::span(each.normal).first(names.size()), " "));
  return fmt::format(fmt::runtime(source_file("parametric/scores.html")),
                     fmt::arg("counts", fmt::join(names, " ")), fmt::arg("limits", limits),
                     fmt::arg("inputs", inputs));
}

}  // namespace

picture draw_polytopes(std::span<const solved_pair> pairs, std::size_t pairs_in_all,
                       const align::parametric_options& options, bool with_page) {
  const std::string title = "Parametric alignment";
  if (pairs.empty()) return {{1, 1, title}, {title, paragraph("The input has no pairs.")}};
  const region_figures first(alignment_map(by_share(*pairs[0].polytope), options.counts));
  picture made{arranged(first.panels, title),
               {title, "", {"parametric/scores.js", "parametric/solutions.js"}}};
  if (!with_page) return made;
  std::string sections;
  std::string menu;
  std::size_t shown = 0;
  for (const solved_pair& each : pairs) {
    const std::string section = pair_section(each, options);
    if (shown > 0 && sections.size() + section.size() > page_budget) break;
    ++shown;
    sections += section;
    menu += menu_item(each.pair ? fmt::format("{}: {} and {}", each.pair->number,
                                              each.pair->query.name, each.pair->target.name)
                                : "all together");
  }
  std::string& body = made.report.body;
  body = fmt::format(
      "<p><label>Pair <select class=\"pair\" autocomplete=\"off\">\n{}</select></label></p>\n",
      menu);
  if (shown < pairs_in_all)
    body +=
        notice(fmt::format("The page has the first {} of {} pairs.", shown, grouped(pairs_in_all)));
  body += score_form(options) + sections;
  return made;
}

}  // namespace dnadice::output::report
