#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

namespace dnadice {

/// One of the three semirings whose weights are doubles, chosen at run time. These are the ones
/// that the chain has SIMD kernels for.
struct arithmetic {
  enum name : std::uint8_t { probability, log_probability, tropical };
  name kind;

  double zero() const { return kind == probability ? 0 : -std::numeric_limits<double>::infinity(); }
  double one() const { return kind == probability ? 1 : 0; }
  double times(double a, double b) const { return kind == probability ? a * b : a + b; }
  double divide(double a, double b) const { return kind == probability ? a / b : a - b; }

  /// Tropical weights lie on a grid of 2^-32. Their sums are then exact, so the best path does not
  /// depend on how a chain is cut into words and stretches.
  static double on_grid(double log_weight) { return std::nearbyint(log_weight * 0x1p32) * 0x1p-32; }

  double from_probability(double p) const {
    if (kind == probability) return p;
    return kind == tropical ? on_grid(std::log(p)) : std::log(p);
  }
  double to_probability(double weight) const {
    return kind == probability ? weight : std::exp(weight);
  }
  double to_log(double weight) const { return kind == probability ? std::log(weight) : weight; }
};

}  // namespace dnadice
