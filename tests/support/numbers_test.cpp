#include "dnadice/support/numbers.hpp"

#include "catch.hpp"

namespace dnadice {

TEST_CASE("a whole number is read exactly, however it is written") {
  for (const char* text : {"1500", "+1500", "1500.00", "1.5e3", "15000E-1", "3000/2", "0001500"})
    CHECK(parse_integer(text) == 1500);
  CHECK(parse_integer("−7") == -7);
  CHECK(parse_integer("-0.0") == 0);
  CHECK(parse_integer("9007199254740993.0") == 9007199254740993);
  for (const char* text : {"1.5", "1e19", "9223372036854775808", "1e-999"})
    CHECK_FALSE(parse_integer(text));
}

TEST_CASE("fractions are in lowest terms, and doubles are the nearest") {
  const small_fraction value = parse_fraction("0.5/-1.25").value_or(small_fraction{});
  CHECK(value.numerator == -2);
  CHECK(value.denominator == 5);
  CHECK(parse_double("0.1") == 0.1);
  CHECK(parse_double(".5e-300") == 0.5e-300);
  CHECK(parse_double("−1/4") == -0.25);
  CHECK(parse_double("0") == 0.0);
}

TEST_CASE("other text is no number") {
  for (const char* text : {"", ".", "-", "--1", "1e", "e1", "1.2.3", "1/0", "1/", "1/2/3", " 1",
                           "1,5", "0x10", "nan", "inf", "1e999"}) {
    CHECK_FALSE(parse_double(text));
    CHECK_FALSE(parse_fraction(text));
  }
}

TEST_CASE("lengths take thousands marks and units") {
  for (const char* text : {"1500000", "1,500,000", "1.5M", "1.5Mb", "1,500k", "1.500M", "1.5e+06"})
    CHECK(parse_length(text) == 1'500'000);
  for (const char* text : {"", "k", "-5", "1,5", "1.000", "1.5", "15,00,000", "4/2"})
    CHECK_FALSE(parse_length(text));
}

}  // namespace dnadice
