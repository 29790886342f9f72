// What each key of a model file means, against an enumeration of visits that expands nothing.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "catch.hpp"
#include "dnadice/hmm/describe.hpp"
#include "dnadice/hmm/model_io.hpp"
#include "dnadice/hmm/simulate.hpp"
#include "dnadice/hmm/train.hpp"
#include "dnadice/hmm/viterbi.hpp"

using namespace dnadice;

namespace {

hmm::model parsed(const std::string& text) {
  return hmm::read_model(model_value::parse("format = 2\nkind = 'hmm'\n" + text, "test"));
}

double log_likelihood_of(const hmm::model& model, const std::string& letters) {
  return hmm::log_likelihoods(model, make_genome({{"a", letters}}))[0];
}

std::vector<double> random_rows(std::size_t rows, std::size_t width, std::mt19937_64& random) {
  std::vector<double> all;
  for (std::size_t k = 0; k < rows; ++k) {
    std::vector<double> row(width);
    for (double& p : row) p = 1.0 + random() % 9;
    const double sum = std::accumulate(row.begin(), row.end(), 0.0);
    for (const double p : row) all.push_back(p / sum);
  }
  return all;
}

/// Silent states lead only to later states, and the last state emits.
hmm::definition random_definition(std::mt19937_64& random) {
  constexpr std::size_t size = 4;
  hmm::definition defined{.emissions = {{"shared", {1, random_rows(4, 4, random)}}}};
  const bool ends = random() % 3 == 0;
  const std::vector<double> starts = random_rows(1, size, random);
  for (std::size_t i = 0; i < size; ++i) {
    hmm::state_definition own{std::to_string(i)};
    own.start = starts[i];
    const std::size_t kind = i + 1 == size ? 0 : random() % 6;
    const std::size_t order = random() % 3;
    if (kind <= 1)
      own.emit = hmm::emission_definition{order, random_rows(1U << 2 * order, 4, random)};
    if (kind == 2) own.emit = hmm::shared_emission{"shared"};
    if (kind == 3) own.emit = hmm::fixed_word{random() % 2 == 0 ? "RN" : "B"};
    if (kind == 4) own.emit = hmm::motif{random_rows(2, 4, random)};
    if (kind == 5) own.emit = hmm::silence{};
    if (kind == 1 || kind == 2) {
      own.forbid = {"AC", "GTA"};
      own.forbid.resize(random() % 3);
      if (random() % 2 == 0) own.length = std::vector{0.25, 0.0, 0.375, 0.375};
      if (const std::size_t shape = random() % 4; shape == 1 || shape == 2)
        own.length = hmm::shaped_length{shape + random() % 2, 4.5, shape};
    }
    const std::size_t first = kind == 5 ? i + 1 : 0;
    const std::vector<double> row = random_rows(1, size - first + (ends ? 1 : 0), random);
    for (std::size_t j = first; j < size; ++j)
      own.next.emplace_back(std::to_string(j), row[j - first]);
    if (ends) own.end = row.back();
    defined.states.push_back(own);
  }
  return defined;
}

struct enumeration {
  hmm::definition defined;
  std::string letters;

  /// Of letter t, the k-th of its visit. `before` stands for what precedes the sequence.
  double emitted(const hmm::state_definition& own, std::size_t t, std::size_t k,
                 const std::string& before) const {
    const auto code = [](char letter) { return std::string_view("ACGT").find(letter); };
    if (const auto* word = std::get_if<hmm::fixed_word>(&own.emit)) {
      const base_set set = bases_of(word->pattern[k]);
      return (set & bases_of(letters[t])) != 0 ? 1.0 / std::popcount(set) : 0;
    }
    if (const auto* columns = std::get_if<hmm::motif>(&own.emit))
      return columns->rows[4 * k + code(letters[t])];
    const auto* table = std::get_if<hmm::emission_definition>(&own.emit);
    const std::vector<double>& rows = (table ? *table : defined.emissions[0].second).rows;
    const auto weight = [&](char letter) {
      const std::string word = before + letters.substr(0, t) + letter;
      std::size_t at = 0;
      for (const char each : word) at = (4 * at + code(each)) % rows.size();
      const auto completed = [&](const std::string& bad) { return word.ends_with(bad); };
      return std::ranges::any_of(own.forbid, completed) ? 0 : rows[at];
    };
    return weight(letters[t]) / (weight('A') + weight('C') + weight('G') + weight('T'));
  }

