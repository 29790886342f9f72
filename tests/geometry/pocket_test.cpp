#include "dnadice/geometry/pocket.hpp"

#include <algorithm>
#include <random>

#include "catch.hpp"
#include "targets.hpp"

using namespace dnadice;
using namespace dnadice::geometry;

TEST_CASE("a pocket holds every cheap point, and is missing only if none is cheaper") {
  std::mt19937 random(12);
  const auto small = [&] { return static_cast<int>(random() % 19) - 9; };
  const auto point_at = [](int index) {
    return point{index % 6, index / 6 % 6, index / 36 % 6, index / 216};
  };
  int missing = 0;
  for (unsigned round = 0; round < 200; ++round) {
    const point given = point_at(static_cast<int>(random() % 1296));
    const vector costs{small() | 1, small(), small(), small()};
    std::vector<std::pair<vector, integer>> planes;
    std::vector<half_space> known;
    while (known.size() < 8) {
      const vector normal{small() | 1, small(), small(), small()};
      planes.emplace_back(normal, dot(normal, given) - random() % (1 + round % 8 * 3));
      known.emplace_back(normal, planes.back().second);
    }
    std::vector<point> cheap;
    for (int index = 0; index < 1296; ++index) {
      const point x = point_at(index);
      const auto holds = [&](const auto& plane) { return dot(plane.first, x) >= plane.second; };
      if (dot(costs, x) <= dot(costs, given) + 1 && std::ranges::all_of(planes, holds))
        cheap.push_back(x);
    }
    for_all_targets([&] {
      const auto found = pocket_of(costs, dot(costs, given), {{5, 5, 5, 5}, round % 4}, known);
      missing += found ? 0 : 1;
      for (const point& x : cheap) {
        REQUIRE((found ? std::ranges::equal(found->low, x, std::less_equal()) &&
                             std::ranges::equal(x, found->high, std::less_equal()) &&
                             found->least_cost <= to_double(dot(costs, x))
                       : dot(costs, x) >= dot(costs, given)));
      }
    });
  }
  CHECK(missing > 0);
}

TEST_CASE("a pocket is as small as its planes allow") {
  // The triangle with corners (2.5, 8.5), (2.5, 1.5) and (9.5, 1.5).
  const std::array<half_space, 2> known{{{{2, 0}, 5}, {{0, 2}, 3}}};
  const pocket found = pocket_of({1, 1}, 10, {{100, 100}, 1}, known).value();
  CHECK(found.low == point{2, 0});
  CHECK(found.high == point{9, 8});
  CHECK(found.least_cost == Approx(4).margin(1e-4));
  CHECK_FALSE(pocket_of({1, 1}, 4, {{100, 100}, 1}, known).has_value());
}
