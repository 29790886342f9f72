#include "dnadice/align/parametric/summary.hpp"

#include <algorithm>
#include <cmath>

#include "dnadice/align/parametric/packed_costs.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::align {
namespace {

/// A question as a sweep takes it.
struct lane {
  std::size_t question;
  packed_costs costs;
  corridor within;
  std::size_t cells = 0;
  std::size_t misfit = 0;  ///< With the sweep that is being filled.

  int kind() const { return (costs.weights().narrow ? 0 : 2) + (costs.weights().gap > 0 ? 1 : 0); }
};

/// Brings to the front the hardest question and those that go best with it, and returns them. A
/// sweep takes the cells of all its lanes, and the widest scores.
std::span<lane*> take_sweep(std::span<lane*>& rest) {
  const lane& hardest = *std::ranges::max(
      rest, {}, [](const lane* each) { return std::pair(each->kind(), each->cells); });
  for (lane* each : rest) {
    each->misfit = (hardest.kind() - each->kind()) * (SIZE_MAX / 8) + (SIZE_MAX / 16) -
                   each->cells + 3 * hardest.within.cells_beyond(each->within);
  }
  const std::size_t size = std::min(rest.size(), summary_lanes(hardest.costs.weights().narrow));
  std::ranges::nth_element(rest, rest.begin() + static_cast<std::ptrdiff_t>(size) - 1, {},
                           &lane::misfit);
  return std::exchange(rest, rest.subspan(size)).first(size);
}

/// Costs are in one region if their ratios to a space are within the same powers of 2.
std::uint32_t region_of(const geometry::vector& costs, count_set counts) {
  const auto size = [&](std::size_t k) {
    return geometry::to_double(geometry::magnitude(costs[k]));
  };
  std::uint32_t region = 0;
  for (std::size_t k = 0; k < counts.dimension(); ++k)
    region = 8 * region +
             std::ilogb(std::min(1 + size(k) / (2 * size(counts.space_axis()) + 0.01), 255.0));
  return region;
}

}  // namespace

summary_oracle::summary_oracle(letter_pair pair, const parametric_options& options)
    : counts_(options.counts), workers_(options.one_of_many ? 1 : thread_count()) {
  if (options.strands != strand::reverse) strands_.emplace_back(pair);
  if (options.strands != strand::forward)
    strands_.emplace_back(letter_pair{reverse_complement(pair.query), pair.target});
  if (strands_.size() == 1 && !counts_.has_matches() && landmarks::suit(strands_[0]))
    landmarks_ = std::make_shared<landmarks>(strands_[0], counts_);
}

geometry::hull_options summary_oracle::options() const {
  geometry::hull_options chosen{
      .batch = summary_lanes(true), .workers = workers_, .most_vertices = most_vertices};
  if (counts_.has_matches()) return chosen;
  chosen.limits = {most_counts(strands_[0], counts_), counts_.space_axis()};
  chosen.region_of = [counts = counts_](const geometry::vector& costs) {
    return region_of(costs, counts);
  };
  return chosen;
}

std::vector<geometry::point> summary_oracle::operator()(
    std::span<const geometry::question> questions) const {
  std::vector<lane> lanes;
  lanes.reserve(questions.size());
  std::vector<lane*> order;
  order.reserve(questions.size());
  for (const geometry::question& asked : questions) {
    lane& own = *order.emplace_back(
        &lanes.emplace_back(lane{lanes.size(), {asked, strands_[0], counts_}, {}}));
    if (landmarks_) own.within = landmarks_->around(asked);
    own.cells = landmarks_ ? own.within.cells() : own.costs.spaces() * strands_[0].m();
  }
  std::vector<std::span<lane*>> sweeps;
  // The search for a sweep's lanes is quadratic.
  constexpr std::size_t most_searched = 512;
  for (std::size_t first = 0; first < order.size(); first += most_searched) {
    auto rest = std::span(order).subspan(first, std::min(most_searched, order.size() - first));
    while (!rest.empty()) sweeps.push_back(take_sweep(rest));
  }

  std::vector<geometry::point> answers(lanes.size());
  parallel_for(sweeps.size(), [&](std::size_t sweep) {
    std::vector<summary_weights> weights;
    weights.reserve(sweeps[sweep].size());
    std::int64_t spaces = 0;
    corridor within = sweeps[sweep][0]->within;
    for (const lane* each : sweeps[sweep]) {
      weights.push_back(each->costs.weights());
      spaces = std::max(spaces, each->costs.spaces());
      within.unite(each->within);
    }
    std::vector<geometry::integer> best =
        best_scores({strands_[0], counts_.ends, weights, spaces, landmarks_ ? &within : nullptr});
    if (strands_.size() > 1) {
      std::ranges::transform(best, best_scores({strands_[1], counts_.ends, weights, spaces}),
                             best.begin(), std::ranges::max);
    }
    for (std::size_t k = 0; k < best.size(); ++k)
      answers[sweeps[sweep][k]->question] = sweeps[sweep][k]->costs.point_of(best[k]);
  });
  return answers;
}

}  // namespace dnadice::align
