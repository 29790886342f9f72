#pragma once

#include <compare>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace dnadice::counts {

/// An exact fraction in lowest terms: FLINT's `fmpq` as a value. See flint.hpp for the raw type.
class rational {
 public:
  rational(std::int64_t numerator, std::int64_t denominator);
  rational() : rational(0, 1) {}
  rational(std::integral auto whole) : rational(static_cast<std::int64_t>(whole), 1) {}
  rational(const rational& other);
  rational(rational&& other) noexcept;
  rational& operator=(rational other) noexcept;
  ~rational();

  /// Reads "12", "-0.25", "1.5e9" or "3/8".
  static std::optional<rational> parse(std::string_view text);
  /// The very number that a finite double holds.
  static rational from_binary(double value);
  /// The shortest decimal that rounds to a finite double: 0.15 is 3/20.
  static rational from_decimal(double value);

  /// The nearest double.
  double to_double() const;
  /// "3/8", or "12" for a whole number.
  std::string to_string() const;
  int sign() const;
  bool is_zero() const { return sign() == 0; }
  bool is_integer() const;
  rational numerator() const;
  rational denominator() const;
  /// The bits of the larger of numerator and denominator.
  std::size_t bits() const;

  rational& operator+=(const rational& other);
  rational& operator-=(const rational& other);
  rational& operator*=(const rational& other);
  /// Throws `std::domain_error` for zero.
  rational& operator/=(const rational& other);

  friend rational operator+(rational a, const rational& b) { return std::move(a += b); }
  friend rational operator-(rational a, const rational& b) { return std::move(a -= b); }
  friend rational operator*(rational a, const rational& b) { return std::move(a *= b); }
  friend rational operator/(rational a, const rational& b) { return std::move(a /= b); }
  rational operator-() const { return rational() - *this; }
  std::strong_ordering operator<=>(const rational& other) const;
  bool operator==(const rational& other) const;

  void* storage() { return storage_; }
  const void* storage() const { return storage_; }

 private:
  alignas(std::int64_t) std::byte storage_[2 * sizeof(std::int64_t)];
};

using rational_vector = std::vector<rational>;

rational pow(const rational& base, std::int64_t exponent);
rational sum(std::span<const rational> values);
rational dot(std::span<const rational> a, std::span<const rational> b);
/// The positive multiple of `values` whose entries are coprime whole numbers.
rational_vector primitive(rational_vector values);
std::vector<double> to_doubles(std::span<const rational> values);

}  // namespace dnadice::counts
