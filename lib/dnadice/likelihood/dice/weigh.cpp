#include "dnadice/likelihood/dice/weigh.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "dnadice/kernel/targets.hpp"
#include "dnadice/semiring/semiring.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dnadice/likelihood/dice/weigh.cpp"
#include <hwy/foreach_target.h>

#include "dnadice/kernel/scaling-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace dnadice::likelihood::HWY_NAMESPACE {

using die_lanes = dnadice::HWY_NAMESPACE::weights<die_rows::lanes>;
using die_sums = probability<die_lanes>;

/// Loading a count into every lane is quicker than converting it.
inline const std::array<double, occurrences::most + 1>& counts_as_doubles() {
  static const auto table = [] {
    std::array<double, occurrences::most + 1> values{};
    std::iota(values.begin(), values.end(), 0);
    return values;
  }();
  return table;
}

/// `Width` is that of a row if it is known, and otherwise 0.
template <std::size_t Width>
class unit_weigher {
 public:
  unit_weigher(const unit_batch& batch, const die_rows& logarithms)
      : batch_(batch), logarithms_(logarithms), times_(counts_as_doubles().data()) {}

  void score(std::size_t unit, double* scores) const {
    const std::span<const occurrences> counts = counts_of(unit);
    const std::size_t quarter = counts.size() / 4;
    for (std::size_t lane = 0; lane < width(); lane += die_lanes::size) {
      const double* rows = logarithms_[first_symbol_row] + lane;
      const auto add = [&](die_lanes& sum, occurrences each) {
        sum = plus_times<die_sums>(sum, die_lanes(times_[each.count]),
                                   die_lanes::load(rows + each.symbol * width()));
      };
      // Four sums at once hide the latency of each.
      die_lanes a = die_lanes::load(logarithms_[0] + lane), b(0), c(0), d(0);
      for (std::size_t k = 0; k < 4 * quarter; k += 4) {
        add(a, counts[k]);
        add(b, counts[k + 1]);
        add(c, counts[k + 2]);
        add(d, counts[k + 3]);
      }
      for (const occurrences each : counts.subspan(4 * quarter)) add(a, each);
      ((a + b) + (c + d)).store(scores + lane);
    }
  }

  /// Each stage is done for several units before the next, so that their latencies overlap.
  double expect(die_rows& uses) const {
    constexpr std::size_t together = 32;
    die_rows shares(together, width());
    double total = 0;
    for (std::size_t first = 0; first < batch_.ends.size(); first += together) {
      const std::size_t count = std::min(together, batch_.ends.size() - first);
      double scale = 0;
      double product = 1;
      for (std::size_t k = 0; k < count; ++k) score(first + k, shares[k]);
      for (std::size_t k = 0; k < count; ++k) scale += take_out_largest(shares[k]);
      for (std::size_t at = 0; at < count * width(); at += die_lanes::size)
        exponentiate(shares[0] + at);
      for (std::size_t k = 0; k < count; ++k) product *= normalise(shares[k]);
      for (std::size_t k = 0; k < count; ++k) add_uses(first + k, shares[k], uses);
      total += scale + std::log(product);
    }
    return total;
  }

 private:
  std::size_t width() const { return Width > 0 ? Width : logarithms_.width(); }

  std::span<const occurrences> counts_of(std::size_t unit) const {
    return {batch_.counts.data() + (unit > 0 ? batch_.ends[unit - 1] : 0),
            batch_.counts.data() + batch_.ends[unit]};
  }

  double take_out_largest(double* scores) const {
    die_lanes highest = die_lanes::load(scores);
    for (std::size_t lane = die_lanes::size; lane < width(); lane += die_lanes::size)
      highest = max(highest, die_lanes::load(scores + lane));
    const double largest = largest_lane(highest);
    for (std::size_t lane = 0; lane < width(); lane += die_lanes::size)
      (die_lanes::load(scores + lane) - die_lanes(largest)).store(scores + lane);
    return largest;
  }

  /// Shares that would be subnormal, and slow, are 0.
  static void exponentiate(double* scores) {
    namespace hn = hwy::HWY_NAMESPACE;
    const die_lanes::tag tag;
    const die_lanes given = die_lanes::load(scores);
    die_lanes::from_parts([&](std::size_t p) {
      const auto matters = hn::Gt(given.parts[p], hn::Set(tag, -650));
      return hn::IfThenElseZero(matters, hn::Exp(tag, hn::IfThenElseZero(matters, given.parts[p])));
    }).store(scores);
  }

  double normalise(double* shares) const {
    die_lanes sums = die_lanes::load(shares);
    for (std::size_t lane = die_lanes::size; lane < width(); lane += die_lanes::size)
      sums = sums + die_lanes::load(shares + lane);
    const double sum = sum_of_lanes(sums);
    for (std::size_t lane = 0; lane < width(); lane += die_lanes::size)
      (die_lanes::load(shares + lane) * die_lanes(1 / sum)).store(shares + lane);
    return sum;
  }

  void add_uses(std::size_t unit, const double* shares, die_rows& uses) const {
    const double* const times = times_;
    for (std::size_t lane = 0; lane < width(); lane += die_lanes::size) {
      const die_lanes share = die_lanes::load(shares + lane);
      (die_lanes::load(uses[0] + lane) + share).store(uses[0] + lane);
      double* const rows = uses[first_symbol_row] + lane;
      const std::size_t stride = width();
#pragma GCC unroll 4
      for (const occurrences each : counts_of(unit)) {
        double* row = rows + each.symbol * stride;
        plus_times<die_sums>(die_lanes::load(row), die_lanes(times[each.count]), share).store(row);
      }
    }
  }

  const unit_batch& batch_;
  const die_rows& logarithms_;
  const double* times_;
};

HWY_FLATTEN void score_in_lanes(const unit_batch& batch, const die_rows& logarithms,
                                die_rows& scores) {
  const unit_weigher<0> weigher(batch, logarithms);
  for (std::size_t unit = 0; unit < batch.units.size(); ++unit) weigher.score(unit, scores[unit]);
}

HWY_FLATTEN double expect_in_lanes(const unit_batch& batch, const die_rows& logarithms,
                                   die_rows& uses) {
  return logarithms.width() == die_lanes::size
             ? unit_weigher<die_lanes::size>(batch, logarithms).expect(uses)
             : unit_weigher<0>(batch, logarithms).expect(uses);
}

}  // namespace dnadice::likelihood::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dnadice::likelihood {

HWY_EXPORT(score_in_lanes);
HWY_EXPORT(expect_in_lanes);

die_rows score_units(const unit_batch& batch, const die_rows& logarithms) {
  die_rows scores(batch.units.size(), logarithms.width());
  HWY_DYNAMIC_DISPATCH(score_in_lanes)(batch, logarithms, scores);
  return scores;
}

double expect_units(const unit_batch& batch, const die_rows& logarithms, die_rows& uses) {
  return HWY_DYNAMIC_DISPATCH(expect_in_lanes)(batch, logarithms, uses);
}

}  // namespace dnadice::likelihood
#endif
