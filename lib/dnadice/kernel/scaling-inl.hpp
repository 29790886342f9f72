// What the chain's kernels need of a pack of doubles beyond a semiring: reductions over its lanes,
// and each semiring's way of keeping weights in range.

#if defined(DNADICE_SCALING_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DNADICE_SCALING_INL
#undef DNADICE_SCALING_INL
#else
#define DNADICE_SCALING_INL
#endif

#include <hwy/contrib/math/math-inl.h>

#include <bit>
#include <cstdint>

#include "dnadice/kernel/pack-inl.hpp"
#include "dnadice/semiring/log_probability.hpp"
#include "dnadice/semiring/probability.hpp"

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

// These two are out of line because they are long, and only the rare logarithmic runs call them.
template <class Tag>
HWY_NOINLINE hn::Vec<Tag> exp_part(Tag tag, hn::Vec<Tag> a) {
  return hn::Exp(tag, hn::Max(a, hn::Set(tag, -1000)));
}

template <class Tag>
HWY_NOINLINE hn::Vec<Tag> log_one_plus_exp_part(Tag tag, hn::Vec<Tag> a) {
  return hn::Log1p(tag, hn::Exp(tag, a));
}

template <std::size_t Size>
weights<Size> log_add(const weights<Size>& a, const weights<Size>& b) {
  const typename weights<Size>::tag tag;
  return a.from_parts([&](std::size_t p) {
    const auto high = hn::Max(a.parts[p], b.parts[p]);
    const auto ratio = hn::Sub(hn::Min(a.parts[p], b.parts[p]), high);
    const auto matters = hn::Gt(ratio, hn::Set(tag, negligible_log_ratio));
    if (hn::AllFalse(tag, matters)) return high;
    return hn::Add(high, hn::IfThenElseZero(matters, log_one_plus_exp_part(
                                                         tag, hn::IfThenElseZero(matters, ratio))));
  });
}

/// For weights held as logarithms.
template <template <class> class Semiring>
struct scaling {
  /// The weight that brings `largest` to about one. Adds its inverse to `scale`.
  static double normaliser(double largest, double& scale) {
    if (largest == minus_infinity<double>()) return 0;
    scale += largest;
    return -largest;
  }
  static double inverse(double weight) { return -weight; }

  template <std::size_t Size>
  static weights<Size> probabilities(const weights<Size>& a) {
    return a.from_parts(
        [&](std::size_t p) { return exp_part(typename weights<Size>::tag(), a.parts[p]); });
  }
  template <std::size_t Size>
  static double total(const weights<Size>& a) {
    double scale = 0;
    const weights<Size> factor(normaliser(largest_lane(a), scale));
    return scale + std::log(sum_of_lanes(probabilities(a + factor)));
  }
};

template <>
struct scaling<probability> {
  /// A power of two, which changes no digit.
  static double normaliser(double largest, double& scale) {
    constexpr std::int64_t bias = 1023;
    const std::int64_t exponent = (std::bit_cast<std::int64_t>(largest) >> 52) - bias;
    scale += static_cast<double>(exponent);
    return std::bit_cast<double>((bias - exponent) << 52);
  }
  static double inverse(double weight) { return 1 / weight; }

  template <std::size_t Size>
  static weights<Size> probabilities(const weights<Size>& a) {
    return a;
  }
  template <std::size_t Size>
  static double total(const weights<Size>& a) {
    return sum_of_lanes(a);
  }
};

}  // namespace dnadice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
