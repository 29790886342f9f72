#include "dnadice/align/aligner.hpp"

#include "align/reference.hpp"
#include "align/seqan3_aligner.hpp"
#include "catch.hpp"
#include "dnadice/align/optimal/pair_solver.hpp"
#include "dnadice/align/optimal/similar_pair.hpp"
#include "dnadice/align/ties.hpp"
#include "targets.hpp"

using namespace dnadice;
using namespace dnadice::align;
using testing::all_modes;
using testing::random_pair;

namespace {

/// Small scores, so that ties and free gaps are common, times `scale`.
scores random_scores(std::mt19937& random, std::int64_t scale = 1) {
  const auto up_to = [&](unsigned most) {
    return scale * static_cast<std::int64_t>(random() % (most + 1));
  };
  const std::int64_t match = up_to(4);
  const std::int64_t mismatch = up_to(5);
  const std::int64_t space = up_to(3);
  scores weights = scores::of(match, mismatch, mismatch, space, up_to(6));
  if (random() % 2 == 0) return weights;
  for (std::size_t k = 0; k < 16; ++k) weights.pair[k / 4][k % 4] -= up_to(2);
  weights.complete_from_bases();
  return weights;
}

/// With scores of their own for ambiguous letters, some of them rewards.
scores random_iupac_scores(std::mt19937& random, std::int64_t scale = 1) {
  scores weights = random_scores(random, scale);
  for (std::size_t a = 0; a < scored_letters.size(); ++a) {
    for (std::size_t b = a < 4 ? 4 : 0; b < scored_letters.size(); ++b)
      weights.pair[a][b] = scale * (static_cast<std::int64_t>(random() % 7) - 4);
  }
  return weights;
}

/// By tiles alone, whatever the pair's shape.
alignment on_tiles(letter_pair pair, const scoring& rules) {
  const grid_rules prepared(rules);
  path_tracer walker;
  solve_pair(pair, prepared, walker);
  return walker.finish(prepared);
}

/// Whether the alignment is one that the mode allows, earns its score, and is as good as any.
bool is_best(const alignment& path, letter_pair pair, const scoring& rules) {
  const bool whole_query = path.query_start == 0 && path.query_end() == pair.query.size();
  const bool whole_target = path.target_start == 0 && path.target_end() == pair.target.size();
  const bool overlaps =
      (path.query_start == 0 || path.target_start == 0) &&
      (path.query_end() == pair.query.size() || path.target_end() == pair.target.size());
  return (rules.ends == mode::overlap ? overlaps || path.runs.empty()
                                      : whole_query || rules.ends == mode::local) &&
         (whole_target || rules.ends != mode::global) &&
         path.score == score_of(path, pair, rules.weights) &&
         path.score == testing::textbook_score(pair, rules.weights, rules.ends);
}

std::size_t count_by_brute_force(letter_pair pair, const scoring& rules) {
  const std::int64_t best = testing::textbook_score(pair, rules.weights, rules.ends);
  const std::size_t n = pair.query.size();
  const std::size_t m = pair.target.size();
  const auto allowed = [&](const alignment& path) {
    if (rules.ends == mode::global)
      return path.query_end() - path.query_start == n && path.target_end() - path.target_start == m;
    if (path.runs.empty()) return false;
    const auto ends = {path.runs.front().kind, path.runs.back().kind};
    if (rules.ends == mode::local) return best > 0 && std::ranges::count(ends, grid::match) == 2;
    if (rules.ends == mode::overlap) {
      const auto is_inner = [](grid::state kind, bool query_ends, bool target_ends) {
        return (query_ends || target_ends) && !(query_ends && kind == grid::deletion) &&
               !(target_ends && kind == grid::insertion);
      };
      return best > 0 &&
             is_inner(path.runs.front().kind, path.query_start == 0, path.target_start == 0) &&
             is_inner(path.runs.back().kind, path.query_end() == n, path.target_end() == m);
    }
    return path.query_end() - path.query_start == n &&
           std::ranges::count(ends, grid::deletion) == 0;
  };
  std::size_t count = 0;
  for (std::size_t sizes = 0; sizes < (n + 1) * (m + 1); ++sizes) {
    const std::size_t height = sizes % (n + 1);
    const std::size_t width = sizes / (n + 1);
    for (alignment& path : testing::all_alignments(height, width)) {
      for (path.query_start = 0; path.query_start + height <= n; ++path.query_start) {
        for (path.target_start = 0; path.target_start + width <= m; ++path.target_start)
          count += allowed(path) && score_of(path, pair, rules.weights) == best ? 1 : 0;
      }
    }
  }
  return count;
}

}  // namespace

