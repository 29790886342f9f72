// Complex numbers and complex balls in lanes, over doubles and double-doubles. A lane is a path.

#if defined(DNADICE_HOMOTOPY_NUMBERS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DNADICE_HOMOTOPY_NUMBERS_INL
#undef DNADICE_HOMOTOPY_NUMBERS_INL
#else
#define DNADICE_HOMOTOPY_NUMBERS_INL
#endif

#include <array>
#include <limits>
#include <type_traits>

#include "dnadice/homotopy/program.hpp"
#include "dnadice/support/simd/pack-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace dnadice::homotopy::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using lanes = dnadice::HWY_NAMESPACE::pack<double>;
using lane_mask = hn::Mask<lanes::tag>;
using lane_values = std::array<double, lanes::size>;

inline lanes as_lanes(hn::Vec<lanes::tag> vector) {
  lanes result;
  result.parts[0] = vector;
  return result;
}
inline lane_values values_of(const lanes& a) {
  lane_values values;
  a.store(values.data());
  return values;
}
inline void set_lane(lanes& a, std::size_t lane, double value) {
  auto values = values_of(a);
  values[lane] = value;
  a = lanes::load(values.data());
}

inline lane_mask below(const lanes& a, const lanes& b) { return hn::Lt(a.parts[0], b.parts[0]); }
inline lanes choose(lane_mask where, const lanes& a, const lanes& b) {
  return as_lanes(hn::IfThenElse(where, a.parts[0], b.parts[0]));
}
inline lanes negated(const lanes& a) { return as_lanes(hn::Neg(a.parts[0])); }
inline lanes absolute(const lanes& a) { return as_lanes(hn::Abs(a.parts[0])); }
inline lanes inverse(const lanes& a) { return as_lanes(lanes(1).parts[0] / a.parts[0]); }
inline lanes leading(const lanes& a) { return a; }
inline lanes trailing(const lanes&) { return lanes(0); }
inline void add_product(lanes& total, const lanes& a, const lanes& b) {
  total = multiply_add(a, b, total);
}
inline void subtract_product(lanes& total, const lanes& a, const lanes& b) {
  total = as_lanes(hn::NegMulAdd(a.parts[0], b.parts[0], total.parts[0]));
}

/// A double-double (Dekker 1971): `high + low`, with about 106 significant bits.
struct wide {
  lanes high, low;

  wide() = default;
  explicit wide(const lanes& value) : high(value), low(0) {}
  wide(const lanes& large, const lanes& small) : high(large + small), low(small - (high - large)) {}
};

/// `a·b − rounded`, exactly, where `rounded` is that product in doubles.
inline lanes product_error(const lanes& a, const lanes& b, const lanes& rounded) {
#if HWY_NATIVE_FMA
  return multiply_add(a, b, negated(rounded));
#else
  const lanes splitter(0x1p27 + 1);
  const lanes a1 = a * splitter - (a * splitter - a), a2 = a - a1;
  const lanes b1 = b * splitter - (b * splitter - b), b2 = b - b1;
  return a1 * b1 - rounded + a1 * b2 + a2 * b1 + a2 * b2;
#endif
}

/// Leaves the rounded sum in `a`, and its error in `b` (Knuth).
inline void add_exactly(lanes& a, lanes& b) {
  const lanes rounded = a + b, share = rounded - a;
  b = (a - (rounded - share)) + (b - share);
  a = rounded;
}

inline void add_parts(wide& total, lanes high, const lanes& low) {
  add_exactly(total.high, high);
  total = {total.high, high + (total.low + low)};
}
inline void add_product(wide& total, const wide& a, const wide& b) {
  const lanes high = a.high * b.high;
  const lanes low = multiply_add(a.high, b.low, product_error(a.high, b.high, high));
  add_parts(total, high, multiply_add(a.low, b.high, low));
}
inline wide negated(wide a) {
  a.high = negated(a.high);
  a.low = negated(a.low);
  return a;
}
inline void subtract_product(wide& total, const wide& a, const wide& b) {
  add_product(total, negated(a), b);
}
inline wide operator-(wide a, const wide& b) {
  add_parts(a, negated(b.high), negated(b.low));
  return a;
}
inline wide operator*(const wide& a, const wide& b) {
  wide total(lanes(0));
  add_product(total, a, b);
  return total;
}
inline wide inverse(const wide& a) {
  const lanes guess = inverse(a.high);
  wide miss(lanes(1));
  subtract_product(miss, a, wide(guess));
  return {guess, guess * miss.high};
}
inline lanes leading(const wide& a) { return a.high; }
inline lanes trailing(const wide& a) { return a.low; }
inline wide choose(lane_mask where, wide a, const wide& b) {
  a.high = choose(where, a.high, b.high);
  a.low = choose(where, a.low, b.low);
  return a;
}

template <class Real>
struct alignas(sizeof(lanes)) complex_lanes {
  Real re, im;

  complex_lanes() = default;
  complex_lanes(const Real& real, const Real& imaginary) : re(real), im(imaginary) {}
  explicit complex_lanes(scalar z) : re(lanes(z.real())), im(lanes(z.imag())) {}

