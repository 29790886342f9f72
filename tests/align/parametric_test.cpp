#include <cmath>
#include <map>
#include <set>

#include "align/reference.hpp"
#include "dnadice/align/parametric/questions.hpp"
#include "dnadice/geometry/bound.hpp"
#include "dnadice/geometry/measure.hpp"
#include "dnadice/semiring/polytope.hpp"
#include "semiring/laws.hpp"
#include "targets.hpp"

using namespace dnadice;
using namespace dnadice::align;
using geometry::dot;
using geometry::point;
using testing::random_pair;

namespace {

constexpr std::array<count_set, 4> all_count_sets{
    {{false, false}, {false, true}, {true, false}, {true, true}}};

/// All costs, positive ones, or a closed range within those.
parametric_options options_for(count_set counts, unsigned kind) {
  geometry::range costs = kind == 0 ? geometry::range{counts.dimension()}
                                    : geometry::range::positive(counts.dimension());
  if (kind == 2) {
    const std::string text = "space/3 <= " + counts.names()[0] + " <= 2*space";
    for (const auto& limit : geometry::parse_inequalities(text, counts.names()))
      costs.limits.push_back(limit);
  }
  return {counts, costs};
}

std::vector<point> counts_of(const std::vector<vertex>& vertices) {
  std::vector<point> points(vertices.size());
  std::ranges::transform(vertices, points.begin(),
                         [](const vertex& each) { return each.cone.vertex; });
  return points;
}

std::vector<point> by_polytope_semiring(letter_pair pair, count_set counts) {
  const auto weight = [&](std::initializer_list<std::size_t> axes) {
    point x{};
    for (const std::size_t axis : axes) x.at(axis) = axis < counts.dimension() ? 1 : 0;
    return polytope::value{x};
  };
  const std::size_t space = counts.space_axis();
  const grid::affine_gaps<polytope> gaps{weight({space, space + 1}), weight({space})};
  return grid::forward<polytope>(
      pair.query.size(), pair.target.size(), gaps, [&](std::size_t i, std::size_t j) {
        const auto kind =
            i * j == 0 ? substitution::match
                       : substitution_of(code_of(pair.query[i - 1]), code_of(pair.target[j - 1]));
        return kind == substitution::match
                   ? polytope::one()
                   : weight({kind == substitution::transition ? 0 : space - 1});
      });
}

/// Every alignment of a small pair, with its counts.
struct enumeration {
  std::vector<alignment> paths;
  std::vector<point> points;

  enumeration(letter_pair pair, count_set counts)
      : paths(testing::all_alignments(pair.query.size(), pair.target.size())) {
    for (const alignment& path : paths) points.push_back(counts.point_of(path, pair));
  }

  std::set<point> best_at(const geometry::vector& costs) const {
    const auto cost = [&](const point& x) { return dot(costs, x); };
    const geometry::integer least = cost(std::ranges::min(points, {}, cost));
    std::set<point> best;
    for (const point& x : points) {
      if (cost(x) == least) best.insert(x);
    }
    return best;
  }
};

/// Every vector of costs from 1 to `most` that is in the range.
std::vector<geometry::vector> lattice_costs(const geometry::range& costs, int most) {
  std::vector<geometry::vector> all;
  for (int index = 0; index < std::pow(most, costs.dimension); ++index) {
    geometry::vector each{};
    for (int k = 0, rest = index; k < static_cast<int>(costs.dimension); ++k, rest /= most)
      each[k] = 1 + rest % most;
    if (costs.contains(each)) all.push_back(each);
  }
  return all;
}

using column_key = std::array<std::size_t, 3>;
column_key key_of(const column& at) {
  return {at.kind, at.kind == grid::deletion ? 0 : at.query,
          at.kind == grid::insertion ? 0 : at.target};
}

}  // namespace

TEST_CASE("the polytope semiring obeys the laws") {
  check_semiring_laws<polytope>({{{1, 2}},
                                 {{0, 0}, {4, 2}},
                                 {{0, 1}, {1, 0, 3}, {2, 2}},
                                 {{0, 0, 0, 1}, {0, 1}, {1, 0}, {1, 1, 1}}});
}

TEST_CASE("the hull equals the polytope semiring on every processor") {
  std::mt19937 random(5);
  for (unsigned round = 0; round < 24; ++round) {
    const count_set counts = all_count_sets[round % 4];
    const random_pair pair(random, random() % (counts.dimension() == 4 ? 9 : 22), 1 + round % 3,
                           "ACGTN");
    const std::vector<point> expected = by_polytope_semiring(pair, counts);
    CAPTURE(round);
    for_all_targets(
        [&] { REQUIRE((counts_of(polytope_of(pair, options_for(counts, 0))) == expected)); });
  }
}

