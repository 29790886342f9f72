#pragma once

#include <algorithm>
#include <concepts>
#include <limits>

namespace dnadice {

/// The score of what cannot happen. Integers have no −∞, so they use half their lowest value.
template <class Number>
constexpr auto minus_infinity() {
  if constexpr (requires { typename Number::lane; }) {
    return minus_infinity<typename Number::lane>();
  } else if constexpr (std::integral<Number>) {
    return static_cast<Number>(std::numeric_limits<Number>::lowest() / 2);
  } else {
    return -std::numeric_limits<Number>::infinity();
  }
}

/// (max, +) in one instruction each. `Number` is a number, or a pack of lanes of one.
///
/// On integers, zero ⊗ a is only near zero(), so the laws hold up to `same`: every score in the
/// lowest three eighths of the range stands for zero. That is so while real scores keep within a
/// quarter of the range, and no product has more than two zeros. A grid ensures it, as zeros enter
/// only at its border and every cell has a real path.
template <class Number>
struct bounded_tropical {
  using value = Number;

  static value zero() { return value(minus_infinity<Number>()); }
  static value one() { return value(0); }
  static value plus(const value& a, const value& b) {
    using std::max;
    return max(a, b);
  }
  static value times(const value& a, const value& b) { return a + b; }

  static bool is_zero(const value& a) { return a <= minus_infinity<Number>() / 2; }
  static bool same(const value& a, const value& b) { return a == b || (is_zero(a) && is_zero(b)); }
};

/// (max, +): the score of the best path. `Number` is a number, or a pack of floating-point lanes.
template <class Number = double>
struct tropical : bounded_tropical<Number> {
  static Number times(const Number& a, const Number& b) {
    if constexpr (std::integral<decltype(minus_infinity<Number>())>) {
      if (std::min(a, b) == minus_infinity<Number>()) return minus_infinity<Number>();
    }
    return a + b;
  }
};

}  // namespace dnadice
