#include "dnadice/align/parametric/summary_sweep.hpp"

#include "dnadice/semiring/tropical.hpp"
#include "dnadice/support/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dnadice/align/parametric/summary_sweep.cpp"
#include <hwy/foreach_target.h>

#include "dnadice/support/simd/select-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace dnadice::HWY_NAMESPACE {
namespace {

using align::summary_request;
using align::summary_weights;

using geometry::integer;
using words = pack<std::int64_t>;
using by_lane = std::array<integer, native_lanes<std::int32_t>>;

template <class Lanes = words>
Lanes words_of(const auto& of_lane) {
  std::array<typename Lanes::lane, Lanes::size> numbers{};
  for (std::size_t lane = 0; lane < Lanes::size; ++lane)
    numbers[lane] = static_cast<typename Lanes::lane>(static_cast<std::int64_t>(of_lane(lane)));
  return Lanes::load(numbers.data());
}

template <class Lanes>
integer in_lane(const Lanes& all, std::size_t lane) {
  std::array<typename Lanes::lane, Lanes::size> numbers{};
  all.store(numbers.data());
  return static_cast<std::int64_t>(numbers[lane]);
}

// Three ways to hold a score in each lane, the quickest first. Each sweeps as many columns at once
// as the registers hold.

constexpr bool has_avx512 = words::size >= 8;

/// Narrow, or within ±2^61 in integers or ±2^53 in doubles.
template <class Number>
struct whole_scores : bounded_tropical<pack<Number>> {
  using value = pack<Number>;
  static constexpr std::size_t strip = has_avx512 ? 8 : 4;

  static value from(const by_lane& numbers, const by_lane&) {
    return words_of<value>([&](std::size_t lane) { return numbers[lane]; });
  }
  static integer to_number(const value& scores, std::size_t lane, integer) {
    return in_lane(scores, lane);
  }
};

/// high·unit + low. Only the high words compete, so a tie in them goes either way.
struct split_scores {
  static constexpr std::size_t strip = has_avx512 ? 4 : 2;

  struct value {
    words high;
    words low;
  };

  static value zero() { return {bounded_tropical<words>::zero(), words(0)}; }
  static value one() { return {words(0), words(0)}; }
  static value plus(const value& a, const value& b) {
    return {max(a.high, b.high), where_above(a.high, b.high, a.low, b.low)};
  }
  static value times(const value& a, const value& b) { return {a.high + b.high, a.low + b.low}; }

  /// The low word is above −unit, and at most 0.
  static value from(const by_lane& numbers, const by_lane& units) {
    const auto high = [&](std::size_t lane) {
      return numbers[lane] / units[lane] + (numbers[lane] % units[lane] > 0 ? 1 : 0);
    };
    return {words_of(high),
            words_of([&](std::size_t lane) { return numbers[lane] - high(lane) * units[lane]; })};
  }
  static integer to_number(const value& scores, std::size_t lane, integer unit) {
    return in_lane(scores.high, lane) * unit + in_lane(scores.low, lane);
  }
};

/// Within ±2^123: the unit is 2^62, and the low word carries into the high one.
struct carried_scores : split_scores {
  static constexpr std::int64_t unit = std::int64_t{1} << 62;

  static value plus(const value& a, const value& b) {
    const words raised = where_above(a.low, b.low, a.high + words(1), a.high);
    return {max(a.high, b.high), where_above(raised, b.high, a.low, b.low)};
  }
  static value times(const value& a, const value& b) {
    const auto [high, low] = split_scores::times(a, b);
    const words floor(-unit);
    return {where_above(low, floor, high, high - words(1)),
            where_above(low, floor, low, low - floor)};
  }

