#include "dnadice/geometry/hull.hpp"

#include <algorithm>
#include <random>
#include <stdexcept>

#include "catch.hpp"
#include "dnadice/geometry/measure.hpp"
#include "dnadice/geometry/minkowski.hpp"
#include "dnadice/geometry/sensitivity.hpp"

using namespace dnadice;
using namespace dnadice::geometry;

namespace {

/// A polytope whose oracle tries every point.
struct point_cloud {
  std::vector<point> points;

  const point& best(const vector& costs) const {
    return *std::ranges::min_element(points, {}, [&](const point& x) { return dot(costs, x); });
  }
  std::vector<point> operator()(std::span<const question> questions) const {
    std::vector<point> answers(questions.size());
    for (std::size_t k = 0; k < answers.size(); ++k) {
      answers[k] = best(questions[k].costs);
      const auto& within = questions[k].within;
      if (within && !(std::ranges::equal(within->low, answers[k], std::less_equal()) &&
                      std::ranges::equal(answers[k], within->high, std::less_equal())))
        throw std::logic_error("a best point lies outside its pocket");
    }
    return answers;
  }
};

/// A small `side` makes many points coplanar.
point_cloud random_cloud(std::mt19937& random, std::size_t dimension, std::int64_t side) {
  point_cloud cloud{std::vector<point>(1 + random() % 40)};
  for (point& x : cloud.points)
    std::generate_n(x.begin(), dimension,
                    [&] { return static_cast<std::int64_t>(random()) % side; });
  return cloud;
}

// Cones of best points that do not overlap and fill the range leave no room for another vertex.
void check_fan(const point_cloud& cloud, const range& costs, const hull_options& options) {
  const fan cones = normal_fan(costs, cloud, options);
  double filled = 0;
  for (std::size_t k = 0; k < cones.size(); ++k) {
    const normal_cone own = cones[k];
    const vector inside = interior_costs(own, costs.dimension).value();
    REQUIRE(std::ranges::all_of(cloud.points, [&](const point& x) {
      return x == own.vertex || dot(inside, x) > dot(inside, own.vertex);
    }));
    for (const vector& ray : own.rays) REQUIRE((dot(ray, own.vertex) == dot(ray, cloud.best(ray))));
    filled += volume(own, costs.dimension);
  }
  REQUIRE(filled == Approx(volume(costs)).epsilon(1e-9));
}

}  // namespace

TEST_CASE("normal cones hold best costs only, and fill the range") {
  std::mt19937 random(1);
  for (unsigned round = 0; round < 72; ++round) {
    const std::size_t dimension = 2 + round % 3;
    const std::int64_t side = std::array{2, 5, 100'000}[round / 3 % 3];
    const point_cloud cloud = random_cloud(random, dimension, side);
    point corner{};
    std::fill_n(corner.begin(), dimension, side);
    CAPTURE(round);
    check_fan(cloud, round % 2 == 0 ? range{dimension} : range::positive(dimension),
              {.batch = 1 + round % 5,
               .workers = 1 + round / 36,
               .limits = round % 4 < 2 ? std::optional(point_limits{corner, 1}) : std::nullopt,
               .region_of = [](const vector& costs) { return costs[0] > costs[1] ? 1U : 0U; }});
  }
}

TEST_CASE("a facet may have more vertices, and a vertex more facets, than a word has bits") {
  point_cloud pyramid;
  for (std::int64_t x = -50; x < 50; ++x) pyramid.points.push_back({x, x * x, 0});
  // The second apex lies beyond the base, which it cuts off whole.
  for (const std::int64_t height : {7, -7}) {
    pyramid.points.push_back({0, 900, height});
    CHECK(extreme_points(pyramid.points).size() == pyramid.points.size());
    check_fan(pyramid, {3}, {});
  }
}

TEST_CASE("the fan of a sum has the sums of the best points") {
  std::mt19937 random(2);
  std::vector<point_cloud> clouds;
  std::vector<vertex_graph> graphs;
  while (graphs.size() < 20)
    graphs.emplace_back(normal_fan({3}, clouds.emplace_back(random_cloud(random, 3, 4)), {}));
  const fan sum = fan_of_sum(graphs, {3}, {});
  for (std::size_t k = 0; k < sum.size(); ++k) {
    const vector inside = interior_costs(sum[k], 3).value();
    point expected{};
    for (const point_cloud& cloud : clouds) expected = translated(expected, cloud.best(inside));
    REQUIRE(sum.vertex(k) == expected);
  }
}

TEST_CASE("costs move until another point ties, or the range ends") {
  const point_cloud cloud{{{0, 10}, {2, 4}, {9, 0}, {8, 8}}};
  const std::array<vector, 3> directions{{{1, 0}, {-1, 0}, {1, 1}}};
  const std::vector<step_length> steps =
      sensitivity({2, 4}, {1, 1}, directions, range::positive(2), cloud, {});
  CHECK((steps[0].numerator == 2 * steps[0].denominator));
  CHECK((7 * steps[1].numerator == 3 * steps[1].denominator));
  CHECK((steps[2].denominator == 0));
}
