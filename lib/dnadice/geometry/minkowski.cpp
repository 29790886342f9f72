#include "dnadice/geometry/minkowski.hpp"

#include <algorithm>
#include <cmath>

#include "dnadice/support/parallel.hpp"

namespace dnadice::geometry {

vertex_graph::vertex_graph(const fan& cones)
    : neighbours_(cones.size()),
      sample_stride_(1 + static_cast<std::size_t>(std::pow(cones.size(), 0.7))) {
  for (std::size_t k = 0; k < cones.size(); ++k) vertices_.push_back(cones.vertex(k));
  for (std::size_t k = 0; k < cones.size(); ++k) {
    for (const vector& wall : cones[k].walls) {
      point other{};
      std::copy_n(wall.begin(), other.size(), other.begin());
      other = translated(other, vertices_[k]);
      const auto found = std::ranges::lower_bound(vertices_, other);
      if (found != vertices_.end() && *found == other)
        neighbours_[k].push_back(found - vertices_.begin());
    }
  }
}

// The simplex method, from the best of a sample.
const point& vertex_graph::best(const vector& costs) const {
  std::size_t at = 0;
  integer least = dot(costs, vertices_[at]);
  const auto consider = [&](std::size_t k) {
    if (const integer cost = dot(costs, vertices_[k]); cost < least) {
      least = cost;
      at = k;
    }
  };
  for (std::size_t k = sample_stride_; k < vertices_.size(); k += sample_stride_) consider(k);
  for (std::size_t before = SIZE_MAX; at != before;) {
    before = at;
    std::ranges::for_each(neighbours_[before], consider);
  }
  return vertices_[at];
}

// The best point of a sum is the sum of the best points. Partial sums keep each question short.
fan fan_of_sum(std::span<const vertex_graph> polytopes, const range& costs,
               const hull_options& options) {
  constexpr std::size_t most_terms = 8;
  if (polytopes.size() > 2 * most_terms) {
    std::vector<vertex_graph> partial(std::min(most_terms, polytopes.size() / 4));
    parallel_for(partial.size(), [&](std::size_t k) {
      const auto edge = [&](std::size_t part) {
        return polytopes.begin() + polytopes.size() * part / partial.size();
      };
      partial[k] = vertex_graph(fan_of_sum({edge(k), edge(k + 1)}, costs, options));
    });
    return fan_of_sum(partial, costs, options);
  }
  const auto best_sums = [&](std::span<const question> questions) {
    std::vector<point> sums(questions.size());
    for (const vertex_graph& term : polytopes) {
      for (std::size_t k = 0; k < sums.size(); ++k)
        sums[k] = translated(sums[k], term.best(questions[k].costs));
    }
    return sums;
  };
  return normal_fan(costs, best_sums, options);
}

}  // namespace dnadice::geometry