TEST_CASE("best scores equal SeqAn3's") {
  std::mt19937 random(1);
  for (unsigned round = 0; round < 200; ++round) {
    const random_pair pair(random, 1 + random() % 120, 1 + round % 12);
    const scoring rules{random_scores(random), all_modes[round % 2]};
    CAPTURE(round);
    REQUIRE(best_alignment(pair, rules).score ==
            testing::seqan3_score(pair.query, pair.target, rules.weights, round % 2 == 1));
  }
}

TEST_CASE("alignments are best, and the same alone, in lanes and on every processor") {
  std::mt19937 random(2);
  for (unsigned round = 0; round < 48; ++round) {
    const std::int64_t scale = std::array<std::int64_t, 3>{1, 1000, 1LL << 33}[round % 3];
    scoring rules{
        round % 5 == 0 ? random_iupac_scores(random, scale) : random_scores(random, scale),
        all_modes[round % 4]};
    if (rules.ends == mode::global && round >= 24)
      (round % 8 == 0 ? rules.weights.gap : rules.weights.space) -= rules.weights.best_pair() + 3;
    std::vector<random_pair> owned;
    while (owned.size() < 40)
      owned.emplace_back(random, random() % (owned.size() < 8 ? 3 : 90), 1 + random() % 9,
                         round % 5 < 2 ? "AAACCGTNRYB" : "ACGT");
    const std::vector<letter_pair> pairs(owned.begin(), owned.end());
    const std::vector<alignment> found = best_alignments(pairs, rules);
    CAPTURE(round);
    for (std::size_t k = 0; k < pairs.size(); ++k) REQUIRE(is_best(found[k], pairs[k], rules));
    for_all_targets([&] {
      REQUIRE((best_alignments(pairs, rules) == found));
      const std::vector<std::int64_t> alone = best_scores(pairs, rules);
      for (std::size_t k = 0; k < pairs.size(); ++k) {
        REQUIRE((best_alignment(pairs[k], rules) == found[k]));
        REQUIRE(alone[k] == found[k].score);
      }
    });
  }
}

TEST_CASE("one query against many targets gives what each pair gives alone") {
  std::mt19937 random(5);
  for (unsigned round = 0; round < 24; ++round) {
    const std::int64_t scale = round % 3 == 2 ? 1000 : 1;
    const scoring rules{
        round % 3 == 1 ? random_iupac_scores(random, scale) : random_scores(random, scale),
        all_modes[round % 4]};
    const std::string_view letters = round < 12 ? "ACGT" : "AACCGGTTNR";
    const random_pair source(random, 120, 6, letters);
    const std::string_view query = std::string_view(source.query).substr(40, 1 + random() % 40);
    std::vector<letter_pair> pairs;
    std::vector<alignment> expected;
    while (pairs.size() < 140) {
      pairs.push_back(
          {query, std::string_view(source.target).substr(random() % 60, random() % 60)});
      expected.push_back(on_tiles(pairs.back(), rules));
    }
    CAPTURE(round);
    for_all_targets([&] {
      REQUIRE((best_alignments(pairs, rules) == expected));
      REQUIRE(std::ranges::equal(best_scores(pairs, rules), expected, {}, {}, &alignment::score));
    });
  }
}

TEST_CASE("similar pairs get the grid's own alignment without the grid") {
  std::mt19937 random(6);
  unsigned solved = 0;
  for (unsigned round = 0; round < 1500; ++round) {
    const std::size_t length = round % 50 == 0 ? 1500 : random() % (round % 2 == 0 ? 12 : 150);
    const random_pair pair(random, length, 2 + length / (1 + random() % 8),
                           std::array{"ACGT", "AC", "AAAAAAC", "AAAACCGTacgtUN"}[round % 4]);
    const auto up_to = [&](unsigned most) { return static_cast<int>(random() % (most + 1)); };
    const unsigned most = round % 7 < 2 ? 12 : 3;
    const int mismatch = up_to(most + 1);
    const scoring rules{
        scores::of(up_to(most), mismatch, mismatch, up_to(most), up_to(most) * up_to(2))};
    const alignment expected = on_tiles(pair, rules);
    CAPTURE(round);
    bool found = false;
    for_all_targets([&] {
      const std::optional<alignment> path = align_if_similar(pair, grid_rules(rules));
      found = path.has_value();
      if (path) REQUIRE((*path == expected));
    });
    solved += found ? 1 : 0;
  }
  CHECK(solved > 700);
}