  static double lasts(const hmm::state_definition& own, std::size_t length) {
    if (const auto* table = std::get_if<std::vector<double>>(&own.length))
      return length >= 1 && length <= table->size() ? (*table)[length - 1] : 0;
    if (const auto* shaped = std::get_if<hmm::shaped_length>(&own.length)) {
      const double more = 1.0 * length - shaped->least;
      const double shape = shaped->shape;
      const double p = shape / (shape + shaped->mean - shaped->least);
      return more < 0 ? 0
                      : std::tgamma(more + shape) / std::tgamma(shape) / std::tgamma(more + 1) *
                            std::pow(p, shape) * std::pow(1 - p, more);
    }
    std::size_t fixed = std::holds_alternative<hmm::silence>(own.emit) ? 0 : 1;
    if (const auto* word = std::get_if<hmm::fixed_word>(&own.emit)) fixed = word->pattern.size();
    if (const auto* columns = std::get_if<hmm::motif>(&own.emit)) fixed = columns->rows.size() / 4;
    return length == fixed ? 1 : 0;
  }

  /// The probability of the letters from t on, if a visit to the state starts there.
  double from(const hmm::state_definition& own, std::size_t t) const {
    double sum = 0;
    double so_far = 1;
    double survival = 1;
    for (std::size_t length = 0; survival > 1e-14; ++length) {
      const bool all_read = t + length == letters.size();
      if (all_read && !own.end) return sum + so_far * survival;
      double onward = all_read ? *own.end : 0;
      if (lasts(own, length) > 0) {
        for (const auto& [name, p] : own.next)
          onward += p * from(defined.states[std::stoul(name)], t + length);
        sum += so_far * lasts(own, length) * onward;
      }
      survival -= lasts(own, length);
      if (all_read || survival <= 1e-14) break;
      double mean = 0;
      for (std::size_t k = 0; k < 16; ++k)
        mean += emitted(own, t + length, length, {"ACGT"[k / 4], "ACGT"[k % 4]}) / 16;
      so_far *= mean;
    }
    return sum;
  }

  double total() const {
    double sum = 0;
    for (const hmm::state_definition& own : defined.states) sum += own.start * from(own, 0);
    return sum;
  }
};

std::string any_letters(std::size_t length, std::mt19937_64& random) {
  std::string letters;
  while (letters.size() < length) letters += "ACGT"[random() % 4];
  return letters;
}

std::string other_strand(const std::string& letters) {
  std::string other;
  for (const char letter : letters)
    other.insert(other.begin(), "TGCA"[std::string_view("ACGT").find(letter)]);
  return other;
}

const std::string two_strands = R"(
state = [
  { name = "gap", start = 1, emit = [0.3, 0.2, 0.2, 0.3], end = 0.1, next = { gap = 0.7, start = 0.1, stop- = 0.1 } },
  { name = "start", mirror = true, word = "RT", next = { a = 0.75, skip = 0.25 } },
  { name = "skip", mirror = true, silent = true, next = { b = 1 } },
  { name = "a", mirror = true, order = 2, forbid = ["TAA"], emit = [0.1, 0.2, 0.3, 0.4], length = [0.5, 0.5], next = { b = 1 } },
  { name = "b", mirror = true, emit = "b", next = { a = 0.5, b = 0.2, stop = 0.3 } },
  { name = "stop", mirror = true, motif = [[0.1, 0.1, 0.1, 0.7], [0.5, 0.1, 0.3, 0.1]], next = { gap = 1 } },
]
[emission.b]
order = 1
emit = { A = [0.7, 0.1, 0.1, 0.1], C = [0.2, 0.2, 0.1, 0.5], G = [0.1, 0.6, 0.2, 0.1], T = [0.4, 0.3, 0.2, 0.1] }
)";

hmm::counts expected_counts_of(const hmm::model& model, const std::string& letters) {
  const genome source = make_genome({{"a", letters}});
  return hmm::counter(model, source)(model);
}

}  // namespace

TEST_CASE("silent states, orders, lengths, words, motifs and forbidden words mean what they say") {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 150; ++trial) {
    const enumeration plain{random_definition(random), any_letters(1 + random() % 5, random)};
    const hmm::model model(plain.defined);
    INFO(hmm::to_toml(model) << plain.letters);
    CHECK(std::exp(log_likelihood_of(model, plain.letters)) ==
          Approx(plain.total()).epsilon(1e-10));
  }
}

TEST_CASE("the counts of the parameters are the gradient of the likelihood") {
  std::mt19937_64 random(2);
  for (int trial = 0; trial < 60; ++trial) {
    const hmm::model model(random_definition(random));
    const std::string letters = any_letters(30, random);
    const std::vector<double> counts = expected_counts_of(model, letters).uses;
    // A direction that keeps each row's sum.
    std::vector<double> direction(counts.size());
    double slope = 0;
    for (std::size_t first = 0; const std::size_t size : model.row_sizes()) {
      double mean = 0;
      for (std::size_t at = first; at < first + size; ++at)
        mean += model.parameters()[at] * (direction[at] = random() % 100 / 100.0);
      for (std::size_t at = first; at < first + size; ++at)
        slope += counts[at] * (direction[at] -= mean);
      first += size;
    }
    const auto moved = [&](double step) {
      std::vector<double> parameters = model.parameters();
      for (std::size_t at = 0; at < parameters.size(); ++at)
        parameters[at] *= 1 + step * direction[at];
      return log_likelihood_of(model.with_parameters(parameters), letters);
    };
    INFO(hmm::to_toml(model) << letters);
    CHECK((moved(1e-4) - moved(-1e-4)) / 2e-4 == Approx(slope).margin(1e-6));
  }
}

