// Packs of probabilities in which each has an exponent of its own; see row_format.hpp.

#if defined(DNADICE_EXTENDED_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DNADICE_EXTENDED_INL
#undef DNADICE_EXTENDED_INL
#else
#define DNADICE_EXTENDED_INL
#endif

#include "dnadice/kernel/scaling-inl.hpp"
#include "dnadice/kernel/words/row_format.hpp"

HWY_BEFORE_NAMESPACE();
namespace dnadice::HWY_NAMESPACE {

/// Mantissas only grow, by at most ten bits a step, so it is enough to normalise now and then.
template <class Pack>
struct extended {
  struct value {
    Pack mantissa;
    Pack exponent;
  };

  static value zero() { return {Pack(0), Pack(row_format::exponent_of_zero)}; }
  static value one() { return {Pack(1), Pack(0)}; }
  static value times(const value& a, const value& b) {
    return {a.mantissa * b.mantissa, a.exponent + b.exponent};
  }
  static value plus(const value& a, const value& b) {
    const Pack high = max(a.exponent, b.exponent);
    return normalised({in_units(a, high) + in_units(b, high), high});
  }

  /// a / 2^unit, or 0 where the exponents lie too far apart for a double.
  static Pack in_units(const value& a, const Pack& unit = Pack(0)) {
    return a.mantissa * Pack::from_parts([&](std::size_t p) {
             const auto biased = hn::Add(a.exponent.parts[p],
                                         hn::Sub(hn::Set(tag(), low_bits + bias), unit.parts[p]));
             const auto bits = hn::BitCast(words(), hn::Max(biased, hn::Set(tag(), low_bits)));
             return hn::BitCast(tag(), hn::ShiftLeft<52>(bits));
           });
  }

  /// The same weights, with mantissas below 2.
  static value normalised(const value& a) {
    value result = zero();
    Pack::for_parts([&](std::size_t p) {
      const auto own = a.mantissa.parts[p];
      const auto positive = hn::Gt(own, hn::Zero(tag()));
      const auto field = hn::BitCast(tag(), hn::ShiftRight<52>(hn::BitCast(words(), own)));
      const auto shift =
          hn::Sub(hn::Or(field, hn::Set(tag(), low_bits)), hn::Set(tag(), low_bits + bias));
      result.mantissa.parts[p] = hn::IfThenElseZero(
          positive, hn::Or(hn::AndNot(hn::Set(tag(), HUGE_VAL), own), hn::Set(tag(), 1)));
      result.exponent.parts[p] =
          hn::IfThenElse(positive, hn::Add(a.exponent.parts[p], shift), result.exponent.parts[p]);
    });
    return result;
  }

 private:
  using tag = typename Pack::tag;
  using words = hn::RebindToUnsigned<tag>;
  static constexpr double bias = 1023;
  /// Adding this leaves a whole number in the lowest bits.
  static constexpr double low_bits = 0x1p52;
};

template <>
struct scaling<extended> {
  static constexpr bool cheap = false;

  /// A max-plus step finds the exponents, and a step on probabilities then the mantissas. The first
  /// never waits for the second.
  template <std::size_t Size>
  static auto sum_of_products(const auto& sources, const auto& before, const auto& edge) {
    using S = extended<weights<Size>>;
    const weights<Size> high = chain_step<tropical<weights<Size>>>(
        sources, [&](std::size_t i) { return before(i).exponent; },
        [&](std::size_t i) { return edge(i).exponent; });
    return typename S::value{
        chain_step<probability<weights<Size>>>(
            sources, [&](std::size_t i) { return before(i).mantissa; },
            [&](std::size_t i) {
              return S::in_units({edge(i).mantissa, before(i).exponent + edge(i).exponent}, high);
            }),
        high};
  }

  static auto probabilities(const auto& a) { return extended<decltype(a.mantissa)>::in_units(a); }
  static double invert_total(const auto& a, double* inverse) {
    using lanes = decltype(a.mantissa);
    const double high = largest_lane(a.exponent);
    inverse[0] = 1 / sum_of_lanes(extended<lanes>::in_units(a, lanes(high)));
    inverse[1] = -high;
    return 1;
  }
  /// The sum is in units of 2^-exponent of the edge, which keeps it in range.
  template <std::size_t Size>
  static weights<Size> add_use(const weights<Size>& sum, const auto& before, const auto& edge,
                               const auto& after) {
    return multiply_add(
        before.mantissa,
        extended<weights<Size>>::in_units({after.mantissa, before.exponent + edge.exponent},
                                          weights<Size>(0) - after.exponent),
        sum);
  }
};

}  // namespace dnadice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
