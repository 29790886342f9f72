#include "dnadice/geometry/range.hpp"

#include "catch.hpp"
#include "dnadice/geometry/measure.hpp"
#include "dnadice/support/error.hpp"

using namespace dnadice;
using namespace dnadice::geometry;

namespace {

range positive_with(std::string_view text) {
  range costs = range::positive(3);
  for (const inequality& limit :
       parse_inequalities(text, std::array<std::string, 3>{"x", "y", "z"}))
    costs.limits.push_back(limit);
  return costs;
}

}  // namespace

TEST_CASE("every spelling of an inequality gives one normal") {
  for (const char* text : {"x <= 2.5*y", "x ≤ 5/2 y", "2x<=5y", "25e-1*y >= x", "w_x/5 - .5*y <= 0",
                           "x + z <= y·0.25E1 + z"}) {
    CAPTURE(text);
    CHECK((positive_with(text).limits.back().normal == vector{-2, 5}));
  }
}

TEST_CASE("what is no linear inequality is refused") {
  for (const char* text : {"", "x", "x = y", "x <= y*z", "x <= 1.2.3*y", "x <= 2e*y", "x <= y/0",
                           "x <= 2", "x <= x", "x <= 1e-30*y", "x <= 1e"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(positive_with(text), usage_error);
  }
}

TEST_CASE("a range knows its volume, its edges and its signs") {
  CHECK(volume(positive_with("x <= y <= z")) == Approx(1.0 / 6));
  CHECK(volume(positive_with("x >= 0.5")) == Approx(0.25));
  CHECK(volume(range{3}) == Approx(8));
  CHECK(positive_with("x <= y").contains({1, 1, 1}));
  CHECK_FALSE(positive_with("x < y").contains({1, 1, 1}));
  CHECK_FALSE(positive_with("x <= y, y <= x").has_interior());
  CHECK(positive_with("x <= y").is_positive());
  CHECK_FALSE(range{2, {{unit_vector(0)}}}.is_positive());
}
