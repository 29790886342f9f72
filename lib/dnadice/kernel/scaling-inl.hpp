// What the chain's kernels need of a pack of doubles beyond a semiring: reductions over its lanes,
// and each semiring's way of keeping weights in range.

#if defined(DNADICE_SCALING_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DNADICE_SCALING_INL
#undef DNADICE_SCALING_INL
#else
#define DNADICE_SCALING_INL
#endif

#include <bit>
#include <cstdint>

#include "dnadice/kernel/chain.hpp"
#include "dnadice/semiring/log_probability.hpp"
#include "dnadice/semiring/probability.hpp"
#include "dnadice/support/simd/math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace dnadice::HWY_NAMESPACE {

template <std::size_t Size>
using weights = pack<double, Size>;

template <std::size_t Size>
double largest_lane(const weights<Size>& a) {
  auto largest = a.parts[0];
  a.for_parts([&](std::size_t p) {
    if (p > 0) largest = hn::Max(largest, a.parts[p]);
  });
  return hn::GetLane(hn::MaxOfLanes(typename weights<Size>::tag(), largest));
}

template <std::size_t Size>
double sum_of_lanes(const weights<Size>& a) {
  auto sum = a.parts[0];
  a.for_parts([&](std::size_t p) {
    if (p > 0) sum = hn::Add(sum, a.parts[p]);
  });
  return hn::GetLane(hn::SumOfLanes(typename weights<Size>::tag(), sum));
}

/// A bit for each lane that equals `value`.
template <std::size_t Size>
std::uint32_t lanes_equal_to(const weights<Size>& a, double value) {
  const typename weights<Size>::tag tag;
  std::uint32_t lanes = 0;
  a.for_parts([&](std::size_t p) {
    std::uint8_t bits[8];
    hn::StoreMaskBits(tag, hn::Eq(a.parts[p], hn::Set(tag, value)), bits);
    lanes |= std::uint32_t{bits[0]} << (p * a.part_size);
  });
  return lanes;
}

/// The packs `piece(0)`, `piece(1)`, … end to end.
template <std::size_t Count, std::size_t Size>
weights<Count * Size> join(const auto& piece) {
  constexpr std::size_t parts = weights<Size>::part_count;
  return weights<Count * Size>::from_parts(
      [&](std::size_t p) { return piece(p / parts).parts[p % parts]; });
}

/// `exp`, skipped where it would give 0 in every lane. It is out of line because only the rare
/// logarithmic runs call it.
template <std::size_t Size>
HWY_NOINLINE weights<Size> exp_of_some(const weights<Size>& a, double floor) {
  return exp(a, floor);
}

template <std::size_t Size>
weights<Size> exp_above(const weights<Size>& a, double floor) {
  return any_above(a, floor) ? exp_of_some(a, floor) : weights<Size>(0);
}

/// Log probabilities as shift + ln(factor). A long sum then takes one logarithm, and its
/// exponentials do not wait for one another.
template <std::size_t Size>
struct deferred_log {
  using lanes = weights<Size>;
  struct value {
    lanes shift;
    lanes factor = lanes(1);
  };
  static value zero() { return {lanes(minus_infinity<double>())}; }
  static value one() { return {lanes(0)}; }
  static value times(const value& a, const value& b) {
    return {a.shift + b.shift, a.factor * b.factor};
  }
  static value plus(const value& a, const value& b) {
    const lanes high = max(a.shift, b.shift);
    const auto choose = [&](const lanes& if_a, const lanes& if_b) {
      return high.from_parts([&](std::size_t p) {
        return hn::IfThenElse(hn::Eq(a.shift.parts[p], high.parts[p]), if_a.parts[p],
                              if_b.parts[p]);
      });
    };
    const lanes ratio = exp_above(choose(b.shift, a.shift) - high, negligible_log_ratio);
    return {high, multiply_add(choose(b.factor, a.factor), ratio, choose(a.factor, b.factor))};
  }
  static lanes settle(const value& a) {
    return any_above(a.factor, 1) ? a.shift + log(a.factor) : a.shift;
  }
};

/// For semirings whose sum and product are an instruction each.
template <template <class> class Semiring>
struct direct_sums {
  static constexpr bool cheap = true;

  template <std::size_t Size>
  static weights<Size> sum_of_products(const auto& sources, const auto& before, const auto& edge) {
    return chain_step<Semiring<weights<Size>>>(sources, before, edge);
  }
};

struct logarithmic_scaling {
  /// The weight that brings `largest` to about one. Adds its inverse to `scale`.
  static double normaliser(double largest, double& scale) {
    if (largest == minus_infinity<double>()) return 0;
    scale += largest;
    return -largest;
  }
};

template <template <class> class Semiring>
struct scaling : direct_sums<Semiring>, logarithmic_scaling {};

template <>
struct scaling<log_probability> : logarithmic_scaling {
  static constexpr bool cheap = false;

  template <std::size_t Size>
  static weights<Size> sum_of_products(const auto& sources, const auto& before, const auto& edge) {
    using S = deferred_log<Size>;
    return S::settle(chain_step<S>(
        sources, [&](std::size_t i) { return typename S::value{before(i)}; },
        [&](std::size_t i) { return typename S::value{edge(i)}; }));
  }
  template <std::size_t Size>
  static weights<Size> probabilities(const weights<Size>& a) {
    constexpr double underflow = -700;
    return exp_above(a, underflow);
  }
};

template <>
struct scaling<probability> : direct_sums<probability> {
  /// A power of two, which changes no digit.
  static double normaliser(double largest, double& scale) {
    constexpr std::int64_t bias = 1023;
    const std::int64_t exponent = (std::bit_cast<std::int64_t>(largest) >> 52) - bias;
    scale += static_cast<double>(exponent);
    return std::bit_cast<double>((bias - exponent) << 52);
  }

  template <std::size_t Size>
  static weights<Size> probabilities(const weights<Size>& a) {
    return a;
  }
  /// Stores the inverse of the sum of the lanes, and returns that sum.
  template <std::size_t Size>
  static double invert_total(const weights<Size>& a, double* inverse) {
    const double total = sum_of_lanes(a);
    *inverse = 1 / total;
    return total;
  }
  template <std::size_t Size>
  static weights<Size> add_use(const weights<Size>& sum, const weights<Size>& before,
                               const weights<Size>& /*edge*/, const weights<Size>& after) {
    return multiply_add(before, after, sum);
  }
};

}  // namespace dnadice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
