
#include "catch.hpp"
#include "dnadice/dice/decode.hpp"
#include "dnadice/dice/train.hpp"
#include "dnadice/hmm/viterbi.hpp"
#include "dnadice/support/random.hpp"
#include "targets.hpp"

using namespace dnadice;

namespace {

dice::mixture random_mixture(std::size_t size, std::size_t order, std::uint64_t window,
                             random_numbers& random) {
  hmm::definition defined;
  for (std::size_t die = 0; die < size; ++die) {
    const std::string name = std::to_string(die);
    std::vector<double> rows(std::size_t{4} << (2 * order));
    for (double& p : rows) p = 0.1 + random.uniform();
    em::normalise_rows(rows, std::vector<std::size_t>(rows.size() / 4, 4));
    // The first die is never picked.
    defined.states.push_back({.name = name,
                              .start = 2.0 * die / (size * (size - 1)),
                              .next = {{name, 1}},
                              .emit = hmm::emission_definition{order, rows}});
  }
  return {hmm::model(defined), window};
}

std::vector<std::pair<std::string, std::string>> random_records(std::size_t count,
                                                                std::size_t length,
                                                                random_numbers& random) {
  std::vector<std::pair<std::string, std::string>> records(count, {"a", ""});
  for (auto& [name, letters] : records) {
    while (letters.size() < length)
      letters += "ACGTY"[random.pick(std::vector{9.0, 9.0, 9.0, 9.0, 1.0})];
  }
  return records;
}

em::counts expected_counts(const hmm::model& model, const genome& source,
                           const hmm::counter_maker& counting, em::method method,
                           const std::vector<constrained_span>& labels) {
  return hmm::training_set(source, source.contigs, labels, {.method = method})
      .lay_out(model, counting)
      .count(model.parameters())
      .labelled;
}

}  // namespace

TEST_CASE("a die for each record is the HMM that never switches, with soft labels too") {
  const std::size_t size = GENERATE(2, 11);
  const std::size_t order = GENERATE(0, 2);
  random_numbers random(size + order);
  const dice::mixture mixture = random_mixture(size, order, dice::mixture::whole_record, random);
  const genome source = make_genome(random_records(401, 30, random));
  const std::vector<constrained_span> labels{{5, 40, 2, 0.9}, {50, 100, 1, 0.5, {2}}, {300, 10, 2}};
  const auto near = [](const std::vector<double>& values) {
    return Catch::Matchers::Approx(values).epsilon(1e-10).margin(1e-10);
  };
  CHECK_THAT(dice::log_likelihoods(mixture, source),
             near(hmm::log_likelihoods(mixture.dice, source)));
  CHECK_THAT(dice::viterbi_scores(mixture, source),
             near(hmm::viterbi_scores(mixture.dice, source)));
  for (const em::method method : {em::method::baum_welch, em::method::viterbi}) {
    em::counts chain = expected_counts(mixture.dice, source, {}, method, labels);
    for (const std::size_t at : mixture.dice.entries("next")) chain.uses[at] = 0;
    for_all_targets([&] {
      const em::counts found =
          expected_counts(mixture.dice, source, dice::counting(mixture.window), method, labels);
      CHECK(found.log_likelihood == Approx(chain.log_likelihood).epsilon(1e-10));
      CHECK_THAT(found.uses, near(chain.uses));
    });
  }
}

TEST_CASE("at order 0, windows are records laid end to end") {
  random_numbers random(1);
  const dice::mixture mixture = random_mixture(5, 0, 7, random);
  const auto records = random_records(100, 7, random);
  std::string joined;
  for (const auto& [name, letters] : records) joined += letters;
  double sum = 0;
  for (const double each : hmm::log_likelihoods(mixture.dice, make_genome(records))) sum += each;
  CHECK(dice::log_likelihoods(mixture, make_genome({{"a", joined}}))[0] ==
        Approx(sum).epsilon(1e-12));
}
