#include "dnadice/align/parametric/summary.hpp"

#include <algorithm>
#include <numeric>

#include "dnadice/align/parametric/packed_costs.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::align {
namespace {

/// Orders questions by the sweep that they need, and then by their bands.
std::int64_t work_of(const packed_costs& costs) {
  const std::int64_t kind = (costs.weights().narrow ? 0 : 2) + (costs.weights().gap > 0 ? 1 : 0);
  return (kind << 40) + costs.spaces();
}

}  // namespace

summary_oracle::summary_oracle(letter_pair pair, const parametric_options& options)
    : counts_(options.counts), workers_(options.one_of_many ? 1 : thread_count()) {
  if (options.strands != strand::reverse) strands_.emplace_back(pair);
  if (options.strands != strand::forward)
    strands_.emplace_back(letter_pair{reverse_complement(pair.query), pair.target});
}

geometry::hull_options summary_oracle::options() const {
  geometry::hull_options chosen{
      .batch = summary_lanes(true), .workers = workers_, .most_vertices = most_vertices};
  if (counts_.has_matches()) return chosen;
  chosen.limits = {most_counts(strands_[0], counts_), counts_.space_axis()};
  chosen.work_of = [this](const geometry::question& asked) {
    return work_of({asked, strands_[0], counts_});
  };
  return chosen;
}

std::vector<geometry::point> summary_oracle::operator()(
    std::span<const geometry::question> questions) const {
  std::vector<packed_costs> packed;
  packed.reserve(questions.size());
  for (const geometry::question& asked : questions)
    packed.emplace_back(asked, strands_[0], counts_);
  std::vector<std::size_t> order(packed.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](std::size_t k) { return work_of(packed[k]); });
  std::vector<std::span<const std::size_t>> sweeps;
  for (std::span<const std::size_t> rest = order; !rest.empty();) {
    const std::size_t lanes = summary_lanes(packed[rest[0]].weights().narrow);
    rest = rest.subspan(sweeps.emplace_back(rest.first(std::min(lanes, rest.size()))).size());
  }

  std::vector<geometry::point> answers(packed.size());
  parallel_for(sweeps.size(), [&](std::size_t sweep) {
    std::vector<summary_weights> weights;
    weights.reserve(sweeps[sweep].size());
    std::int64_t spaces = 0;
    for (const std::size_t k : sweeps[sweep]) {
      weights.push_back(packed[k].weights());
      spaces = std::max(spaces, packed[k].spaces());
    }
    std::vector<geometry::integer> best = best_scores({strands_[0], counts_.ends, weights, spaces});
    if (strands_.size() > 1) {
      std::ranges::transform(best, best_scores({strands_[1], counts_.ends, weights, spaces}),
                             best.begin(), std::ranges::max);
    }
    for (std::size_t lane = 0; lane < best.size(); ++lane)
      answers[sweeps[sweep][lane]] = packed[sweeps[sweep][lane]].point_of(best[lane]);
  });
  return answers;
}

}  // namespace dnadice::align
