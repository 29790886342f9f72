#include "dnadice/counts/exact/rational.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <stdexcept>

#include "dnadice/counts/exact/flint.hpp"
#include "dnadice/support/numbers.hpp"

namespace dnadice::counts {
namespace {

std::optional<rational> exact_decimal(std::string_view text) {
  const std::optional<decimal> read = parse_decimal(text);
  if (!read) return std::nullopt;
  rational value;
  fmpz_set_str(fmpq_numref(raw(value)), ("0" + read->digits).c_str(), 10);
  return value * pow(rational(10), read->exponent) * (read->negative ? -1 : 1);
}

}  // namespace

rational::rational(std::int64_t numerator, std::int64_t denominator) {
  fmpq_init(raw(*this));
  fmpz_set_si(fmpq_numref(raw(*this)), numerator);
  if (denominator != 1) *this /= rational(denominator);
}

rational::rational(const rational& other) : rational() { fmpq_set(raw(*this), raw(other)); }
rational::rational(rational&& other) noexcept {
  fmpq_init(raw(*this));
  fmpq_swap(raw(*this), raw(other));
}
rational::~rational() { fmpq_clear(raw(*this)); }

rational& rational::operator=(rational other) noexcept {
  fmpq_swap(raw(*this), raw(other));
  return *this;
}

std::optional<rational> rational::parse(std::string_view text) {
  if (const auto whole = parse_integer(text)) return *whole;
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) return exact_decimal(text);
  const std::optional<rational> above = exact_decimal(text.substr(0, slash));
  const std::optional<rational> below = exact_decimal(text.substr(slash + 1));
  if (!above || !below || below->is_zero()) return std::nullopt;
  return *above / *below;
}

rational rational::from_binary(double value) {
  if (!std::isfinite(value)) throw std::domain_error("an exact number must be finite");
  int exponent = 0;
  const double fraction = std::frexp(value, &exponent);
  return static_cast<std::int64_t>(std::ldexp(fraction, 53)) * pow(rational(2), exponent - 53);
}

rational rational::from_decimal(double value) { return parse(fmt::format("{}", value)).value(); }

double rational::to_double() const {
  const fmpz* above = fmpq_numref(raw(*this));
  const fmpz* below = fmpq_denref(raw(*this));
  if (bits() <= 53) return fmpz_get_d(above) / fmpz_get_d(below);
  // FLINT rounds towards zero.
  const double near = fmpq_get_d(raw(*this));
  const double far = std::nextafter(near, sign() * HUGE_VAL);
  if (!std::isfinite(far)) return far;
  const rational middle = (from_binary(near) + from_binary(far)) / 2;
  return (*this - middle).sign() == sign() ? far : near;
}

std::string rational::to_string() const {
  std::string text(2 * (bits() / 3 + 3), '\0');
  fmpq_get_str(text.data(), 10, raw(*this));
  text.resize(std::strlen(text.c_str()));
  return text;
}

int rational::sign() const { return fmpq_sgn(raw(*this)); }
bool rational::is_integer() const { return fmpz_is_one(fmpq_denref(raw(*this))) != 0; }
std::size_t rational::bits() const { return fmpq_height_bits(raw(*this)); }
rational rational::numerator() const { return *this * denominator(); }

rational rational::denominator() const {
  rational result;
  fmpz_set(fmpq_numref(raw(result)), fmpq_denref(raw(*this)));
  return result;
}

rational& rational::operator+=(const rational& other) {
  fmpq_add(raw(*this), raw(*this), raw(other));
  return *this;
}

rational& rational::operator-=(const rational& other) {
  fmpq_sub(raw(*this), raw(*this), raw(other));
  return *this;
}

rational& rational::operator*=(const rational& other) {
  fmpq_mul(raw(*this), raw(*this), raw(other));
  return *this;
}

rational& rational::operator/=(const rational& other) {
  if (other.is_zero()) throw std::domain_error("division by zero");
  fmpq_div(raw(*this), raw(*this), raw(other));
  return *this;
}

std::strong_ordering rational::operator<=>(const rational& other) const {
  return fmpq_cmp(raw(*this), raw(other)) <=> 0;
}

bool rational::operator==(const rational& other) const {
  return fmpq_equal(raw(*this), raw(other)) != 0;
}

rational pow(const rational& base, std::int64_t exponent) {
  if (exponent < 0 && base.is_zero()) throw std::domain_error("division by zero");
  rational result;
  fmpq_pow_si(raw(result), raw(base), exponent);
  return result;
}

rational sum(std::span<const rational> values) {
  rational total;
  for (const rational& value : values) total += value;
  return total;
}

rational dot(std::span<const rational> a, std::span<const rational> b) {
  rational total;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (!fmpq_is_zero(raw(a[i])) && !fmpq_is_zero(raw(b[i])))
      fmpq_addmul(raw(total), raw(a[i]), raw(b[i]));
  }
  return total;
}

rational_vector primitive(rational_vector values) {
  rational content;
  for (const rational& value : values) fmpq_gcd(raw(content), raw(content), raw(value));
  if (content.is_zero()) return values;
  for (rational& value : values) value /= content;
  return values;
}

std::vector<double> to_doubles(std::span<const rational> values) {
  std::vector<double> result(values.size());
  std::ranges::transform(values, result.begin(), &rational::to_double);
  return result;
}

}  // namespace dnadice::counts
