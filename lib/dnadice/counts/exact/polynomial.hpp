#pragma once

#include <memory>

#include "dnadice/counts/exact/rational.hpp"

namespace dnadice::counts {

struct term {
  rational coefficient;
  std::vector<unsigned> exponents;  ///< One for each variable.
};

/// An immutable polynomial over the rationals in a fixed number of variables (FLINT's
/// `fmpq_mpoly`). Copies are cheap. The operands of an operation have the same variables.
class polynomial {
 public:
  static polynomial constant(std::size_t variables, const rational& value);
  static polynomial variable(std::size_t variables, std::size_t index);
  static polynomial from_terms(std::size_t variables, std::span<const term> terms);

  std::size_t variables() const;
  /// The number of terms.
  std::size_t size() const;
  bool is_zero() const { return size() == 0; }
  /// The total degree; −1 for zero.
  int degree() const;
  /// In lexicographic order, the leading term first.
  std::vector<term> terms() const;

  rational operator()(std::span<const rational> point) const;
  /// Puts one polynomial in place of each variable. They may have other variables than this has.
  polynomial substitute(std::span<const polynomial> values) const;
  polynomial derivative(std::size_t variable) const;
  /// The multiple with coprime whole coefficients, the leading one positive.
  polynomial primitive() const;
  /// The distinct irreducible factors that are not constant.
  std::vector<polynomial> factors() const;
  /// Text that `parse_polynomial` reads back.
  std::string to_string(std::span<const std::string> names) const;

  friend polynomial operator+(const polynomial& a, const polynomial& b);
  friend polynomial operator-(const polynomial& a, const polynomial& b);
  friend polynomial operator*(const polynomial& a, const polynomial& b);
  friend polynomial operator*(const rational& scale, const polynomial& a);
  friend bool operator==(const polynomial& a, const polynomial& b);
  friend polynomial pow(const polynomial& base, unsigned exponent);
  friend polynomial gcd(const polynomial& a, const polynomial& b);
  /// a / b, if b divides a.
  friend std::optional<polynomial> divide(const polynomial& a, const polynomial& b);
  friend polynomial resultant(const polynomial& a, const polynomial& b, std::size_t variable);

 private:
  struct data;
  explicit polynomial(std::size_t variables);
  std::shared_ptr<data> data_;
};

/// Reads + - * ^, brackets, signs, division by numbers, and exact fractions and decimals, as in
/// "1/9 + (-5/1000)*x". Throws an `error` that says what is wrong and at which character.
polynomial parse_polynomial(std::string_view text, std::span<const std::string> names);

}  // namespace dnadice::counts
