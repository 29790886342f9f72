// The two schedules against each other, on alphabets that are not DNA's.

#include <random>

#include "catch.hpp"
#include "dnadice/kernel/likelihoods.hpp"
#include "dnadice/kernel/words/forward_backward.hpp"
#include "dnadice/kernel/words/word_path.hpp"
#include "targets.hpp"

using namespace dnadice;

TEST_CASE("word tables agree with the sparse schedule on letters of two bits and of four") {
  constexpr std::size_t states = 3;
  constexpr std::uint64_t length = 50'001;
  const std::size_t bits = GENERATE(2, 4);
  const std::size_t symbols = std::size_t{1} << bits;
  std::mt19937_64 random(bits);
  const auto weights = [&](std::size_t count) {
    std::vector<double> all(count);
    for (double& weight : all) weight = 0.02 + static_cast<double>(random() % 1000) / 3500;
    return all;
  };
  const std::vector<double> next = weights(states * states);
  const std::vector<double> emissions = weights(symbols * states);
  std::vector<std::uint8_t> packed(length * bits / 8 + 17);
  std::vector<double> logarithms;
  for (std::size_t t = 0; t < length; ++t) {
    const std::size_t letter = random() % symbols;
    packed[t * bits / 8] |= letter << (t * bits % 8);
    for (std::size_t j = 0; j < states; ++j)
      logarithms.push_back(std::log(emissions[letter * states + j]));
  }
  // A word table starts from state 0.
  const automaton moves = complete_automaton(std::span(next).first(states), next);
  const likelihood_matrix matrix{states, logarithms, std::span(&length, 1)};
  const state_expectation wanted = expect(moves, matrix);

  step_list steps(packed.data(), plan_words({chain_job::counts, states, 0, 1, length, bits}));
  REQUIRE(steps.plan().word > 1);
  steps.add_chain();
  steps.add_words(0, length, 0);
  const auto weigh = [&](arithmetic math) {
    dense_automaton made{states, next, std::vector<std::uint32_t>(symbols), emissions};
    for (double& weight : made.transitions) weight = math.from_probability(weight);
    for (double& weight : made.emissions) weight = math.from_probability(weight);
    return made;
  };
  for_all_targets([&] {
    const dense_expectation found = expect(word_trellis(steps, {arithmetic::probability}, weigh));
    CHECK(found.log_total == Approx(wanted.log_likelihoods[0]).epsilon(1e-12));
    for (std::size_t at = states; at < next.size(); ++at)
      CHECK(found.counts.transitions[at] == Approx(wanted.edge_uses[states + at]).epsilon(1e-9));
    CHECK(count_best_path(word_trellis(steps, {arithmetic::tropical}, weigh)).log_total ==
          Approx(best_path(moves, matrix).log_probabilities[0]).epsilon(1e-9));
  });
}