TEST_CASE("a trained model keeps its structure in a file that reads back bit for bit") {
  std::mt19937_64 random(3);
  for (int trial = 0; trial < 40; ++trial) {
    const hmm::model start =
        trial == 0 ? parsed(two_strands) : hmm::model(random_definition(random));
    const hmm::model fitted =
        hmm::train(start, make_genome({{"a", any_letters(60, random)}}),
                   {.method = trial % 2 == 0 ? hmm::method::accelerated : hmm::method::viterbi,
                    .iterations = 4,
                    .pseudocount = trial % 3 / 2.0})
            .fitted;
    const std::string text = hmm::to_toml(fitted);
    const hmm::model again = hmm::read_model(model_value::parse(text, "saved"));
    CHECK(hmm::to_toml(again) == text);
    CHECK(again.parameters() == fitted.parameters());
    CHECK(hmm::describe(again).states.size() == start.definition().states.size());
  }
}

TEST_CASE("a mirrored model weighs both strands alike, and counts them alike") {
  const hmm::model model = parsed(two_strands);
  std::mt19937_64 random(4);
  for (int trial = 0; trial < 20; ++trial) {
    const std::string letters = any_letters(40, random);
    const hmm::counts one = expected_counts_of(model, letters);
    const hmm::counts other = expected_counts_of(model, other_strand(letters));
    CHECK(one.log_likelihood == Approx(other.log_likelihood).epsilon(1e-10));
    const std::vector<std::size_t> unmirrored = model.entries("gap.emit");
    for (std::size_t at = 0; at < one.uses.size(); ++at) {
      if (std::ranges::count(unmirrored, at) == 0)
        CHECK(one.uses[at] == Approx(other.uses[at]).margin(1e-8));
    }
  }
}

TEST_CASE("training recovers simulated lengths") {
  const auto model_with = [](const std::string& table, const std::string& shaped) {
    return parsed(fmt::format(R"(state = [
      {{ name = "a", start = 1, emit = [0.5, 0.5, 0, 0], length = {}, next = {{ b = 1 }} }},
      {{ name = "b", emit = [0, 0, 0.5, 0.5], length = {}, next = {{ a = 1 }} }} ])",
                              table, shaped));
  };
  const hmm::model truth = model_with("[0, 0.2, 0.7, 0.1]", "{ least = 5, mean = 12, shape = 3 }");
  CHECK(hmm::describe(truth).states[0].mean_length == Approx(2.9));
  CHECK(hmm::describe(truth).labels[1].mean_length == Approx(12));
  std::string letters;
  random_numbers random(5);
  hmm::simulate(
      truth, 100'000, random, [&](std::string_view more) { letters += more; }, [](auto) {});
  const hmm::definition fitted =
      hmm::train(model_with("[0, 0.3, 0.3, 0.4]", "{ least = 5, mean = 30, shape = 3 }"),
                 make_genome({{"a", letters}}))
          .fitted.definition();
  CHECK_THAT(std::get<std::vector<double>>(fitted.states[0].length),
             Catch::Matchers::Approx(std::vector{0.0, 0.2, 0.7, 0.1}).margin(0.02));
  CHECK(std::get<hmm::shaped_length>(fitted.states[1].length).mean == Approx(12).margin(0.2));
}

TEST_CASE("smoothing gives an unseen context the row of the shorter one") {
  const hmm::model start =
      parsed("state = [{ name = 'a', start = 1, next = { a = 1 }, order = 2, smooth = 10 }]");
  std::string letters;
  for (int k = 0; k < 2000; ++k) letters += "ACG";
  const hmm::model fitted =
      hmm::train(start, make_genome({{"a", letters}}), {.pseudocount = 0}).fitted;
  constexpr std::size_t after_t_then_a = 12;
  CHECK(fitted.emit(0, after_t_then_a, 1) > 0.99);
  CHECK(fitted.emit(0, after_t_then_a, 3) > 0);
}

TEST_CASE("a model cannot be built invalid") {
  CHECK_THROWS_WITH(hmm::model({{"a", "a"}}, 0, {1, 1, 0}), contains("need 7 probabilities"));
  CHECK_THROWS_WITH(hmm::model({{"a", "a"}}, 0, {1, 0.5, 0, 1, 0, 0, 0}), contains("sum to 1"));
  const hmm::model model({{"a", "a"}}, 0, {1, 1, 0, 1, 0, 0, 0});
  CHECK_THROWS_WITH(model.with_parameters({1, 1, 0, 2, -1, 0, 0}), contains("from 0 to 1"));
  CHECK_THROWS_WITH(model.with_parameters({1, 0.5, 0.5, 1, 0, 0, 0}), contains("no end"));
}
