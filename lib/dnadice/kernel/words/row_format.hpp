#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>

#include "dnadice/kernel/arithmetic.hpp"
#include "dnadice/support/simd/aligned.hpp"

namespace dnadice {

/// How the weights of a vector, or of a matrix's row, lie in memory.
///
/// Weights that come as logarithms are *extended*: each is held as mantissa × 2^exponent, with the
/// exponents after the mantissas. That has the range of a logarithm, and needs none for a sum. A
/// mantissa is 0 or at least 1, and an exponent is a whole number.
struct row_format {
  /// Below that of any weight, and a sum of a hundred is still exact.
  static constexpr double exponent_of_zero = -0x1p45;

  arithmetic math;
  std::size_t stride;

  bool extended() const { return math.kind == arithmetic::log_probability; }
  std::size_t planes() const { return extended() ? 2 : 1; }
  std::size_t width() const { return planes() * stride; }
  std::size_t matrix_size() const { return stride * width(); }

  /// These two convert from and to `math`.
  void put(double* at, double weight) const {
    if (!extended()) return void(*at = weight);
    const double exponent = std::max(exponent_of_zero, std::floor(weight * std::numbers::log2e));
    put_extended(at, std::exp(weight - exponent * std::numbers::ln2), exponent);
  }
  double get(const double* at) const {
    return extended() ? std::log(*at) + at[stride] * std::numbers::ln2 : *at;
  }
  void put_extended(double* at, double factor, double exponent) const {
    int shift = 0;
    *at = factor == 0 ? 0 : 2 * std::frexp(factor, &shift);
    at[stride] = factor == 0 ? exponent_of_zero : exponent + shift - 1;
  }
  void copy(const double* from, double* to) const {
    *to = *from;
    if (extended()) to[stride] = from[stride];
  }

  double zero_factor() const { return extended() ? 0 : math.zero(); }
  bool all_zero(const double* from, std::size_t count) const {
    return std::all_of(from, from + count, [&](double each) { return each == zero_factor(); });
  }
  void clear(double* rows, std::size_t count) const {
    std::fill_n(rows, count * width(), zero_factor());
    for (std::size_t row = 0; row < count && extended(); ++row)
      std::fill_n(rows + row * width() + stride, stride, exponent_of_zero);
  }
  aligned_doubles zero_rows(std::size_t count) const {
    aligned_doubles rows(count * width());
    clear(rows.data(), count);
    return rows;
  }

  /// a ⊗ b ⊗ factor, as a probability. The exponent of `factor` directly follows its mantissa.
  double product(const double* a, const double* b, const double* factor) const {
    const double mantissa = *a * (*b * *factor);
    if (!extended()) return mantissa;
    const double biased = std::max(0.0, a[stride] + b[stride] + factor[1] + 1023);
    return mantissa * std::bit_cast<double>(static_cast<std::int64_t>(biased) << 52);
  }
};

}  // namespace dnadice
