#include <cmath>
#include <map>

#include "align/reference.hpp"
#include "catch.hpp"
#include "dnadice/align/pair_hmm/pair_chain.hpp"
#include "dnadice/align/pair_hmm/pair_decode.hpp"
#include "dnadice/align/pair_hmm/pair_expectation.hpp"
#include "dnadice/align/pair_hmm/pair_sweep.hpp"
#include "dnadice/em/iterate.hpp"
#include "dnadice/semiring/log_probability.hpp"
#include "dnadice/support/error.hpp"
#include "targets.hpp"

using namespace dnadice;
using namespace dnadice::align;
using testing::random_pair;

namespace {

/// About one probability in `zeros` is 0, if that is given.
pair_model random_pair_model(std::mt19937& random, bool has_end, unsigned zeros = 0) {
  std::vector<double> all(pair_model::size);
  for (std::size_t place = 0; place < all.size(); ++place) {
    const bool vanishes = zeros > 0 && random() % zeros == 0;
    all[place] = vanishes ? 0 : 1 + static_cast<double>(random() % 1000);
  }
  for (std::size_t first = 0; first < all.size(); first += 4) all[first + random() % 3] += 1;
  for (const std::size_t place : pair_model::entries("end")) all[place] *= has_end ? 1 : 0;
  em::normalise_rows(all, pair_model::row_sizes);
  return pair_model(all);
}

/// The places of the probabilities that a path of plain bases uses.
std::vector<std::size_t> places_used(const alignment& path, const pair_model& model,
                                     letter_pair pair) {
  std::vector<std::size_t> places;
  grid::state from = grid::match;
  path.for_each_column([&](const column& at) {
    const unsigned a = at.kind == grid::deletion ? 0 : code_of(pair.query[at.query]);
    const unsigned b = at.kind == grid::insertion ? 0 : code_of(pair.target[at.target]);
    places.push_back(pair_model::next_at(std::exchange(from, at.kind), at.kind));
    places.push_back(std::array{pair_model::pair_at(a, b), pair_model::inserted_at(a),
                                pair_model::deleted_at(b)}[at.kind]);
  });
  if (model.has_end()) places.push_back(pair_model::next_at(from, pair_model::end));
  return places;
}

double probability_of(const alignment& path, const pair_model& model, letter_pair pair) {
  double product = 1;
  for (const std::size_t place : places_used(path, model, pair))
    product *= model.probabilities()[place];
  return product;
}

/// The forward algorithm of Durbin et al., in logarithms and with free ending.
double textbook_likelihood(std::span<const double> model, letter_pair pair) {
  const double never = std::log(0.0);
  std::vector<std::array<double, 3>> above(pair.target.size() + 1, {never, never, never});
  auto row = above;
  const auto enter = [&](const std::array<double, 3>& last, grid::state to, double emitted) {
    double sum = never;
    for (const grid::state from : grid::all_states)
      sum = log_add(sum, last[from] + std::log(model[pair_model::next_at(from, to)] * emitted));
    return sum;
  };
  for (std::size_t i = 0; i <= pair.query.size(); ++i, row.swap(above)) {
    for (std::size_t j = 0; j < row.size(); ++j) {
      const unsigned a = i > 0 ? code_of(pair.query[i - 1]) : 0;
      const unsigned b = j > 0 ? code_of(pair.target[j - 1]) : 0;
      row[j] = {
          j > 0    ? enter(above[j - 1], grid::match, model[pair_model::pair_at(a, b)])
          : i == 0 ? 0
                   : never,
          enter(above[j], grid::insertion, model[pair_model::inserted_at(a)]),
          j > 0 ? enter(row[j - 1], grid::deletion, model[pair_model::deleted_at(b)]) : never};
    }
  }
  return log_add(log_add(above.back()[0], above.back()[1]), above.back()[2]);
}

bool near(double found, double expected, double within = 1e-11) {
  return std::abs(found - expected) <= within * std::max(1.0, std::abs(expected));
}

double total_of(const pair_expectation& seen, std::string_view reference) {
  double sum = 0;
  for (const std::size_t place : pair_model::entries(reference)) sum += seen.counts[place];
  return sum;
}

}  // namespace

