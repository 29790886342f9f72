#pragma once

namespace dnadice {

/// (+, ×) over the non-negative reals: the total weight of all paths.
/// `Number` is a floating-point type, or a pack of lanes of one.
template <class Number = double>
struct probability {
  using value = Number;

  static value zero() { return value(0); }
  static value one() { return value(1); }
  static value plus(const value& a, const value& b) { return a + b; }
  static value times(const value& a, const value& b) { return a * b; }

  static value plus_times(const value& sum, const value& a, const value& b)
    requires requires { multiply_add(a, b, sum); }
  {
    return multiply_add(a, b, sum);
  }
};

}  // namespace dnadice
