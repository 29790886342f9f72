#pragma once

// The one grammar of numbers as text:
//
//     number  = decimal [ "/" decimal ]
//     decimal = [ "+" | "-" | "−" ] digits with at most one "." [ ("e" | "E") [ sign ] digits ]
//
// Each function reads all of its text, and gives nothing if that is not such a number.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace dnadice {

/// ±`digits` × 10^`exponent`, exactly. The digits neither begin nor end with 0; zero has none.
struct decimal {
  bool negative = false;
  std::string digits = {};
  std::int64_t exponent = 0;
};

/// In lowest terms, with a positive denominator.
struct small_fraction {
  std::int64_t numerator = 0;
  std::int64_t denominator = 1;
};

/// A decimal of any length, with an exponent of at most three digits.
std::optional<decimal> parse_decimal(std::string_view text);

/// The exact value of a number, if it fits: "0.25" and "1/4" are both {1, 4}.
std::optional<small_fraction> parse_fraction(std::string_view text);

/// A number whose value is whole, such as "12", "-3.0" or "1e6".
std::optional<std::int64_t> parse_integer(std::string_view text);

/// A number as a finite double, the nearest one for a decimal.
std::optional<double> parse_double(std::string_view text);

/// A length or a position: a whole number without a sign, which may also be written "1,500,000",
/// "1.5M" or "10kb". "1.000" has two readings, and is refused.
std::optional<std::int64_t> parse_length(std::string_view text);

/// "12345678" for "12,345,678", if `mark` parts the thousands of `text`.
std::optional<std::string> without_thousands_marks(std::string_view text, std::string_view mark);

}  // namespace dnadice
