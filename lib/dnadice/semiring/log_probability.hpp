#pragma once

#include <algorithm>
#include <cmath>

#include "dnadice/semiring/tropical.hpp"

namespace dnadice {

/// A term this far below another, in natural logarithms, is lost in the rounding of their sum.
inline constexpr double negligible_log_ratio = -37;

/// ln(e^a + e^b).
inline double log_add(double a, double b) {
  const double high = std::max(a, b);
  const double ratio = std::min(a, b) - high;
  return ratio > negligible_log_ratio ? high + std::log1p(std::exp(ratio)) : high;
}

/// The probability semiring held as logarithms: slower, but no weight is too small for it.
template <class Number = double>
struct log_probability : tropical<Number> {
  static Number plus(const Number& a, const Number& b) { return log_add(a, b); }
};

}  // namespace dnadice
