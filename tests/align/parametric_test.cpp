#include <cmath>
#include <map>
#include <set>

#include "align/reference.hpp"
#include "dnadice/align/parametric/packed_costs.hpp"
#include "dnadice/align/parametric/questions.hpp"
#include "dnadice/align/parametric/summary.hpp"
#include "dnadice/geometry/measure.hpp"
#include "dnadice/semiring/polytope.hpp"
#include "dnadice/support/progress.hpp"
#include "semiring/laws.hpp"
#include "targets.hpp"

using namespace dnadice;
using namespace dnadice::align;
using geometry::dot;
using geometry::point;
using testing::all_modes;
using testing::random_pair;

namespace {

constexpr std::array<count_set, 4> all_count_sets{
    {{false, false}, {false, true}, {true, false}, {true, true}}};
constexpr std::array all_strands{strand::forward, strand::both, strand::reverse};

/// All costs, positive ones, or a closed range within those.
parametric_options options_for(count_set counts, unsigned kind, mode ends = mode::global,
                               strand strands = strand::forward) {
  counts.ends = ends;
  std::vector<std::string> texts;
  if (kind == 2) texts = {"space/3 <= " + counts.names()[0] + " <= 2*space"};
  return {counts, counts.range_of(texts, kind > 0), strands};
}

std::vector<point> counts_of(const std::vector<vertex>& vertices) {
  std::vector<point> points(vertices.size());
  std::ranges::transform(vertices, points.begin(),
                         [](const vertex& each) { return each.cone.vertex; });
  return points;
}

std::vector<point> by_polytope_semiring(letter_pair pair, count_set counts) {
  const auto weight = [&](std::size_t axis) {
    point x{};
    x.at(axis) = 1;
    return polytope::value{counts.counted(x)};
  };
  const std::size_t space = counts.space_axis();
  const grid::affine_gaps<polytope> gaps{
      counts.has_gaps ? polytope::times(weight(space), weight(space + 1)) : weight(space),
      weight(space)};
  const std::array earned{counts.has_matches() ? weight(0) : polytope::one(),
                          weight(counts.mismatch_axis()), weight(space - 1)};
  const coded_pair coded(pair);
  if (counts.has_matches()) return coded.with_free_ends<polytope>(counts.ends, earned, gaps);
  return coded.within_band<polytope>(INT64_MAX, earned, gaps);
}

/// Every alignment of two substrings that the mode allows, and that holds no gap which is free.
std::vector<alignment> alignments_in_mode(std::size_t n, std::size_t m, mode ends) {
  if (ends == mode::global) return testing::all_alignments(n, m);
  const auto may_stop = [&](bool query_edge, bool target_edge, grid::state outermost) {
    if (ends == mode::local) return outermost == grid::match;
    if (ends == mode::semiglobal) return query_edge && outermost != grid::deletion;
    return (query_edge || target_edge) && !(query_edge && outermost == grid::deletion) &&
           !(target_edge && outermost == grid::insertion);
  };
  std::vector<alignment> all(ends != mode::semiglobal || n == 0 ? 1 : 0);
  for (std::size_t cell = 1; cell < (n + 1) * (m + 1); ++cell) {
    const std::size_t height = cell / (m + 1);
    const std::size_t width = cell % (m + 1);
    for (alignment path : testing::all_alignments(height, width)) {
      for (std::size_t i = 0; i + height <= n; ++i) {
        for (std::size_t j = 0; j + width <= m; ++j) {
          path.query_start = i;
          path.target_start = j;
          if (may_stop(i == 0, j == 0, path.runs.front().kind) &&
              may_stop(i + height == n, j + width == m, path.runs.back().kind))
            all.push_back(path);
        }
      }
    }
  }
  return all;
}

/// Every alignment of a small pair, with its counts; the forward strand first.
struct enumeration {
  std::vector<alignment> paths;
  std::vector<point> points;
  std::vector<bool> reverse;

  enumeration(letter_pair pair, const parametric_options& options) {
    for (const bool turned : {false, true}) {
      if (options.strands == (turned ? strand::forward : strand::reverse)) continue;
      const std::string query = turned ? reverse_complement(pair.query) : std::string(pair.query);
      for (const alignment& path :
           alignments_in_mode(query.size(), pair.target.size(), options.counts.ends)) {
        paths.push_back(path);
        points.push_back(options.counts.point_of(path, {query, pair.target}));
        reverse.push_back(turned);
      }
    }
  }

