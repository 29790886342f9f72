#include "dnadice/support/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

namespace dnadice {
namespace {

bool all_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

/// Removes a leading sign, and says whether it was a minus.
bool take_minus(std::string_view& text) {
  for (const std::string_view sign : {"+", "-", "−"}) {
    if (!text.starts_with(sign)) continue;
    text.remove_prefix(sign.size());
    return sign != "+";
  }
  return false;
}

template <class Number>
std::optional<Number> from_text(std::string_view text) {
  Number value{};
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (failure != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// The two sides of a number's "/", of which the second is not 0.
std::optional<std::pair<decimal, decimal>> parse_quotient(std::string_view text) {
  const std::size_t slash = text.find('/');
  const auto above = parse_decimal(text.substr(0, slash));
  const auto below = parse_decimal(slash < text.size() ? text.substr(slash + 1) : "1");
  if (!above || !below || below->digits.empty()) return std::nullopt;
  return std::pair(*above, *below);
}

}  // namespace

std::optional<decimal> parse_decimal(std::string_view text) {
  decimal value{take_minus(text)};
  if (const std::size_t mark = text.find_first_of("eE"); mark < text.size()) {
    std::string_view power = text.substr(mark + 1);
    const int sign = take_minus(power) ? -1 : 1;
    if (power.size() > 3 || !all_digits(power)) return std::nullopt;
    value.exponent = sign * from_text<std::int64_t>(power).value_or(0);
    text = text.substr(0, mark);
  }
  std::string& digits = value.digits = text;
  if (const std::size_t point = digits.find('.'); point < digits.size()) {
    digits.erase(point, 1);
    value.exponent -= static_cast<std::int64_t>(digits.size() - point);
  }
  if (!all_digits(digits)) return std::nullopt;
  digits.erase(0, digits.find_first_not_of('0'));
  for (; digits.ends_with('0'); digits.pop_back()) ++value.exponent;
  return digits.empty() ? decimal{} : value;
}

std::optional<small_fraction> parse_fraction(std::string_view text) {
  const auto sides = parse_quotient(text);
  if (!sides) return std::nullopt;
  const auto& [above, below] = *sides;
  if (above.digits.empty()) return small_fraction{};
  const auto scaled = [](const decimal& side, std::int64_t zeros) {
    return from_text<std::int64_t>(side.digits +
                                   std::string(std::clamp<std::int64_t>(zeros, 0, 20), '0'));
  };
  const auto top = scaled(above, above.exponent - below.exponent);
  const auto bottom = scaled(below, below.exponent - above.exponent);
  if (!top || !bottom) return std::nullopt;
  const std::int64_t common = std::gcd(*top, *bottom);
  return small_fraction{(above.negative == below.negative ? *top : -*top) / common,
                        *bottom / common};
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  if (const auto plain = from_text<std::int64_t>(text)) return plain;
  const auto value = parse_fraction(text);
  if (!value || value->denominator != 1) return std::nullopt;
  return value->numerator;
}

std::optional<double> parse_double(std::string_view text) {
  const auto sides = parse_quotient(text);
  if (!sides) return std::nullopt;
  const auto nearest = [](const decimal& side) {
    return from_text<double>(
               fmt::format("{}0{}e{}", side.negative ? "-" : "", side.digits, side.exponent))
        .value_or(NAN);
  };
  const double value = nearest(sides->first) / nearest(sides->second);
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::optional<std::int64_t> parse_length(std::string_view text) {
  if (all_digits(text)) return from_text<std::int64_t>(text);
  if (!all_digits(text.substr(0, 1)) || text.find('/') < text.size()) return std::nullopt;
  if (std::ranges::count(text, '.') == 1 && without_thousands_marks(text, ".")) return std::nullopt;
  if (text.ends_with('b') || text.ends_with('B')) text.remove_suffix(1);
  std::string power;
  if (const auto unit = std::string_view("kKmMgG").find(text.back()); unit != std::string::npos) {
    power = fmt::format("e{}", unit / 2 * 3 + 3);
    text.remove_suffix(1);
  }
  return parse_integer(without_thousands_marks(text, ",").value_or(std::string(text)) + power);
}

std::optional<std::string> without_thousands_marks(std::string_view text, std::string_view mark) {
  const std::size_t lead = text.find(mark);
  if (lead == 0 || lead > 3 || text.starts_with('0')) return std::nullopt;
  std::string digits(text.substr(0, lead));
  for (text.remove_prefix(lead); text.starts_with(mark) && text.size() >= mark.size() + 3;
       text.remove_prefix(mark.size() + 3)) {
    digits += text.substr(mark.size(), 3);
  }
  return text.empty() && all_digits(digits) ? std::optional(digits) : std::nullopt;
}

}  // namespace dnadice