  static value from(const by_lane& numbers, by_lane units) {
    units.fill(unit);
    return split_scores::from(numbers, units);
  }
  static integer to_number(const value& scores, std::size_t lane, integer) {
    return split_scores::to_number(scores, lane, unit);
  }
};

template <class S>
HWY_FLATTEN void sweep_band(const summary_request& job,
                            const std::array<typename S::value, 3>& earned, const auto& gaps,
                            typename S::value& result) {
  result = job.pair.within_band<S, S::strip>(job.spaces, earned, gaps, job.within);
}

template <class S>
HWY_FLATTEN void sweep_free_ends(const summary_request& job,
                                 const std::array<typename S::value, 3>& earned,
                                 const grid::affine_gaps<S>& gaps, typename S::value& result) {
  result = job.pair.with_free_ends<S, S::strip / 2>(job.ends, earned, gaps);
}

template <class S>
void sweep_lanes(const summary_request& job, std::span<integer> results) {
  const std::span<const summary_weights> weights = job.weights;
  using grid::unit;
  using value = typename S::value;
  const auto of_each = [&](const auto& part) {
    by_lane numbers{};
    for (std::size_t lane = 0; lane < numbers.size(); ++lane)
      numbers[lane] = part(weights[lane % weights.size()]);
    return numbers;
  };
  const by_lane units = of_each([](const summary_weights& each) { return each.unit; });
  const auto earned_by = [&](std::size_t kind) {
    return S::from(of_each([&](const summary_weights& each) { return each.pair[kind]; }), units);
  };
  const std::array earned{earned_by(0), earned_by(1), earned_by(2)};
  const value gap = S::from(of_each([](const summary_weights& each) { return each.gap; }), units);
  // A gap may reopen from itself only if that is sure to lose.
  const auto penalised = [](const summary_weights& each) {
    return each.gap <= (std::same_as<S, split_scores> ? -each.unit : 0);
  };
  value best;
  if (job.ends != align::mode::global) {
    const value space =
        S::from(of_each([](const summary_weights& each) { return each.space; }), units);
    sweep_free_ends<S>(job, earned, {S::times(gap, space), space}, best);
  } else if (std::ranges::all_of(weights,
                                 [](const summary_weights& each) { return each.gap == 0; })) {
    sweep_band<S>(job, earned, grid::affine_gaps<S, unit>{}, best);
  } else if (std::ranges::all_of(weights, penalised)) {
    sweep_band<S>(job, earned, align::insertions_first<S>{gap}, best);
  } else {
    sweep_band<S>(job, earned, grid::affine_gaps<S, value, unit>{gap, {}}, best);
  }
  for (std::size_t lane = 0; lane < results.size(); ++lane)
    results[lane] = S::to_number(best, lane, units[lane]);
}

}  // namespace

std::size_t count_summary_lanes(bool narrow) {
  return narrow ? native_lanes<std::int32_t> : words::size;
}

void sweep_summaries(const summary_request& job, std::span<integer> results) {
  integer reach = 0;
  bool splits = true;
  for (const summary_weights& each : job.weights) {
    reach = std::max(reach, each.reach);
    splits = splits && each.reach >> 60 < each.unit && each.unit >> 58 == 0;
  }
  if (std::ranges::all_of(job.weights, &summary_weights::narrow))
    return sweep_lanes<whole_scores<std::int32_t>>(job, results);
  // Other instruction sets have no maximum of 64-bit integers.
  if constexpr (!has_avx512) {
    if (reach >> 53 == 0) return sweep_lanes<whole_scores<double>>(job, results);
  }
  if (reach >> 61 == 0) return sweep_lanes<whole_scores<std::int64_t>>(job, results);
  if (splits) return sweep_lanes<split_scores>(job, results);
  if (reach >> 123 != 0) geometry::report_overflow();
  sweep_lanes<carried_scores>(job, results);
}

}  // namespace dnadice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dnadice {

HWY_EXPORT(count_summary_lanes);
HWY_EXPORT(sweep_summaries);

std::size_t align::summary_lanes(bool narrow) {
  return HWY_DYNAMIC_DISPATCH(count_summary_lanes)(narrow);
}

std::vector<geometry::integer> align::best_scores(const summary_request& job) {
  std::vector<geometry::integer> results(job.weights.size());
  HWY_DYNAMIC_DISPATCH(sweep_summaries)(job, results);
  return results;
}

}  // namespace dnadice
#endif