  std::size_t first_with(const point& x) const {
    return std::ranges::find(points, x) - points.begin();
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
  for (unsigned round = 0; round < 48; ++round) {
    const parametric_options options =
        options_for(all_count_sets[round % 4], 0, all_modes[round < 24 ? 0 : round / 4 % 3 + 1]);
    const count_set counts = options.counts;
    const random_pair pair(random, random() % (std::array{22, 22, 9, 6}[counts.dimension() - 2]),
                           1 + round % 3, "ACGTN");
    const std::vector<point> expected = by_polytope_semiring(pair, counts);
    CAPTURE(round);
    for_all_targets([&] {
      std::vector<point> found = counts_of(polytope_of(pair, options));
      REQUIRE(std::ranges::is_sorted(found, {}, [&](point x) { return counts.counted(x); }));
      std::ranges::sort(found);
      REQUIRE((found == expected));
    });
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
  for (unsigned round = 0; round < 48 * pairs.size(); ++round) {
    const letter_pair pair{pairs[round / 48].first, pairs[round / 48].second};
    const parametric_options options =
        options_for(all_count_sets[round % 4], round % 3, all_modes[round / 12 % 4],
                    all_strands[round / 48 % 3]);
    const enumeration all(pair, options);
    CAPTURE(round);
    double shares = 0;
    for (const vertex& each : polytope_of(pair, options)) {
      const point& x = each.cone.vertex;
      REQUIRE((options.costs.contains(each.weights) && all.best_at(each.weights) == std::set{x}));
      for (const geometry::vector& ray : each.cone.rays) REQUIRE(all.best_at(ray).contains(x));
      REQUIRE(each.reverse == all.reverse[all.first_with(x)]);
      shares += each.share;
      if (!has_alignments(options)) continue;
      const std::string query =
          each.reverse ? reverse_complement(pair.query) : std::string(pair.query);
      REQUIRE((options.counts.point_of(alignment_at(each, pair, options.counts),
                                       {query, pair.target}) == x));
    }
    REQUIRE(std::abs(shares - 1) < 1e-12);
  }
}

TEST_CASE("a count that has no digit is read from the cost") {
  std::mt19937 random(14);
  const random_pair pair(random, 120, 3);
  const count_set counts{true, true};
  const summary_oracle oracle(pair, {counts});
  for (unsigned round = 0; round < 40; ++round) {
    geometry::question asked{{random() % 3000, random() % 3000, 503, random() % 5000}};
    const point best = oracle({&asked, 1})[0];
    geometry::pocket& box = asked.within.emplace();
    for (std::size_t k = 0; k < 4; ++k) {
      box.low[k] = std::max<std::int64_t>(best[k] - 20, 0);
      box.high[k] = box.low[k] + 40;
    }
    box.least_cost = box.known_cost = geometry::to_double(dot(asked.costs, best));
    // Three digits of 41 values would need 33 bits.
    REQUIRE((packed_costs(asked, coded_pair(pair), counts).weights().unit == 41 * 41));
    REQUIRE((oracle({&asked, 1})[0] == best));
  }
}

// Without pockets, the oracle sweeps the whole grid and its digits span every count.
TEST_CASE("pockets and landmarks change no vertex") {
  std::mt19937 random(13);
  for (const auto& [length, counts, kind] :
       {std::tuple{300, 1, 0}, {130, 3, 1}, {70, 3, 0}, {400, 0, 0}, {200, 2, 1}}) {
    const random_pair pair(random, length, 3);
    const parametric_options options =
        options_for(all_count_sets[counts], kind, mode::global, all_strands[kind]);
    const geometry::fan plain =
        geometry::normal_fan(options.costs, summary_oracle(pair, options), {.batch = 8});
    for_all_targets([&] {
      const alignment_polytope quick(pair, options);
      REQUIRE(quick.size() == plain.size());
      for (std::size_t k = 0; k < plain.size(); ++k)
        REQUIRE(
            (quick.cones().vertex(k) == plain.vertex(k) && quick.cones()[k].rays == plain[k].rays));
    });
  }
}

TEST_CASE("free ends take scores of every width") {
  std::mt19937 random(14);
  const random_pair pair(random, 40, 3);
  for (const mode ends : std::span(all_modes).subspan(1)) {
    const parametric_options options = options_for({}, 1, ends);
    const std::vector<vertex> vertices = polytope_of(pair, options);
    for (const int bits : {30, 45, 63}) {
      std::vector<geometry::question> scaled;
      for (const vertex& each : vertices) {
        for (geometry::integer& cost : scaled.emplace_back(geometry::question{each.weights}).costs)
          cost *= (geometry::integer{1} << bits) - 12345;
      }
      for_all_targets(
          [&] { REQUIRE((summary_oracle(pair, options)(scaled) == counts_of(vertices))); });
    }
  }
}

TEST_CASE("a stopped polytope ends") {
  std::stop_source stop;
  int lines = 0;
  const job_scope scope({stop.get_token(), [&](auto) {
                           ++lines;
                           stop.request_stop();
                         }});
  std::mt19937 random(15);
  CHECK_THROWS_AS(polytope_of(random_pair(random, 300, 3), {.counts = {}, .one_of_many = true}),
                  stopped);
  CHECK(lines == 1);
}

TEST_CASE("wide scores change no answer") {
  std::mt19937 random(7);
  const random_pair pair(random, 150, 4);
  const summary_oracle oracle(pair, {});
  const std::vector<vertex> banded = polytope_of(pair, options_for({}, 0));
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
        const geometry::normal_cone& cone = banded[k].cone;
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
  for (unsigned round = 0; round < 240; ++round) {
    const random_pair pair(random, 2 + random() % (round % 16 < 4 ? 4 : 3), 2);
    const parametric_options options =
        options_for(all_count_sets[round % 2], 1 + round / 2 % 2, all_modes[round / 4 % 4],
                    all_strands[round / 16 % 3]);
    const enumeration all(pair, options);
    // A small lattice misses some ties among four counts, so there the cones' own rays join it.
    const alignment_polytope whole(pair, options);
    std::vector<geometry::vector> tried =
        lattice_costs(options.costs, options.counts.has_matches() ? 4 : 8);
    if (options.counts.has_matches())
      std::ranges::copy(geometry::critical_costs(whole.cones(), options.costs),
                        std::back_inserter(tried));
    std::set<point> best;
    for (const geometry::vector& costs : tried) best.merge(all.best_at(costs));
    std::map<column_key, std::size_t> uses;
    std::size_t paths = 0;
    std::set<bool> strands;
    for (std::size_t k = 0; k < all.paths.size(); ++k) {
      if (!best.contains(all.points[k])) continue;
      ++paths;
      strands.insert(all.reverse[k]);
      all.paths[k].for_each_column([&](const column& at) { ++uses[key_of(at)]; });
    }
    const stable_columns stable(pair, whole, options);
    CAPTURE(round);
    for (const auto& [key, count] : uses)
      REQUIRE(stable.contains({static_cast<grid::state>(key[0]), key[1], key[2]}) ==
              (count == paths && strands == std::set{stable.reverse()}));
  }
}

TEST_CASE("a given alignment is judged as by brute force") {
  std::mt19937 random(9);
  std::set<optimality::rank> met;
  for (unsigned round = 0; round < 240; ++round) {
    const random_pair pair(random, round % 16 < 4 ? 4 : 3, 1);
    const parametric_options options =
        options_for(all_count_sets[round % 2], 1 + round / 2 % 2, all_modes[round / 4 % 4],
                    all_strands[round / 16 % 2]);
    const enumeration all(pair, options);
    // Ties are likely among the alignments that are best at equal costs.
    geometry::vector equal{};
    std::fill_n(equal.begin(), options.costs.dimension, 1);
    const std::size_t chosen =
        round % 3 == 0 ? all.first_with(*all.best_at(equal).rbegin()) : random() % all.paths.size();
    if (all.reverse[chosen]) continue;
    // The letters outside the alignment face spaces.
    const alignment& inner = all.paths[chosen];
    given_alignment given{pair, {}};
    given.path.append(grid::insertion, inner.query_start);
    given.path.append(grid::deletion, inner.target_start);
    for (const run& each : inner.runs) given.path.append(each.kind, each.length);
    given.path.append(grid::insertion, pair.query.size() - inner.query_end());
    given.path.append(grid::deletion, pair.target.size() - inner.target_end());
    const optimality judged = optimality_of({&given, 1}, options);
    const auto excess = [&](const geometry::vector& costs) {
      return geometry::to_double(dot(costs, all.points[chosen]) -
                                 dot(costs, *all.best_at(costs).begin())) /
             geometry::to_double(geometry::total_magnitude(costs));
    };
    CAPTURE(round);
    REQUIRE(excess(judged.nearest.weights) == judged.excess);
    for (const geometry::vector& costs : lattice_costs(options.costs, 4)) {
      REQUIRE(excess(costs) >= judged.excess);
      REQUIRE((excess(costs) > 0 || judged.best != optimality::never_best));
    }
    const bool is_vertex =
        std::ranges::count(counts_of(polytope_of(pair, options)), all.points[chosen]) == 1;
    REQUIRE(is_vertex == (judged.best == optimality::only_best));
    met.insert(judged.best);
  }
  CHECK(met.size() == 3);
}

TEST_CASE("an alignment is best up to the ends of its intervals, and no further") {
  std::mt19937 random(10);
  std::size_t ends_passed = 0;
  for (unsigned round = 0; round < 24; ++round) {
    const random_pair pair(random, 80, 3);
    const std::array<std::int64_t, 4> given{200, 310, 170, 530};
    const auto scores_at = [](auto values) {
      return scores::of(values[0], values[1], values[1], values[2], values[3]);
    };
    const mode ends = all_modes[round % 4];
    const sensitivity found = sensitivity_of(pair, scores_at(given), options_for({}, 1, ends));
    const auto best_with = [&](std::size_t k, double value) {
      auto moved = given;
      moved[k] = static_cast<std::int64_t>(value);
      const auto counts = std::span(found.counts).subspan(ends == mode::global ? 0 : 1);
      const auto [mismatches, spaces, gaps] = std::array{counts[0], counts[1], counts[2]};
      const std::int64_t matches =
          ends != mode::global
              ? -found.counts[0]
              : (std::ssize(pair.query) + std::ssize(pair.target) - spaces) / 2 - mismatches;
      return moved[0] * matches - moved[1] * mismatches - moved[2] * spaces - moved[3] * gaps ==
             testing::textbook_score(pair, scores_at(moved), ends);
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
    polytopes.emplace_back(alignment_polytope(pair, options).cones());
    sum = polytope::times(sum, counts_of(polytope_of(pair, options)));
  }
  CHECK((counts_of(alignment_polytope(polytopes, options).vertices()) == sum));
}
