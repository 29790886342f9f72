#include "dnadice/align/parametric/summary_sweep.hpp"

#include "dnadice/semiring/tropical.hpp"
#include "dnadice/support/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dnadice/align/parametric/summary_sweep.cpp"
#include <hwy/foreach_target.h>

#include "dnadice/align/sweep/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace dnadice::HWY_NAMESPACE {
namespace {

using align::summary_sweep;
using align::summary_weights;

using geometry::integer;
using words = pack<std::int64_t>;
using by_lane = std::array<integer, words::size>;

template <class Lanes = words>
Lanes words_of(const auto& of_lane) {
  std::array<typename Lanes::lane, words::size> numbers{};
  for (std::size_t lane = 0; lane < words::size; ++lane)
    numbers[lane] = static_cast<typename Lanes::lane>(static_cast<std::int64_t>(of_lane(lane)));
  return Lanes::load(numbers.data());
}

template <class Lanes>
integer in_lane(const Lanes& all, std::size_t lane) {
  std::array<typename Lanes::lane, words::size> numbers{};
  all.store(numbers.data());
  return static_cast<std::int64_t>(numbers[lane]);
}

// Three ways to hold a score in each lane, the quickest first. Each sweeps as many columns at once
// as the registers hold.

constexpr bool has_avx512 = words::size >= 8;

/// Within ±2^61 in integers, or ±2^53 in doubles.
template <class Number>
struct whole_scores : tropical<pack<Number, words::size>> {
  using value = pack<Number, words::size>;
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

  static value zero() { return {tropical<words>::zero(), words(0)}; }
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
HWY_FLATTEN void sweep_band(const summary_sweep& pair,
                            const std::array<typename S::value, 3>& earned, const auto& given_gaps,
                            std::int64_t spaces, typename S::value& result) {
  using value = typename S::value;
  constexpr std::size_t codes = summary_sweep::start + 1;
  value table[codes][codes];
  for (unsigned a = 0; a < codes; ++a) {
    for (unsigned b = 0; b < codes; ++b) {
      table[a][b] = std::max(a, b) == summary_sweep::start
                        ? S::one()
                        : earned[static_cast<std::size_t>(align::substitution_of(a, b))];
    }
  }
  std::vector<const value*> by_column(pair.target().size());
  for (std::size_t j = 0; j < by_column.size(); ++j) by_column[j] = table[pair.target()[j]];

  const auto n = static_cast<std::int64_t>(pair.query().size()) - 1;
  const auto m = static_cast<std::int64_t>(pair.target().size()) - 1;
  spaces = std::clamp(spaces, std::abs(n - m), n + m);
  const auto band = [n, down = (spaces + n - m) / 2, up = (spaces + m - n) / 2](std::int64_t j) {
    return grid::rows{static_cast<std::size_t>(std::max<std::int64_t>(j - up, 0)),
                      static_cast<std::size_t>(std::min(j + down, n) + 1)};
  };
  // A copy, which no store can alias, stays in registers.
  const auto gaps = given_gaps;  // NOLINT(performance-unnecessary-copy-initialization)
  result = grid::forward<S, S::strip>(
      n, m, gaps,
      [query = pair.query().data(), columns = by_column.data()](
          std::size_t i, std::size_t j) -> const value& { return columns[j][query[i]]; },
      band, grid::no_visit);
}

template <class S>
void sweep_lanes(const summary_sweep& pair, std::span<const summary_weights> weights,
                 std::int64_t spaces, std::span<integer> results) {
  using grid::unit;
  using value = typename S::value;
  const auto of_each = [&](const auto& part) {
    by_lane numbers{};
    for (std::size_t lane = 0; lane < words::size; ++lane)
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
  if (std::ranges::all_of(weights, [](const summary_weights& each) { return each.gap == 0; })) {
    sweep_band<S>(pair, earned, grid::affine_gaps<S, unit>{}, spaces, best);
  } else if (std::ranges::all_of(weights, penalised)) {
    sweep_band<S>(pair, earned, grid::affine_gaps<S, value, unit, true>{gap, {}}, spaces, best);
  } else {
    sweep_band<S>(pair, earned, grid::affine_gaps<S, value, unit>{gap, {}}, spaces, best);
  }
  for (std::size_t lane = 0; lane < results.size(); ++lane)
    results[lane] = S::to_number(best, lane, units[lane]);
}

}  // namespace

std::size_t summary_lanes() { return words::size; }

void sweep_summaries(const summary_sweep& pair, std::span<const summary_weights> weights,
                     std::int64_t spaces, std::span<integer> results) {
  using geometry::magnitude;
  const std::size_t most_pairs = std::min(pair.query().size(), pair.target().size());
  integer reach = 0;
  bool splits = true;
  for (const summary_weights& each : weights) {
    for (const integer earned : each.pair) {
      const integer own =
          geometry::multiply_add(magnitude(earned) + 2 * magnitude(each.gap), most_pairs, 0);
      reach = std::max(reach, own);
      splits = splits && own >> 60 < each.unit && each.unit >> 58 == 0;
    }
  }
  // Other instruction sets have no maximum of 64-bit integers.
  if constexpr (!has_avx512) {
    if (reach >> 53 == 0) return sweep_lanes<whole_scores<double>>(pair, weights, spaces, results);
  }
  if (reach >> 61 == 0)
    return sweep_lanes<whole_scores<std::int64_t>>(pair, weights, spaces, results);
  if (splits) return sweep_lanes<split_scores>(pair, weights, spaces, results);
  if (reach >> 123 != 0) geometry::report_overflow();
  sweep_lanes<carried_scores>(pair, weights, spaces, results);
}

}  // namespace dnadice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dnadice {

HWY_EXPORT(summary_lanes);
HWY_EXPORT(sweep_summaries);

align::summary_sweep::summary_sweep(letter_pair pair) : query_{start}, target_{start} {
  for (const char letter : pair.query) query_.push_back(code_of(letter));
  for (const char letter : pair.target) target_.push_back(code_of(letter));
}

std::size_t align::summary_sweep::lanes() { return HWY_DYNAMIC_DISPATCH(summary_lanes)(); }

std::vector<geometry::integer> align::summary_sweep::best(std::span<const summary_weights> weights,
                                                          std::int64_t spaces) const {
  std::vector<geometry::integer> results(weights.size());
  HWY_DYNAMIC_DISPATCH(sweep_summaries)(*this, weights, spaces, results);
  return results;
}

}  // namespace dnadice
#endif