// Cones of best points that do not overlap and fill the range leave no room for another vertex.
TEST_CASE("each vertex is best in its cone by brute force, and the cones fill the range") {
  std::vector<std::pair<std::string, std::string>> pairs{
      {"", ""},    {"", "ACG"},      {"A", ""},        {"A", "A"},      {"A", "G"},
      {"A", "CC"}, {"AAAA", "AAAA"}, {"ACGT", "ACGT"}, {"AAAAA", "AA"}, {"NN", "NN"}};
  for (std::mt19937 random(6); pairs.size() < 20;) {
    const random_pair pair(random, 4, 1);
    pairs.emplace_back(pair.query, pair.target);
  }
  for (unsigned round = 0; round < 12 * pairs.size(); ++round) {
    const letter_pair pair{pairs[round / 12].first, pairs[round / 12].second};
    const parametric_options options = options_for(all_count_sets[round % 4], round % 3);
    const enumeration all(pair, options.counts);
    CAPTURE(round);
    double shares = 0;
    for (const vertex& each : polytope_of(pair, options)) {
      const point& x = each.cone.vertex;
      REQUIRE((options.costs.contains(each.weights) && all.best_at(each.weights) == std::set{x}));
      for (const geometry::vector& ray : each.cone.rays) REQUIRE(all.best_at(ray).contains(x));
      REQUIRE((options.counts.point_of(alignment_at(each, pair, options.counts), pair) == x));
      shares += each.share;
    }
    REQUIRE(std::abs(shares - 1) < 1e-12);
  }
}

TEST_CASE("bands and wide scores change no answer") {
  std::mt19937 random(7);
  const random_pair pair(random, 150, 4);
  const summary_oracle oracle(pair, {});
  const auto unbanded = geometry::normal_fan({3}, std::cref(oracle), {.batch = 8});
  const std::vector<vertex> banded = polytope_of(pair, options_for({}, 0));
  REQUIRE(banded.size() == unbanded.size());
  for (std::size_t k = 0; k < banded.size(); ++k) {
    REQUIRE(
        (banded[k].cone.vertex == unbanded[k].vertex && banded[k].cone.rays == unbanded[k].rays));
  }
  // At a ray several vertices tie, and so do the points between them.
  std::vector<geometry::question> plain;
  for (const vertex& each : banded)
    plain.insert(plain.end(), {{each.weights}, {each.cone.rays[0]}});
  for (const int bits : {14, 22, 30, 38, 50, 63}) {
    std::vector<geometry::question> scaled = plain;
    for (geometry::question& each : scaled) {
      for (geometry::integer& cost : each.costs) cost *= (geometry::integer{1} << bits) - 12345;
    }
    for_all_targets([&] {
      const std::vector<point> found = oracle(scaled);
      for (std::size_t k = 0; k < banded.size(); ++k) {
        const geometry::region& cone = banded[k].cone;
        REQUIRE((found[2 * k] == cone.vertex));
        REQUIRE((dot(cone.rays[0], found[2 * k + 1]) == dot(cone.rays[0], cone.vertex)));
      }
      std::vector<point> all = counts_of(banded);
      all.insert(all.end(), found.begin(), found.end());
      REQUIRE((geometry::extreme_points(all) == counts_of(banded)));
    });
  }
}

TEST_CASE("stable columns are those of every alignment that is best somewhere") {
  std::mt19937 random(8);
  for (unsigned round = 0; round < 60; ++round) {
    const random_pair pair(random, 2 + round % 4, 2);
    const parametric_options options = options_for(all_count_sets[round % 2], 1 + round / 2 % 2);
    const enumeration all(pair, options.counts);
    std::set<point> best;
    for (const geometry::vector& costs : lattice_costs(options.costs, 8))
      best.merge(all.best_at(costs));
    std::map<column_key, std::size_t> uses;
    std::size_t paths = 0;
    for (std::size_t k = 0; k < all.paths.size(); ++k) {
      if (!best.contains(all.points[k])) continue;
      ++paths;
      all.paths[k].for_each_column([&](const column& at) { ++uses[key_of(at)]; });
    }
    const stable_columns stable(pair, polytope_of(pair, options), options);
    CAPTURE(round);
    for (const auto& [key, count] : uses)
      REQUIRE(stable.contains({static_cast<grid::state>(key[0]), key[1], key[2]}) ==
              (count == paths));
  }
}

