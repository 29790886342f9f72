#include "dnadice/align/parametric.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "dnadice/align/aligner.hpp"
#include "dnadice/align/parametric/summary.hpp"
#include "dnadice/geometry/measure.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::align {
namespace {

geometry::fan fan_of(letter_pair pair, const parametric_options& options) {
  const summary_oracle oracle(pair, options);
  return geometry::normal_fan(options.costs, std::cref(oracle), oracle.options());
}

std::string_view middle_of(std::string_view letters, std::size_t length) {
  return letters.substr((letters.size() - std::min(letters.size(), length)) / 2, length);
}

/// As measured on human and mouse genes, and on unrelated sequences.
struct growth {
  double vertices;  ///< Of 100 letters, at most.
  double exponent;  ///< Of the length, in the number of vertices.
  double seconds;   ///< For each vertex and cell.
};

growth growth_of(count_set counts) {
  // From the fewest counts up. Free ends allow no band, so their cells cost more.
  constexpr std::array<growth, 3> global{
      {{10, 0.5, 1e-10}, {90, 1.25, 1.25e-10}, {2000, 2.1, 2e-10}}};
  constexpr std::array<growth, 3> free_ends{
      {{60, 0.7, 1.1e-9}, {320, 1.65, 1.3e-9}, {2000, 2.5, 2e-9}}};
  return counts.has_matches() ? free_ends.at(counts.dimension() - 3)
                              : global.at(counts.dimension() - 2);
}

}  // namespace

alignment_polytope::alignment_polytope(geometry::fan cones, const parametric_options& options)
    : cones_(std::move(cones)),
      dimension_(options.costs.dimension),
      whole_volume_(geometry::volume(options.costs)),
      order_(cones_.size()),
      reverse_(cones_.size(), options.strands == strand::reverse ? 1 : 0) {
  std::iota(order_.begin(), order_.end(), 0);
  if (options.counts.has_matches())
    std::ranges::stable_sort(order_, std::greater(),
                             [&](std::size_t k) { return cones_.vertex(k)[0]; });
}

alignment_polytope::alignment_polytope(letter_pair pair, const parametric_options& options)
    : alignment_polytope(fan_of(pair, options), options) {
  if (options.strands == strand::both) find_reverse_vertices(pair, options.counts);
}

alignment_polytope::alignment_polytope(std::span<const geometry::vertex_graph> terms,
                                       const parametric_options& options)
    : alignment_polytope(
          geometry::fan_of_sum(
              terms, options.costs,
              {.batch = 16, .workers = thread_count(), .most_vertices = most_vertices}),
          options) {}

void alignment_polytope::find_reverse_vertices(letter_pair pair, count_set counts) {
  std::vector<geometry::question> inside(size());
  parallel_for(size(), [&](std::size_t k) {
    inside[k].costs = geometry::interior_costs(cones_[k], dimension_).value();
  });
  const std::vector<geometry::point> forward = summary_oracle(pair, {counts})(inside);
  for (std::size_t k = 0; k < size(); ++k) reverse_[k] = forward[k] != cones_.vertex(k) ? 1 : 0;
}

vertex alignment_polytope::operator[](std::size_t k) const {
  vertex found{cones_[order_[k]], {}, 0, reverse_[order_[k]] != 0};
  found.weights = geometry::interior_costs(found.cone, dimension_).value();
  found.share = geometry::volume(found.cone, dimension_) / whole_volume_;
  return found;
}

std::vector<vertex> alignment_polytope::vertices() const {
  std::vector<vertex> all(size());
  parallel_for(size(), [&](std::size_t k) { all[k] = (*this)[k]; });
  return all;
}

std::vector<vertex> polytope_of(letter_pair pair, const parametric_options& options) {
  return alignment_polytope(pair, options).vertices();
}

alignment alignment_at(const vertex& chosen, letter_pair pair, count_set counts) {
  const scoring rules = counts.scoring_for(chosen.weights);
  return chosen.reverse ? best_alignment({reverse_complement(pair.query), pair.target}, rules)
                        : best_alignment(pair, rules);
}

job_size estimate_size(letter_pair pair, const parametric_options& options) {
  constexpr std::size_t short_length = 100;
  constexpr double worth_a_trial = 60;

  const growth law = growth_of(options.counts);
  const double cells = static_cast<double>(pair.query.size()) *
                       static_cast<double>(pair.target.size()) *
                       (options.strands == strand::both ? 2 : 1);
  const double shorter = static_cast<double>(std::min(pair.query.size(), pair.target.size()));
  const auto grown_from = [&](double vertices) {
    vertices *= std::pow(shorter / short_length, law.exponent);
    return job_size{vertices, vertices * cells * law.seconds};
  };
  const job_size crude = grown_from(law.vertices);
  if (crude.seconds < worth_a_trial) return crude;
  const letter_pair stretch{middle_of(pair.query, short_length),
                            middle_of(pair.target, short_length)};
  const auto found = static_cast<double>(fan_of(stretch, options).size());
  return grown_from(found);
}

}  // namespace dnadice::align
