#include "dnadice/align/parametric/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "dnadice/support/error.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::align {

using geometry::integer;

count_set count_set::named(std::span<const std::string> names) {
  for (const count_set counts :
       {count_set{false, false}, {false, true}, {true, false}, {true, true}}) {
    if (std::ranges::equal(counts.names(), names)) return counts;
  }
  throw usage_error(
      "--counts takes mismatch, or transition,transversion; then space; then perhaps "
      "gap. '{}' is none of these",
      fmt::join(names, ","));
}

std::vector<std::string> count_set::names() const {
  std::vector<std::string> all{"mismatch", "space"};
  if (splits_mismatches) all = {"transition", "transversion", "space"};
  if (has_gaps) all.emplace_back("gap");
  return all;
}

geometry::point count_set::point_of(const alignment& path, letter_pair letters) const {
  const column_counts counts = count_columns(path, letters);
  geometry::point x{counts.transitions};
  x[space_axis() - 1] += counts.transversions;
  x[space_axis()] = counts.spaces;
  if (has_gaps) x[space_axis() + 1] = counts.gaps;
  return x;
}

scores count_set::scores_for(const geometry::vector& costs) const {
  if (geometry::total_magnitude(costs) > largest_score) geometry::report_overflow();
  const auto cost = [&](std::size_t axis) { return static_cast<std::int64_t>(costs[axis]); };
  return scores::of(0, cost(0), cost(space_axis() - 1), cost(space_axis()), cost(space_axis() + 1));
}

/// One score holds the cost in its high digits and the counts in its low ones, with pairs counted
/// in place of spaces. So no traceback is needed. One count needs no
/// digit, because the cost gives it.
struct summary_oracle::packing {
  geometry::vector costs;
  std::size_t implied;
  geometry::point radix;
  summary_weights weights;
  std::int64_t spaces;
};

summary_oracle::summary_oracle(letter_pair pair, count_set counts)
    : sweep_(pair),
      counts_(counts),
      letters_(static_cast<std::int64_t>(pair.query.size() + pair.target.size())),
      shorter_(static_cast<std::int64_t>(std::min(pair.query.size(), pair.target.size()))) {}

geometry::hull_options summary_oracle::options() const {
  geometry::hull_options chosen{.batch = summary_sweep::lanes(),
                                .limited_axis = counts_.space_axis()};
  std::fill_n(chosen.box.begin(), counts_.space_axis(), shorter_);
  chosen.box[counts_.space_axis()] = letters_;
  if (counts_.has_gaps) chosen.box[counts_.space_axis() + 1] = std::min(letters_, 2 * shorter_ + 1);
  return chosen;
}

summary_oracle::packing summary_oracle::pack(const geometry::question& asked) const {
  const std::size_t pairs = counts_.space_axis();
  packing packed{asked.costs, 0, {1, 1, 1, 1}, {}, asked.limit};
  packed.costs[pairs] *= -2;
  for (std::size_t k = 0; k < counts_.dimension(); ++k) {
    packed.radix[k] = k > pairs ? 2 * shorter_ + 2 : shorter_ + 1;
    if (packed.costs[k] != 0) packed.implied = k;
  }
  geometry::vector earned{};
  integer unit = 1;
  for (std::size_t k = 0; k < counts_.dimension(); ++k) {
    if (k == packed.implied) continue;
    earned[k] = -unit;
    unit *= packed.radix[k];
  }
  for (std::size_t k = 0; k < counts_.dimension(); ++k)
    earned[k] = geometry::multiply_add(-unit, packed.costs[k], earned[k]);
  packed.weights = {{earned[pairs], earned[pairs] + earned[0], earned[pairs] + earned[pairs - 1]},
                    earned[pairs + 1],
                    unit};
  return packed;
}

geometry::point summary_oracle::unpack(const packing& packed, integer score) const {
  geometry::point x{};
  integer cost = -score;
  for (std::size_t k = 0; k < counts_.dimension(); ++k) {
    if (k == packed.implied) continue;
    x[k] = static_cast<std::int64_t>(cost % packed.radix[k]);
    if (x[k] < 0) x[k] += packed.radix[k];
    cost = (cost - x[k]) / packed.radix[k];
  }
  x[packed.implied] = static_cast<std::int64_t>((cost - geometry::dot(packed.costs, x)) /
                                                packed.costs[packed.implied]);
  x[counts_.space_axis()] = letters_ - 2 * x[counts_.space_axis()];
  return x;
}

std::vector<geometry::point> summary_oracle::operator()(
    std::span<const geometry::question> questions) const {
  std::vector<packing> packed;
  packed.reserve(questions.size());
  for (const geometry::question& asked : questions) packed.push_back(pack(asked));
  // A sweep costs what its widest band does, so questions with like limits go together.
  std::vector<std::size_t> order(packed.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](std::size_t k) { return packed[k].spaces; });
  const std::size_t lanes = summary_sweep::lanes();

  std::vector<geometry::point> answers(packed.size());
  parallel_for((packed.size() + lanes - 1) / lanes, [&](std::size_t sweep) {
    const auto rest = std::span(order).subspan(sweep * lanes);
    std::vector<summary_weights> weights(std::min(lanes, rest.size()));
    for (std::size_t lane = 0; lane < weights.size(); ++lane)
      weights[lane] = packed[rest[lane]].weights;
    const std::vector<integer> best = sweep_.best(weights, packed[rest[0]].spaces);
    for (std::size_t lane = 0; lane < best.size(); ++lane)
      answers[rest[lane]] = unpack(packed[rest[lane]], best[lane]);
  });
  return answers;
}

}  // namespace dnadice::align
