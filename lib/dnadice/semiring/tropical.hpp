#pragma once

#include <algorithm>
#include <concepts>
#include <limits>

namespace dnadice {

/// The score of what cannot happen. Integers have no −∞, so they use half their lowest value,
/// and their users keep real scores within a quarter of the range.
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

/// (max, +): the score of the best path. `Number` is a number, or a pack of lanes of one.
template <class Number = double>
struct tropical {
  using value = Number;

  static value zero() { return value(minus_infinity<Number>()); }
  static value one() { return value(0); }
  static value plus(const value& a, const value& b) {
    using std::max;
    return max(a, b);
  }
  static value times(const value& a, const value& b) { return a + b; }
};

}  // namespace dnadice
