#include <cmath>
#include <map>

#include "align/reference.hpp"
#include "catch.hpp"
#include "dnadice/align/pair_hmm/pair_decode.hpp"
#include "dnadice/align/pair_hmm/pair_sweep.hpp"
#include "dnadice/align/pair_hmm/pair_train.hpp"
#include "dnadice/semiring/log_probability.hpp"
#include "targets.hpp"

using namespace dnadice;
using namespace dnadice::align;
using testing::random_pair;

namespace {

pair_model random_pair_model(std::mt19937& random, bool has_end) {
  pair_model model;
  const auto fill = [&](std::span<double> row) {
    for (double& p : row) p = 1 + static_cast<double>(random() % 1000);
    em::normalise_rows(row, std::array{row.size()});
  };
  for (auto& row : model.next) fill(std::span(row).first(has_end ? 4 : 3));
  fill(model.pairs);
  fill(model.inserted);
  fill(model.deleted);
  return model;
}

/// Calls `use` on each parameter that a path of plain bases uses.
void for_parameters(auto& model, bool has_end, const alignment& path, letter_pair pair,
                    const auto& use) {
  grid::state from = grid::match;
  path.for_each_column([&](const column& at) {
    use(model.next[std::exchange(from, at.kind)][at.kind]);
    if (at.kind == grid::insertion) use(model.inserted[code_of(pair.query[at.query])]);
    if (at.kind == grid::deletion) use(model.deleted[code_of(pair.target[at.target])]);
    if (at.kind == grid::match)
      use(model.pairs[4 * code_of(pair.query[at.query]) + code_of(pair.target[at.target])]);
  });
  if (has_end) use(model.next[from][pair_model::end]);
}

double probability_of(const alignment& path, const pair_model& model, letter_pair pair) {
  double product = 1;
  for_parameters(model, model.has_end(), path, pair, [&](double p) { product *= p; });
  return product;
}

/// The forward algorithm of Durbin et al., in logarithms and with free ending.
double textbook_likelihood(const pair_model& model, letter_pair pair) {
  const double never = std::log(0.0);
  std::vector<std::array<double, 3>> above(pair.target.size() + 1, {never, never, never});
  auto row = above;
  const auto enter = [&](const std::array<double, 3>& last, grid::state to, double emitted) {
    double sum = never;
    for (const grid::state from : grid::all_states)
      sum = log_add(sum, last[from] + std::log(model.next[from][to] * emitted));
    return sum;
  };
  for (std::size_t i = 0; i <= pair.query.size(); ++i, row.swap(above)) {
    for (std::size_t j = 0; j < row.size(); ++j) {
      const unsigned a = i > 0 ? code_of(pair.query[i - 1]) : 0;
      const unsigned b = j > 0 ? code_of(pair.target[j - 1]) : 0;
      row[j] = {j > 0    ? enter(above[j - 1], grid::match, model.pairs[4 * a + b])
                : i == 0 ? 0
                         : never,
                enter(above[j], grid::insertion, model.inserted[a]),
                j > 0 ? enter(row[j - 1], grid::deletion, model.deleted[b]) : never};
    }
  }
  return log_add(log_add(above.back()[0], above.back()[1]), above.back()[2]);
}

bool near(double found, double expected, double within = 1e-11) {
  return std::abs(found - expected) <= within * std::max(1.0, std::abs(expected));
}

double total_of(std::span<const double> values) {
  double sum = 0;
  for (const double value : values) sum += value;
  return sum;
}

}  // namespace

TEST_CASE("a pair HMM agrees with the sum over every alignment") {
  std::mt19937 random(13);
  for (unsigned round = 0; round < 80; ++round) {
    const pair_model model = random_pair_model(random, round % 2 == 0);
    const random_pair pair(random, round % 5, 1);
    const std::vector<alignment> paths =
        testing::all_alignments(pair.query.size(), pair.target.size());
    const auto chance = [&](const alignment& path) { return probability_of(path, model, pair); };
    double total = 0;
    for (const alignment& path : paths) total += chance(path);
    pair_model expected;
    std::map<std::pair<std::size_t, std::size_t>, double> posterior;
    const auto of_column = [&](const column& at) -> double& {
      return posterior[{at.kind == grid::deletion ? SIZE_MAX : at.query,
                        at.kind == grid::insertion ? SIZE_MAX : at.target}];
    };
    for (const alignment& path : paths) {
      const double share = chance(path) / total;
      for_parameters(expected, model.has_end(), path, pair, [&](double& count) { count += share; });
      path.for_each_column([&](const column& at) { of_column(at) += share; });
    }
    const auto accuracy = [&](const alignment& path) {
      double sum = 0;
      path.for_each_column(
          [&](const column& at) { sum += at.kind == grid::match ? of_column(at) : 0; });
      return sum;
    };
    CAPTURE(round);

    pair_model counts;
    REQUIRE(near(add_expected_counts(model, pair, counts), std::log(total)));
    const auto same = [](const auto& a, const auto& b) {
      return std::ranges::equal(a, b, [](double x, double y) { return near(x, y); });
    };
    REQUIRE((same(counts.pairs, expected.pairs) && same(counts.inserted, expected.inserted) &&
             same(counts.deleted, expected.deleted) &&
             std::ranges::equal(counts.next, expected.next, same)));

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
  pair_model extreme = usual;
  extreme.next[grid::insertion] = extreme.next[grid::deletion] = {1, 1e-30, 1e-30};
  const auto emits_each_letter_once = [](const pair_model& counts, letter_pair pair) {
    const double paired = total_of(counts.pairs);
    return near(paired + total_of(counts.inserted), static_cast<double>(pair.query.size()), 1e-9) &&
           near(paired + total_of(counts.deleted), static_cast<double>(pair.target.size()), 1e-9);
  };
  for (const std::size_t length : {9, 63, 64, 129, 330}) {
    const random_pair pair(random, length, 10);
    for (const pair_model& model : {usual, extreme}) {
      // A parameter's expected count is the slope of the log-likelihood in its logarithm.
      const auto nudged = [&](double step) {
        pair_model other = model;
        other.next[grid::match][grid::deletion] *= std::exp(step);
        return textbook_likelihood(other, pair);
      };
      const double expected = nudged(0);
      const double slope = (nudged(1e-4) - nudged(-1e-4)) / 2e-4;
      for_all_targets([&] {
        pair_model counts;
        REQUIRE(near(add_expected_counts(model, pair, counts), expected));
        REQUIRE(near(counts.next[grid::match][grid::deletion], slope, 1e-6));
        REQUIRE(emits_each_letter_once(counts, pair));
        const decoded_pair found = decode(model, pair, pair_method::viterbi);
        REQUIRE(near(found.belief.log_probability, viterbi(model, pair)));
      });
    }
  }
  const random_pair many_stripes(random, 8500, 10);
  pair_model counts;
  add_expected_counts(usual, many_stripes, counts);
  CHECK(emits_each_letter_once(counts, many_stripes));
}

TEST_CASE("a pair model reads back bit for bit") {
  std::mt19937 random(16);
  for (const bool has_end : {false, true}) {
    const pair_model model = random_pair_model(random, has_end);
    CHECK((read_pair_model(model_value::parse(format_pair_model(model), "saved")) == model));
  }
}