TEST_CASE("a pair HMM agrees with the sum over every alignment") {
  std::mt19937 random(13);
  for (unsigned round = 0; round < 300; ++round) {
    const pair_model model = random_pair_model(random, round % 2 == 0, round < 80 ? 0 : 4);
    const random_pair pair(random, round % 5, 1);
    const std::vector<alignment> paths =
        testing::all_alignments(pair.query.size(), pair.target.size());
    const auto chance = [&](const alignment& path) { return probability_of(path, model, pair); };
    double total = 0;
    for (const alignment& path : paths) total += chance(path);
    if (total == 0) {
      REQUIRE(std::isinf(decode(model, pair, pair_method::sample).belief.log_likelihood));
      continue;
    }
    std::vector<double> expected(pair_model::size);
    std::map<std::pair<std::size_t, std::size_t>, double> posterior;
    const auto of_column = [&](const column& at) -> double& {
      return posterior[{at.kind == grid::deletion ? SIZE_MAX : at.query,
                        at.kind == grid::insertion ? SIZE_MAX : at.target}];
    };
    for (const alignment& path : paths) {
      const double share = chance(path) / total;
      for (const std::size_t place : places_used(path, model, pair)) expected[place] += share;
      path.for_each_column([&](const column& at) { of_column(at) += share; });
    }
    const auto accuracy = [&](const alignment& path) {
      double sum = 0;
      path.for_each_column(
          [&](const column& at) { sum += at.kind == grid::match ? of_column(at) : 0; });
      return chance(path) > 0 ? sum : -1;
    };
    CAPTURE(round);

    const pair_expectation seen = expected_counts(model, pair);
    REQUIRE(near(seen.log_likelihood, std::log(total)));
    REQUIRE(
        std::ranges::equal(seen.counts, expected, [](double x, double y) { return near(x, y); }));

    const double most = std::log(chance(std::ranges::max(paths, {}, chance)));
    const decoded_pair probable = decode(model, pair, pair_method::viterbi);
    REQUIRE((near(viterbi(model, pair), most) && near(std::log(chance(probable.path)), most) &&
             near(probable.belief.log_probability, most)));
    std::size_t index = 0;
    probable.path.for_each_column([&](const column& at) {
      REQUIRE(near(probable.belief.columns.at(index++), of_column(at)));
    });
    REQUIRE(near(accuracy(decode(model, pair, pair_method::expected_accuracy).path),
                 accuracy(std::ranges::max(paths, {}, accuracy))));
  }
}

TEST_CASE("an ambiguous letter has the summed probability of its bases") {
  std::mt19937 random(14);
  const pair_model model = random_pair_model(random, true);
  double sum = 0;
  for (const char* query : {"AAC", "AGC"}) {
    for (const char* target : {"TA", "TC", "TG", "TT"})
      sum += std::exp(sum_paths(model, {query, target}));
  }
  CHECK(near(sum_paths(model, {"ARC", "TN"}), std::log(sum)));
}

TEST_CASE("long pairs and extreme models lose no probability") {
  std::mt19937 random(15);
  const pair_model usual = read_pair_model(model_value::open("pair"));
  const auto values_of = [](const pair_model& model) {
    return std::vector(model.probabilities().begin(), model.probabilities().end());
  };
  std::vector<double> short_gaps = values_of(usual);
  for (const grid::state gap : {grid::insertion, grid::deletion})
    std::ranges::copy(std::array{1.0, 1e-30, 1e-30}, &short_gaps[pair_model::next_at(gap, 0)]);
  const pair_model extreme(short_gaps);
  const auto emits_each_letter_once = [](const pair_expectation& seen, letter_pair pair) {
    const double paired = total_of(seen, "match.emit");
    return near(paired + total_of(seen, "insertion.emit"), static_cast<double>(pair.query.size()),
                1e-9) &&
           near(paired + total_of(seen, "deletion.emit"), static_cast<double>(pair.target.size()),
                1e-9);
  };
  constexpr std::size_t opening = pair_model::next_at(grid::match, grid::deletion);
  for (const std::size_t length : {9, 63, 64, 129, 330}) {
    const random_pair pair(random, length, 10);
    for (const pair_model& model : {usual, extreme}) {
      // A parameter's expected count is the slope of the log-likelihood in its logarithm.
      const auto nudged = [&](double step) {
        std::vector<double> other = values_of(model);
        other[opening] *= std::exp(step);
        return textbook_likelihood(other, pair);
      };
      const double expected = nudged(0);
      const double slope = (nudged(1e-4) - nudged(-1e-4)) / 2e-4;
      for_all_targets([&] {
        const pair_expectation seen = expected_counts(model, pair);
        REQUIRE(near(seen.log_likelihood, expected));
        REQUIRE(near(seen.counts[opening], slope, 1e-6));
        REQUIRE(emits_each_letter_once(seen, pair));
        const decoded_pair found = decode(model, pair, pair_method::viterbi);
        REQUIRE(near(found.belief.log_probability, viterbi(model, pair)));
      });
    }
  }
  const random_pair many_stripes(random, 8500, 10);
  CHECK(emits_each_letter_once(expected_counts(usual, many_stripes), many_stripes));
  CHECK(near(decode(usual, many_stripes, pair_method::viterbi).belief.log_probability,
             viterbi(usual, many_stripes)));
}

