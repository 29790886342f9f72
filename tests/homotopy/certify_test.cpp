#include <cmath>

#include "catch.hpp"
#include "homotopy/families.hpp"
#include "targets.hpp"

using namespace dnadice::homotopy;

namespace {

/// By the lanes of every instruction set, and by Arb alone.
void for_all_certifiers(const point& q, scalar guess, const auto& check) {
  const compiled_family system(monic_polynomials(q.size()));
  const std::vector<point> guesses{{guess}};
  for_all_targets([&] { check(certify(system, q, guesses)[0]); });
  check(certify_in_arb(system, q, guesses[0]));
}

}  // namespace

TEST_CASE("a box holds the irrational root that its centre only rounds") {
  for (const double square : {2.0, 3.0, 1e-9, 12345678.0}) {
    for_all_certifiers({0, -square}, std::sqrt(square) * (1 + 1e-7), [&](const auto& found) {
      REQUIRE(found);
      CHECK(found->is_real);
      const long double centre = found->box[0].centre.real(), radius = found->box[0].radius;
      const long double root = std::sqrt(static_cast<long double>(square));
      CHECK(std::abs(centre - root) <= radius + root * std::numeric_limits<long double>::epsilon());
      CHECK(radius < 1e-15 * root);
    });
  }
}

TEST_CASE("roots that almost meet are told real or complex, and a double root is refused") {
  const double apart = 0x1p-25;
  for_all_certifiers({-2, 1 - apart * apart}, 1 + 1.01 * apart, [&](const auto& found) {
    REQUIRE(found);
    CHECK(found->is_real);
    CHECK(holds(found->box[0], 1 + apart));
  });
  for_all_certifiers({-2, 1 + apart * apart}, {1, 1.01 * apart}, [&](const auto& found) {
    REQUIRE(found);
    CHECK_FALSE(found->is_real);
    CHECK(holds(found->box[0], {1, apart}));
  });
  for (const double guess : {1.0, 1 + 1e-15, 1 + 1e-8}) {
    for_all_certifiers({-2, 1}, guess, [](const auto& found) { CHECK_FALSE(found); });
  }
}

TEST_CASE("the inertia of a Hessian is proved, or not given") {
  const auto inertia = [](const std::vector<double>& entries) {
    family lines = monic_polynomials(1);
    lines.hessian = [&](circuit& graph, const expressions& x, const expressions&) {
      expressions matrix;
      for (const double entry : entries) matrix.push_back(graph.constant(entry) * x[0]);
      return matrix;
    };
    const compiled_family system(lines);
    return positive_eigenvalues(system, {-3}, certify_in_arb(system, {-3}, {3}).value());
  };
  CHECK(inertia({-2, 1, 1, -2}) == 0U);
  CHECK(inertia({0, 1, 1, 0}) == 1U);
  CHECK(inertia({-1, 1, 1, -1 + 0x1p-50}) == 1U);
  CHECK(inertia({-1, 1, 1, -1 - 0x1p-50}) == 0U);
  CHECK(inertia({0, 0, 1, 0, 2, 0, 1, 0, 0}) == 2U);
  CHECK_FALSE(inertia({-1, 1, 1, -1}).has_value());
}

TEST_CASE("derivatives forwards and backwards are those of calculus") {
  circuit graph;
  const expressions at = graph.inputs(2);
  const expression f = power(at[0], 3, graph.one()) * reciprocal(at[0] - at[1] * at[1]);
  const program code =
      compile(graph, {at}, {jacobian(expressions{f}, at), graph.pull_back({f}, {graph.one()}, at)});
  const scalar x{0.3, 1.1}, y{-2, 0.4}, below = x - y * y;
  for (const point& slopes : evaluate(code, point{x, y})) {
    CHECK(std::abs(slopes[0] - (3.0 * x * x / below - x * x * x / (below * below))) < 1e-14);
    CHECK(std::abs(slopes[1] - 2.0 * y * x * x * x / (below * below)) < 1e-14);
  }
}
