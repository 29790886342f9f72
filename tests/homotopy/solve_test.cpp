#include <algorithm>

#include "catch.hpp"
#include "homotopy/families.hpp"
#include "targets.hpp"

using namespace dnadice::homotopy;

namespace {

solutions solve_from_nothing(const family& equations, const point& q) {
  const compiled_family system(equations);
  return solve(system, solve_generic(system, {}), q, {});
}

}  // namespace

TEST_CASE("each root of an ill-conditioned polynomial gets a box of its own") {
  point roots{{2, 1}, {2, -1}};
  for (int root = 1; root <= 14; ++root) roots.emplace_back(root);
  for_all_targets([&] {
    const solutions found = solve_from_nothing(monic_polynomials(roots.size()), with_roots(roots));
    CHECK(found.complete == evidence::trace_test);
    REQUIRE(found.regular.size() == roots.size());
    for (const scalar root : roots) {
      const auto box = std::ranges::find_if(
          found.regular, [&](const certificate& each) { return holds(each.box[0], root); });
      REQUIRE(box != found.regular.end());
      CHECK(box->is_real == (root.imag() == 0));
      CHECK(holds(box->observed[0], root * root));
    }
  });
}

TEST_CASE("only distinct certified solutions meet a bound") {
  family cubics = monic_polynomials(3);
  cubics.bound = 3;
  CHECK(solve_from_nothing(cubics, with_roots({1, 2, 3})).complete == evidence::bound);

  const solutions found = solve_from_nothing(cubics, with_roots({1, 1, 3}));
  CHECK(found.complete != evidence::bound);
  CHECK(found.regular.size() == 1);
  REQUIRE(found.singular.size() == 1);
  CHECK(found.singular[0].paths == 2);
  CHECK(found.singular[0].is_isolated);
  CHECK(std::abs(found.singular[0].x[0] - 1.0) < 1e-7);
}

TEST_CASE("a line of solutions is told from a point") {
  // At q = 0, x·y = x·(x − 1) = 0 is the line x = 0 and the point (1, 0).
  const auto equations = [](circuit& graph, const expressions& x, const expressions& q) {
    return expressions{x[0] * x[1] - q[0], x[0] * (x[0] - graph.one()) - q[1]};
  };
  const solutions found =
      solve_from_nothing({.unknowns = 2, .parameters = 2, .equations = equations}, {0, 0});
  REQUIRE(found.regular.size() == 1);
  CHECK(holds(found.regular[0].box[0], 1));
  REQUIRE(found.singular.size() == 1);
  CHECK_FALSE(found.singular[0].is_isolated);
  CHECK(std::abs(found.singular[0].x[0]) < 1e-9);
  CHECK(found.lost == 0);
}

TEST_CASE("a solution beyond double-doubles is not taken for a path that diverges") {
  // The second equation is x³ = q₁, after y³ has cancelled with all its 38 digits.
  const auto equations = [](circuit& graph, const expressions& x, const expressions& q) {
    const expression three = graph.constant(3), both = x[0] + x[1];
    return expressions{q[0] * x[1] - x[0],
                       both * both * both - x[1] * x[1] * x[1] - three * x[0] * x[1] * both - q[1]};
  };
  for_all_targets([&] {
    const solutions found =
        solve_from_nothing({.unknowns = 2, .parameters = 2, .equations = equations}, {0x1p-42, 2});
    REQUIRE(found.regular.size() == 3);
    for (const certificate& each : found.regular) {
      CHECK(std::abs(std::pow(each.box[0].centre, 3) - 2.0) < 1e-14);
    }
  });
}

TEST_CASE("the trace test does not pass until it has found what was left out") {
  const compiled_family system(monic_polynomials(9));
  const generic_solutions all = solve_generic(system, {});
  REQUIRE(all.solutions.size() == 9);
  fibre some{all.q};
  for (std::size_t i = 0; i < 8; ++i) {
    some.solutions.insert(all.solutions.points()[i]);
    some.partners.push_back(no_partner);
  }
  random_source random(7);
  CHECK(trace_test(system, some, random, {}));
  CHECK(some.solutions.near(all.solutions.points()[8], 1e-9).size() == 1);
}

TEST_CASE("a search past the limit is refused") {
  CHECK_THROWS_AS(solve_generic(compiled_family(monic_polynomials(30)), {.most_points = 10}),
                  too_large);
}