TEST_CASE("alignments are drawn as often as their posterior says") {
  std::mt19937 random(17);
  random_numbers draws(1);
  constexpr int samples = 3000;
  for (const bool has_end : {false, true}) {
    const pair_model model = random_pair_model(random, has_end, has_end ? 0 : 8);
    const letter_pair pair{"GAT", "CA"};
    std::map<std::string, int> drawn;
    for (int k = 0; k < samples; ++k) ++drawn[cigar(sample_path(model, pair, draws), pair)];
    for (const alignment& path : testing::all_alignments(3, 2)) {
      const double mean =
          samples * probability_of(path, model, pair) / std::exp(sum_paths(model, pair));
      REQUIRE(std::abs(drawn[cigar(path, pair)] - mean) <=
              4 * std::sqrt(mean) + (mean > 0 ? 1 : 0));
    }
  }
}

TEST_CASE("draws that cross squares open as many gaps as expected") {
  std::mt19937 random(18);
  random_numbers draws(2);
  const pair_model model = read_pair_model(model_value::open("pair"));
  const random_pair pair(random, 150, 4);
  constexpr std::size_t opening = pair_model::next_at(grid::match, grid::insertion);
  constexpr int samples = 400;
  double sum = 0;
  for (int k = 0; k < samples; ++k)
    sum += std::ranges::count(places_used(sample_path(model, pair, draws), model, pair), opening);
  const double mean = samples * expected_counts(model, pair).counts[opening];
  CHECK(std::abs(sum - mean) < 3 * std::sqrt(mean));
}

TEST_CASE("a simulated pair uses each probability as the model and its description say") {
  std::mt19937 random(19);
  random_numbers draws(3);
  const pair_model model = random_pair_model(random, false);
  constexpr std::size_t columns = 50'000;
  const simulated_pair drawn = simulate(model, columns, draws);
  std::vector<double> used(pair_model::size);
  for (const std::size_t place : places_used(drawn.path, model, {drawn.query, drawn.target}))
    used[place] += 1.0 / columns;
  const pair_description said = describe(model);
  for (const grid::state kind : grid::all_states) {
    for (const char* part : {".next", ".emit"}) {
      for (const std::size_t place :
           pair_model::entries(std::string(pair_model::state_names[kind]) + part))
        REQUIRE(near(used[place], said.share[kind] * model.probabilities()[place], 0.01));
    }
    CHECK(near(said.mean_length[kind], 1 / (1 - model.next(kind, kind))));
  }
}

TEST_CASE("references name a pair model's places, and its rows must sum to 1") {
  using places = std::vector<std::size_t>;
  CHECK(pair_model::entries("next").size() == 12);
  CHECK(pair_model::entries("emit").size() == 24);
  CHECK(pair_model::entries("end") == places{3, 7, 11});
  CHECK(pair_model::entries("insertion.next") == places{4, 5, 6, 7});
  CHECK(pair_model::entries("insertion.next.deletion") == places{6});
  CHECK(pair_model::entries("match.emit.C") == places{16, 17, 18, 19});
  CHECK(pair_model::entries("match.emit.C.T") == places{19});
  for (const char* wrong : {"", "match", "start", "match.", "match.ne", "deletion.emit.A.A"})
    CHECK(pair_model::entries(wrong).empty());
  CHECK_THROWS_AS(pair_model(std::vector(pair_model::size, 0.25)), error);
  CHECK_THROWS_AS(pair_model(std::vector(4, 0.25)), error);
}

TEST_CASE("a pair model reads back bit for bit") {
  std::mt19937 random(16);
  for (const bool has_end : {false, true}) {
    pair_model model = random_pair_model(random, has_end);
    if (has_end) model.freeze = {"end", "match.emit.A"};
    if (has_end) model.tie = {{"insertion.emit", "deletion.emit"}};
    CHECK((read_pair_model(model_value::parse(format_pair_model(model), "saved")) == model));
  }
}
