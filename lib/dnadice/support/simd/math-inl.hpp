// The exponential, the logarithm and their sum, for packs of doubles.

#if defined(DNADICE_MATH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DNADICE_MATH_INL
#undef DNADICE_MATH_INL
#else
#define DNADICE_MATH_INL
#endif

#include <limits>
#include <numbers>
#include <span>

#include "dnadice/support/simd/pack-inl.hpp"

// This needs the target's own Highway, which comes above.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace dnadice::HWY_NAMESPACE {

/// e^x for x < 700, to 1e-13 of itself, in half the time of Highway's. It is 0 where x is at most
/// `floor` (which is above −708) or is not a number. By default no product with it is subnormal.
template <std::size_t Size>
pack<double, Size> exp(const pack<double, Size>& x, double floor = -650) {
  using lanes = pack<double, Size>;
  // Chebyshev interpolation of (2^f − 1) / f for |f| ≤ 1/2.
  constexpr double coefficients[] = {1.0201702625085915e-07, 1.32552204902174e-06,
                                     1.5252693506702297e-05, 0.00015403455868891644,
                                     0.0013333558169377775,  0.009618129159385608,
                                     0.055504108664804534,   0.2402265069581303,
                                     0.693147180559945,      1};
  // Adding this leaves the nearest whole number in the lowest bits.
  const lanes rounder(0x1.8p52);
  const lanes rounded = multiply_add(x, lanes(std::numbers::log2e), rounder);
  const lanes fraction = multiply_add(x, lanes(std::numbers::log2e), rounder - rounded);
  lanes power(coefficients[0]);
#pragma GCC unroll 16
  for (const double coefficient : std::span(coefficients).template subspan<1>())
    power = multiply_add(power, fraction, lanes(coefficient));
  const typename lanes::tag tag;
  const hn::RebindToUnsigned<typename lanes::tag> bits;
  return lanes::from_parts([&](std::size_t p) {
    const auto scaled = hn::Add(hn::BitCast(bits, power.parts[p]),
                                hn::ShiftLeft<52>(hn::BitCast(bits, rounded.parts[p])));
    return hn::IfThenElseZero(hn::Gt(x.parts[p], hn::Set(tag, floor)), hn::BitCast(tag, scaled));
  });
}

/// ln x, which is −∞ at 0.
template <std::size_t Size>
pack<double, Size> log(const pack<double, Size>& x) {
  const typename pack<double, Size>::tag tag;
  return x.from_parts([&](std::size_t p) {
    return hn::IfThenElse(hn::Gt(x.parts[p], hn::Zero(tag)), hn::CallLog(tag, x.parts[p]),
                          hn::Set(tag, -std::numeric_limits<double>::infinity()));
  });
}

/// Whether some lane exceeds `bound`.
template <std::size_t Size>
bool any_above(const pack<double, Size>& x, double bound) {
  const typename pack<double, Size>::tag tag;
  bool found = false;
  x.for_parts([&](std::size_t p) {
    found = found || !hn::AllFalse(tag, hn::Gt(x.parts[p], hn::Set(tag, bound)));
  });
  return found;
}

/// ln(e^a + e^b). With it, `log_probability<pack<double, Size>>` is a semiring.
template <std::size_t Size>
pack<double, Size> log_add(const pack<double, Size>& a, const pack<double, Size>& b) {
  constexpr double negligible = -37;
  const pack<double, Size> high = max(a, b);
  const pack<double, Size> ratio =
      a.from_parts([&](std::size_t p) { return hn::Min(a.parts[p], b.parts[p]); }) - high;
  if (!any_above(ratio, negligible)) return high;
  return high + log(pack<double, Size>(1) + exp(ratio, negligible));
}

}  // namespace dnadice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
