#include "dnadice/align/parametric.hpp"

#include <algorithm>
#include <cmath>

#include "dnadice/align/aligner.hpp"
#include "dnadice/geometry/measure.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::align {
namespace {

std::vector<vertex> measured(std::vector<geometry::region> fan, const geometry::range& costs) {
  const double whole = geometry::volume(costs);
  std::vector<vertex> vertices(fan.size());
  parallel_for(fan.size(), [&](std::size_t k) {
    vertices[k].weights = geometry::interior_costs(fan[k], costs.dimension).value();
    vertices[k].share = geometry::volume(fan[k], costs.dimension) / whole;
    vertices[k].cone = std::move(fan[k]);
  });
  return vertices;
}

std::vector<geometry::region> fan_of(letter_pair pair, const parametric_options& options) {
  const summary_oracle oracle(pair, options.counts);
  return geometry::normal_fan(options.costs, std::cref(oracle), hull_options_for(oracle, options));
}

std::string_view middle_of(std::string_view letters, std::size_t length) {
  return letters.substr((letters.size() - std::min(letters.size(), length)) / 2, length);
}

}  // namespace

geometry::hull_options hull_options_for(const summary_oracle& oracle,
                                        const parametric_options& options) {
  geometry::hull_options chosen = oracle.options();
  if (!options.one_of_many) chosen.workers = thread_count();
  chosen.most_vertices = most_vertices;
  chosen.on_progress = options.on_progress;
  return chosen;
}

std::vector<vertex> polytope_of(letter_pair pair, const parametric_options& options) {
  return measured(fan_of(pair, options), options.costs);
}

geometry::vertex_graph graph_of(letter_pair pair, const parametric_options& options) {
  return geometry::vertex_graph(fan_of(pair, options));
}

std::vector<vertex> common_refinement(std::span<const geometry::vertex_graph> polytopes,
                                      const parametric_options& options) {
  const geometry::hull_options hull{.batch = 16,
                                    .workers = thread_count(),
                                    .most_vertices = most_vertices,
                                    .on_progress = options.on_progress};
  return measured(geometry::fan_of_sum(polytopes, options.costs, hull), options.costs);
}

alignment alignment_at(const vertex& chosen, letter_pair pair, count_set counts) {
  return best_alignment(pair, {counts.scores_for(chosen.weights)});
}

job_size estimate_size(letter_pair pair, const parametric_options& options) {
  // By dimension, as measured on real pairs: vertices at 100 letters, their growth with length,
  // and questions a vertex.
  constexpr std::array<double, 5> at_short_length{0, 0, 10, 90, 2000};
  constexpr std::array<double, 5> growth{0, 0, 0.5, 1.25, 2.1};
  constexpr std::array<double, 5> questions{0, 0, 2, 2.5, 4};
  constexpr std::size_t short_length = 100;
  constexpr double cells_a_second = 2e10;
  constexpr double worth_a_trial = 60;

  const std::size_t d = options.counts.dimension();
  const double cells =
      static_cast<double>(pair.query.size()) * static_cast<double>(pair.target.size());
  const double shorter = static_cast<double>(std::min(pair.query.size(), pair.target.size()));
  const auto grown_from = [&](double vertices) {
    vertices *= std::pow(shorter / short_length, growth.at(d));
    return job_size{vertices, vertices * questions.at(d) * cells / cells_a_second};
  };
  const job_size crude = grown_from(at_short_length.at(d));
  if (crude.seconds < worth_a_trial) return crude;
  const letter_pair stretch{middle_of(pair.query, short_length),
                            middle_of(pair.target, short_length)};
  const auto found = static_cast<double>(fan_of(stretch, {options.counts, options.costs}).size());
  return grown_from(found);
}

}  // namespace dnadice::align