TEST_CASE("a short sequence against a long one gets the tiles' own alignment") {
  std::mt19937 random(7);
  for (unsigned round = 0; round < 96; ++round) {
    const std::int64_t scale = round % 5 == 4 ? 1000 : 1;
    const scoring rules{round < 8        ? scores::of(2, 3, 3, 2, 5)
                        : round % 3 == 0 ? random_iupac_scores(random, scale)
                                         : random_scores(random, scale),
                        all_modes[round % 4]};
    const random_pair source(random, 9000, 9, round % 3 == 0 ? "AACCGGTTNY" : "ACGT");
    // Some queries lie across the border of two scans.
    const std::size_t start = round % 7 < 3 ? 2048 * (round % 7) + 2030 : random() % 8000;
    const std::string query = source.target.substr(start, 1 + random() % 20) +
                              source.target.substr(start + 20 + random() % 150, random() % 20);
    letter_pair pair{query, source.target};
    if (round / 4 % 2 == 1) std::swap(pair.query, pair.target);
    const alignment expected = on_tiles(pair, rules);
    CAPTURE(round);
    for_all_targets([&] {
      REQUIRE((best_alignment(pair, rules) == expected));
      REQUIRE(best_scores({&pair, 1}, rules)[0] == expected.score);
    });
  }
}