TEST_CASE("a given alignment is judged as by brute force") {
  std::mt19937 random(9);
  std::set<verdict::rank> met;
  for (unsigned round = 0; round < 120; ++round) {
    const random_pair pair(random, 3 + round % 2, 1);
    const parametric_options options = options_for(all_count_sets[round % 2], 1 + round / 2 % 2);
    const enumeration all(pair, options.counts);
    const std::size_t chosen = random() % std::min<std::size_t>(all.paths.size(), 8);
    const given_alignment given{pair, all.paths[chosen]};
    const verdict judged = judge({&given, 1}, options);
    const auto excess = [&](const geometry::vector& costs) {
      return geometry::to_double(dot(costs, all.points[chosen]) -
                                 dot(costs, *all.best_at(costs).begin())) /
             geometry::to_double(geometry::total_magnitude(costs));
    };
    CAPTURE(round);
    REQUIRE(excess(judged.nearest.weights) == judged.excess);
    for (const geometry::vector& costs : lattice_costs(options.costs, 4)) {
      REQUIRE(excess(costs) >= judged.excess);
      REQUIRE((excess(costs) > 0 || judged.best != verdict::never_best));
    }
    const bool is_vertex =
        std::ranges::count(counts_of(polytope_of(pair, options)), all.points[chosen]) == 1;
    REQUIRE(is_vertex == (judged.best == verdict::only_best));
    met.insert(judged.best);
  }
  CHECK(met.size() == 3);
}

TEST_CASE("an alignment is best up to the ends of its intervals, and no further") {
  std::mt19937 random(10);
  std::size_t ends_passed = 0;
  for (unsigned round = 0; round < 12; ++round) {
    const random_pair pair(random, 80, 3);
    const std::array<std::int64_t, 4> given{200, 310, 170, 530};
    const auto scores_at = [](auto values) {
      return scores::of(values[0], values[1], values[1], values[2], values[3]);
    };
    const sensitivity found = sensitivity_of(pair, scores_at(given), options_for({}, 1));
    const auto best_with = [&](std::size_t k, double value) {
      auto moved = given;
      moved[k] = static_cast<std::int64_t>(value);
      const auto [mismatches, spaces, gaps, none] = found.counts;
      const std::int64_t matches =
          (std::ssize(pair.query) + std::ssize(pair.target) - spaces) / 2 - mismatches;
      return moved[0] * matches - moved[1] * mismatches - moved[2] * spaces - moved[3] * gaps ==
             testing::textbook_score(pair, scores_at(moved), mode::global);
    };
    for (std::size_t k = 0; k < 4; ++k) {
      const score_interval& interval = found.intervals[k];
      REQUIRE((best_with(k, std::ceil(interval.lowest)) &&
               best_with(k, std::floor(std::min(interval.highest, 1e6)))));
      if (interval.lowest > 0) REQUIRE(!best_with(k, std::ceil(interval.lowest) - 1));
      if (std::isinf(interval.highest)) continue;
      REQUIRE(!best_with(k, std::floor(interval.highest) + 1));
      ++ends_passed;
    }
  }
  CHECK(ends_passed > 12);
}

TEST_CASE("the common refinement is the fan of the Minkowski sum") {
  std::mt19937 random(11);
  const parametric_options options = options_for({}, 0);
  std::vector<geometry::vertex_graph> polytopes;
  polytope::value sum = polytope::one();
  while (polytopes.size() < 10) {
    const random_pair pair(random, polytopes.size(), 2);
    polytopes.push_back(graph_of(pair, options));
    sum = polytope::times(sum, counts_of(polytope_of(pair, options)));
  }
  CHECK((counts_of(common_refinement(polytopes, options)) == sum));
}

TEST_CASE("a proved bound holds at every lattice point, and is tight") {
  std::mt19937 random(12);
  const auto small = [&] { return static_cast<int>(random() % 19) - 9; };
  for (unsigned round = 0; round < 200; ++round) {
    std::vector<std::pair<geometry::vector, int>> planes;
    std::vector<geometry::half_space> known;
    while (known.size() < 4) {
      planes.push_back({{small() | 1, small(), small()}, 3 * small()});
      known.emplace_back(planes.back().first, planes.back().second);
    }
    const std::int64_t bound = geometry::upper_bound(1, {7, 7, 7}, known);
    for (int index = 0; index < 512; ++index) {
      const point x{index % 8, index / 8 % 8, index / 64};
      if (std::ranges::all_of(
              planes, [&](const auto& plane) { return dot(plane.first, x) >= plane.second; }))
        REQUIRE(x[1] <= bound);
    }
  }
  const std::array<geometry::half_space, 2> wedge{{{{1, -1}, 0}, {{-1, -2}, -12}}};
  CHECK(geometry::upper_bound(1, {100, 100}, wedge) == 4);
}
