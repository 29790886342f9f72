#include "dnadice/align/summary_sweep.hpp"

#include "dnadice/kernel/targets.hpp"
#include "dnadice/semiring/tropical.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dnadice/align/summary_sweep.cpp"
#include <hwy/foreach_target.h>

#include "dnadice/kernel/pack-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace dnadice::HWY_NAMESPACE {
namespace {

using align::summary_sweep;
using align::summary_weights;

/// `tropical` on 128 bits, which the standard library does not count as integers.
struct wide_tropical : tropical<geometry::integer> {
  static value zero() { return -(value{1} << 126); }
};

template <class S, std::size_t Width>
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
  const auto gaps = given_gaps;
  result = grid::forward<S, Width>(
      n, m, gaps,
      [query = pair.query().data(), columns = by_column.data()](
          std::size_t i, std::size_t j) -> const value& { return columns[j][query[i]]; },
      band, grid::no_visit);
}

}  // namespace

std::size_t summary_lanes() { return native_lanes<std::int64_t>; }

void sweep_summaries(const summary_sweep& pair,
                     std::span<const summary_weights<std::int64_t>> weights, std::int64_t spaces,
                     std::int64_t* results) {
  using lanes = pack<std::int64_t>;
  using best = tropical<lanes>;
  using grid::unit;
  constexpr std::size_t width = lanes::size >= 8 ? 8 : 4;  // What the registers hold.
  std::array<std::array<std::int64_t, lanes::size>, 4> by_lane{};
  for (std::size_t lane = 0; lane < weights.size(); ++lane) {
    for (std::size_t kind = 0; kind < 3; ++kind) by_lane[kind][lane] = weights[lane].pair[kind];
    by_lane[3][lane] = weights[lane].gap;
  }
  const std::array earned{lanes::load(by_lane[0].data()), lanes::load(by_lane[1].data()),
                          lanes::load(by_lane[2].data())};
  const lanes gap = lanes::load(by_lane[3].data());
  const auto [least, most] = std::ranges::minmax(by_lane[3]);
  lanes result;
  if (least == 0 && most == 0) {
    sweep_band<best, width>(pair, earned, grid::affine_gaps<best, unit>{}, spaces, result);
  } else if (most <= 0) {
    sweep_band<best, width>(pair, earned, grid::affine_gaps<best, lanes, unit, true>{gap, {}},
                            spaces, result);
  } else {
    sweep_band<best, width>(pair, earned, grid::affine_gaps<best, lanes, unit>{gap, {}}, spaces,
                            result);
  }
  result.store(by_lane[0].data());
  std::copy_n(by_lane[0].begin(), weights.size(), results);
}

void sweep_wide_summary(const summary_sweep& pair,
                        const summary_weights<geometry::integer>& weights, std::int64_t spaces,
                        geometry::integer& result) {
  const grid::affine_gaps<wide_tropical, geometry::integer, grid::unit> gaps{weights.gap, {}};
  sweep_band<wide_tropical, 1>(pair, weights.pair, gaps, spaces, result);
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

std::vector<std::int64_t> align::summary_sweep::best(
    std::span<const summary_weights<std::int64_t>> weights, std::int64_t spaces) const {
  std::vector<std::int64_t> results(weights.size());
  HWY_DYNAMIC_DISPATCH(sweep_summaries)(*this, weights, spaces, results.data());
  return results;
}

geometry::integer align::summary_sweep::best(const summary_weights<geometry::integer>& weights,
                                             std::int64_t spaces) const {
  geometry::integer result = 0;
  HWY_STATIC_DISPATCH(sweep_wide_summary)(*this, weights, spaces, result);
  return result;
}

}  // namespace dnadice
#endif
