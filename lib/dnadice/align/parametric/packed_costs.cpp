#include "dnadice/align/parametric/packed_costs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace dnadice::align {
namespace {

using geometry::integer;
using geometry::magnitude;
using geometry::multiply_add;

integer largest_pair(const summary_weights& weights) {
  return magnitude(std::ranges::max(weights.pair, {}, magnitude));
}

}  // namespace

geometry::point most_counts(const coded_pair& pair, count_set counts) {
  const auto letters = static_cast<std::int64_t>(pair.n() + pair.m());
  const auto shorter = static_cast<std::int64_t>(std::min(pair.n(), pair.m()));
  geometry::point most{};
  std::fill_n(most.begin(), counts.space_axis(), shorter);
  most[counts.space_axis()] = letters;
  if (counts.has_gaps) most[counts.space_axis() + 1] = std::min(letters, 2 * shorter + 1);
  return most;
}

packed_costs::packed_costs(const geometry::question& asked, const coded_pair& pair,
                           count_set counts)
    : costs_(asked.costs),
      counts_(counts),
      letters_(static_cast<std::int64_t>(pair.n() + pair.m())),
      spaces_(asked.within ? asked.within->high[counts.space_axis()] : letters_),
      high_(most_counts(pair, counts)) {
  const std::size_t space = counts.space_axis();
  const std::int64_t shorter = high_[0];
  if (counts.has_matches()) {
    costs_[0] = -costs_[0];
  } else {
    costs_[space] *= -2;
    high_[space] = shorter;
  }
  for (std::size_t k = 0; k < counts.dimension(); ++k) implied_ = costs_[k] != 0 ? k : implied_;
  if (costs_[space] != 0) implied_ = space;

  const geometry::point all = high_;
  if (asked.within) {
    low_ = asked.within->low;
    high_ = asked.within->high;
    low_[space] = std::max<std::int64_t>(letters_ - spaces_ - 1, 0) / 2;
    high_[space] = all[space];
    if (pack_narrow(asked, shorter) || (spare_digit() && pack_narrow(asked, shorter))) return;
    if (measure(shorter) >> 60 == 0) return;
  }
  low_ = {};
  high_ = all;
  congruent_ = none;
  pack();
  weights_.narrow = measure(shorter) < 1 << 29;
}

integer packed_costs::measure(std::int64_t shorter) {
  return weights_.reach =
             multiply_add(largest_pair(weights_) + 2 * magnitude(weights_.gap), shorter + 1,
                          multiply_add(magnitude(weights_.space), letters_, 0));
}

// The cost, modulo that of the implied count, gives a second count if its span is within its
// period.
bool packed_costs::spare_digit() {
  if (geometry::total_magnitude(costs_) > INT64_MAX) return false;
  const auto modulus = static_cast<std::int64_t>(magnitude(costs_[implied_]));
  std::int64_t longest = 0;
  for (std::size_t k = 0; k < counts_.dimension(); ++k) {
    const std::int64_t span = high_[k] - low_[k];
    if (k == implied_ || span <= longest ||
        span >= modulus / std::gcd(modulus, static_cast<std::int64_t>(costs_[k])))
      continue;
    longest = span;
    congruent_ = k;
  }
  return congruent_ != none;
}

void packed_costs::pack() {
  geometry::vector earned{};
  integer unit = 1;
  for (std::size_t k = 0; k < counts_.dimension(); ++k) {
    if (k == implied_ || k == congruent_) continue;
    earned[k] = -unit;
    unit = multiply_add(unit, high_[k] - low_[k] + 1, 0);
  }
  for (std::size_t k = 0; k < counts_.dimension(); ++k)
    earned[k] = multiply_add(-unit, costs_[k], earned[k]);
  const std::size_t space = counts_.space_axis();
  const integer paired = earned[space];
  weights_ = {{paired, paired + earned[0], paired + earned[space - 1]}, 0, earned[space + 1], unit};
  if (counts_.has_matches())
    weights_ = {{earned[0], earned[1], earned[space - 1]}, earned[space], earned[space + 1], unit};
}

// Two gaps finish any alignment, so no cell scores much above the best. Any cell is reached along a
// diagonal, or by gaps that cross the band from side to side, with a pair between each two. In a
// corridor, it is a pair and a gap away from the best alignment, whose beginnings are best too.
bool packed_costs::pack_narrow(const geometry::question& asked, std::int64_t shorter) {
  const std::size_t space = counts_.space_axis();
  pack();
  const double pair = geometry::to_double(largest_pair(weights_));
  const double gap = geometry::to_double(magnitude(weights_.gap));
  const double best =
      geometry::to_double(weights_.unit) *
      (geometry::to_double(asked.costs[space] * letters_) - asked.within->least_cost);
  double lowest = pair * static_cast<double>(shorter);
  if (spaces_ > 1) {
    const std::int64_t crossings = 2 * shorter / (spaces_ - 1) + 2;
    lowest = std::min(lowest, (gap + pair) * static_cast<double>(crossings));
  }
  const double margin = 3 * pair + 6 * gap + 1;
  // What cannot happen scores −2^30, and must lose.
  if (!(best + margin < 0x1p31 && lowest + margin < 0x1p30)) return false;
  weights_.reach = static_cast<std::int64_t>(std::max(best, lowest) + margin);
  weights_.narrow = true;
  return true;
}

geometry::point packed_costs::point_of(integer score) const {
  geometry::point x{};
  integer cost = -score;
  for (std::size_t k = 0; k < counts_.dimension(); ++k) {
    if (k == implied_ || k == congruent_) continue;
    const std::int64_t radix = high_[k] - low_[k] + 1;
    const auto digit = static_cast<std::int64_t>((cost - low_[k]) % radix);
    x[k] = low_[k] + (digit < 0 ? digit + radix : digit);
    cost = (cost - x[k]) / radix;
  }
  if (congruent_ != none) x[congruent_] = low_[congruent_];
  cost -= geometry::dot(costs_, x);
  for (; congruent_ != none && cost % costs_[implied_] != 0; cost -= costs_[congruent_])
    ++x[congruent_];
  x[implied_] = static_cast<std::int64_t>(cost / costs_[implied_]);
  if (!counts_.has_matches()) x[counts_.space_axis()] = letters_ - 2 * x[counts_.space_axis()];
  return counts_.counted(x);
}

}  // namespace dnadice::align