  scalar at(std::size_t lane) const {
    return {values_of(leading(re))[lane], values_of(leading(im))[lane]};
  }
  /// What `at` rounds off.
  scalar rest(std::size_t lane) const {
    return {values_of(trailing(re))[lane], values_of(trailing(im))[lane]};
  }
  HWY_NOINLINE void set(std::size_t lane, scalar z) {
    lanes marked(0);
    set_lane(marked, lane, 1);
    *this = choose(below(lanes(0), marked), complex_lanes(z), *this);
  }
};

template <class Real>
inline void add_product(complex_lanes<Real>& total, const complex_lanes<Real>& a,
                        const complex_lanes<Real>& b) {
  add_product(total.re, a.re, b.re);
  add_product(total.im, a.re, b.im);
  subtract_product(total.re, a.im, b.im);
  add_product(total.im, a.im, b.re);
}
template <class Real>
inline void subtract_product(complex_lanes<Real>& total, const complex_lanes<Real>& a,
                             const complex_lanes<Real>& b) {
  subtract_product(total.re, a.re, b.re);
  subtract_product(total.im, a.re, b.im);
  add_product(total.re, a.im, b.im);
  subtract_product(total.im, a.im, b.re);
}
template <class Real>
inline complex_lanes<Real> operator*(const complex_lanes<Real>& a, const complex_lanes<Real>& b) {
  complex_lanes<Real> total(scalar{});
  add_product(total, a, b);
  return total;
}
template <class Real>
inline complex_lanes<Real> operator-(const complex_lanes<Real>& a, const complex_lanes<Real>& b) {
  return {a.re - b.re, a.im - b.im};
}
template <class Real>
inline complex_lanes<Real> scaled(const complex_lanes<Real>& a, const lanes& factor) {
  return {a.re * Real(factor), a.im * Real(factor)};
}
template <class Real>
inline complex_lanes<Real> reciprocal(const complex_lanes<Real>& a) {
  Real norm = a.re * a.re;
  add_product(norm, a.im, a.im);
  const Real factor = inverse(norm);
  return {a.re * factor, negated(a.im * factor)};
}
template <class Real>
inline complex_lanes<Real> choose(lane_mask where, const complex_lanes<Real>& a,
                                  const complex_lanes<Real>& b) {
  return {choose(where, a.re, b.re), choose(where, a.im, b.im)};
}
/// Between |a| and √2·|a|, up to rounding.
template <class Real>
inline lanes magnitude(const complex_lanes<Real>& a) {
  return absolute(leading(a.re)) + absolute(leading(a.im));
}

/// A disc that surely holds a value. Centres are rounded to nearest, and the radius takes up a
/// bound on that error. Overflow and division by zero give a radius that is infinite or NaN,
/// which fails every test.
template <class Real>
struct ball {
  /// Bounds the error of `total ± a·b` relative to the magnitude of `total` plus the product of
  /// those of `a` and `b`, and that of a reciprocal relative to its own. The errors are at most
  /// 4u and 5u in doubles and 24u² and 36u² in double-doubles, where u = 2⁻⁵³.
  static constexpr double rounding = std::is_same_v<Real, wide> ? 0x1p-99 : 0x1p-50;

  complex_lanes<Real> centre;
  lanes radius;

  ball() = default;
  explicit ball(scalar exact) : centre(exact), radius(0) {}
  ball(const complex_lanes<Real>& at, const lanes& within) : centre(at), radius(within) {}
};

/// Covers the roundings and underflows of the few operations that computed a bound.
inline lanes rounded_up(const lanes& bound) {
  return multiply_add(bound, lanes(1 + 0x1p-48), lanes(0x1p-400));
}

template <class Real>
inline void widen_by_product(ball<Real>& total, const ball<Real>& a, const ball<Real>& b) {
  const lanes left = magnitude(a.centre), right = magnitude(b.centre);
  const lanes sizes = multiply_add(left, right, magnitude(total.centre));
  total.radius = rounded_up(total.radius + left * b.radius + a.radius * (right + b.radius) +
                            sizes * lanes(ball<Real>::rounding));
}
template <class Real>
inline void add_product(ball<Real>& total, const ball<Real>& a, const ball<Real>& b) {
  widen_by_product(total, a, b);
  add_product(total.centre, a.centre, b.centre);
}
template <class Real>
inline void subtract_product(ball<Real>& total, const ball<Real>& a, const ball<Real>& b) {
  widen_by_product(total, a, b);
  subtract_product(total.centre, a.centre, b.centre);
}
template <class Real>
inline ball<Real> reciprocal(const ball<Real>& a) {
  // |1/z − 1/c| ≤ r/(m(m − r)) ≤ 2r/m² for any m with 2r ≤ m ≤ |c|.
  const lanes least = magnitude(a.centre) * lanes(0.7), most = inverse(least);
  const lanes radius = most * (lanes(2) * a.radius * most + lanes(2 * ball<Real>::rounding));
  const lane_mask safe =
      hn::And(below(a.radius * lanes(2) + lanes(0x1p-300), least), below(least, lanes(0x1p300)));
  return {reciprocal(a.centre),
          choose(safe, rounded_up(radius), lanes(std::numeric_limits<double>::infinity()))};
}
/// Bounds the modulus of every value in the ball.
template <class Real>
inline lanes upper_bound(const ball<Real>& a) {
  return rounded_up(magnitude(a.centre) + a.radius);
}

template <class Number>
HWY_NOINLINE HWY_FLATTEN void run_lanes(const stage& part, std::vector<Number>& registers) {
  run(part, registers.data());
}

}  // namespace dnadice::homotopy::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