TEST_CASE("a local score in windows holds the longest gap that pays, wherever it lies") {
  const scoring rules{scores::of(2, 3, 3, 1, 0), mode::local};
  const std::string_view query = "ACGGCAGCCAGACGAAGCGCACCGAGGACAGCGACCAGGA";
  // The second half earns 1 more than the gap before it costs.
  const std::size_t half = query.size() / 2;
  const std::string hit = std::string(query.substr(0, query.size() - half)) +
                          std::string(2 * half - 1, 'T') +
                          std::string(query.substr(query.size() - half));
  for (std::size_t start = 0; start < 1400; start += 13) {
    std::string target(20'000, 'T');
    target.replace(start % 2 == 0 ? start : target.size() - hit.size() - start + 13, hit.size(),
                   hit);
    const letter_pair pair{query, target};
    REQUIRE(best_scores({&pair, 1}, rules)[0] == 41);
  }
}

TEST_CASE("pairs of many tiles and blocks align as one") {
  std::mt19937 random(3);
  const random_pair square(random, 2300, 12);
  const random_pair stretched(random, 36000, 12);
  const std::string_view piece = std::string_view(stretched.query).substr(33700, 60);
  for (const letter_pair pair :
       {letter_pair(square), {piece, stretched.target}, {stretched.target, piece}}) {
    for (const mode ends : all_modes) {
      const scoring rules{scores::of(ends == mode::semiglobal ? 200 : 2, 3, 3, 2, 5), ends};
      const alignment path = on_tiles(pair, rules);
      REQUIRE(is_best(path, pair, rules));
      for_all_targets([&] { REQUIRE((best_alignment(pair, rules) == path)); });
    }
  }
}

// A reward for spaces, made up for by the pairs, changes no ranking but allows no pruning.
TEST_CASE("pruning changes neither the alignment nor its ties") {
  std::mt19937 random(17);
  for (unsigned round = 0; round < 18; ++round) {
    random_pair pair(random, 7500 + random() % 1500, std::array{3U, 12U, 40U}[round % 3],
                     round % 5 == 4 ? "AAAC" : "ACGT");
    pair.target.resize(std::min(pair.target.size(), pair.query.size() + 200));
    pair.query.resize(std::min(pair.query.size(), pair.target.size() + 200));
    // Two long gaps, which the first band misses.
    std::string& moved = round % 4 == 1 ? pair.query : pair.target;
    if (round % 2 == 1)
      std::rotate(moved.begin() + 1000 * (round % 3), moved.begin() + 2600, moved.end());
    const scoring rules{round < 6 ? scores::of(2, 3, 3, 2, 5)
                                  : random_scores(random, round < 14 ? 1 : 1000)};
    scoring unpruned = rules;
    const std::int64_t shift = rules.weights.space + 1;
    unpruned.weights.space -= shift;
    for (auto& row : unpruned.weights.pair) {
      for (std::int64_t& score : row) score += 2 * shift;
    }
    CAPTURE(round);
    const alignment path = on_tiles(pair, rules);
    REQUIRE((path.runs == on_tiles(pair, unpruned).runs));
    REQUIRE(path.score == score_of(path, pair, rules.weights));
    if (round < 6)
      REQUIRE((trace_ties(pair, rules).query_faces == trace_ties(pair, unpruned).query_faces));
  }
}

TEST_CASE("cases that have broken other aligners") {
  const auto cigar_of = [](const std::string& query, const std::string& target,
                           const scores& weights) {
    const alignment path = best_alignment({query, target}, {weights});
    REQUIRE(is_best(path, {query, target}, {weights}));
    return cigar(path, {query, target}) + " " + std::to_string(path.score);
  };
  const std::string ten(10, 'A');
  CHECK(cigar_of(ten + "TTT" + ten, ten + ten, scores::of(2, 3, 3, 2, 0)) == "10=3I10= 34");
  CHECK(cigar_of("GGGAAAACCC", "GGGTTTTCCC", scores::of(2, 20, 20, 1, 2)) == "3=4D4I3= 0");
  // With free opening, the second space of the gap ties with a new gap.
  CHECK(cigar_of("ACCG", "AG", scores::of(1, 1, 1, 1, 0)) == "1=2I1= 0");
  // One gap of three ties with two gaps around a match.
  CHECK(cigar_of("ATCTGG", "AGG", scores::of(1, 0, 0, 1, 1)) == "1=3I2= -1");
  const std::string long_run(20000, 'A');
  CHECK(best_alignment({long_run, long_run}, {scores::of(2, 3, 3, 2, 5)}).score == 40000);
  CHECK(cigar_of(ten, ten + "C", scores::of(1LL << 40, 1, 1, 1LL << 32, 0)) ==
        "10=1D 10990821310464");
  CHECK_THROWS_WITH(best_alignment({long_run, ten}, {scores::of(largest_score, 1, 1, 1, 1)}),
                    contains("overflow"));
}

TEST_CASE("the number of best alignments equals brute force") {
  std::mt19937 random(4);
  for (unsigned round = 0; round < 320; ++round) {
    const random_pair pair(random, 1 + random() % 4, 1, "AAC");
    scoring rules{random_scores(random), all_modes[round % 4]};
    if (round % 8 == 0) rules.weights.gap -= 3;
    CAPTURE(round);
    REQUIRE(count_best_alignments(pair, rules) ==
            std::to_string(count_by_brute_force(pair, rules)));
  }
  // With free gaps, these are the ways to choose 50 letters of 100, and 2 of 2200 across tiles.
  const scoring free_gaps{scores::of(1, 1, 1, 0, 0)};
  CHECK(count_best_alignments({std::string(100, 'A'), std::string(50, 'A')}, free_gaps) ==
        "100891344545564193334812497256");
  CHECK(count_best_alignments({std::string(2198, 'A'), std::string(2200, 'A')}, free_gaps) ==
        "2418900");
}

TEST_CASE("counting survives ties too many to trace, and is refused past its limit") {
  const std::string shorter(1500, 'A');
  const std::string longer(3200, 'A');
  const scoring local{scores::of(2, 3, 3, 2, 5), mode::local};
  CHECK(count_best_alignments({shorter, longer}, local) == "1701");
  const scoring free_gaps{scores::of(1, 1, 1, 0, 0)};
  CHECK_THROWS_WITH(count_best_alignments({shorter.substr(0, 200), longer}, free_gaps, 0.1),
                    contains("the limit is 0.1 s"));
}

TEST_CASE("a letter that some best alignment leaves out varies") {
  const scoring local{scores::of(2, 3, 3, 2, 5), mode::local};
  constexpr std::int64_t varies = ties::varies;
  CHECK(trace_ties({"TACGT", "CCACGA"}, local).query_faces ==
        std::vector<std::int64_t>{varies, 2, 3, 4, varies});
  CHECK(trace_ties({"ACG", "ACGTTACG"}, local).target_faces == std::vector(8, varies));
  CHECK(trace_ties({"TTACG", "ACGCC"}, {local.weights, mode::overlap}).target_faces ==
        std::vector<std::int64_t>{2, 3, 4, varies, varies});
}
