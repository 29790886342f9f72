#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "dnadice/kernel/arithmetic.hpp"

namespace dnadice {

/// A small automaton as matrices, over the symbols of a `step_list`. Reading symbol s, the move
/// from state i to state j weighs transition(transition_of[s], i, j) ⊗ emission(s, j). A chain
/// starts in state 0 and may finish in any state. Expected counts have the same form.
struct dense_automaton {
  std::size_t states = 0;
  std::vector<double> transitions;  ///< Square matrices, row by row.
  std::vector<std::uint32_t> transition_of;
  std::vector<double> emissions;

  std::size_t transition_count() const { return transitions.size() / (states * states); }
  std::size_t transition_at(std::size_t matrix, std::size_t i, std::size_t j) const {
    return (matrix * states + i) * states + j;
  }
  std::size_t emission_at(std::size_t symbol, std::size_t j) const { return symbol * states + j; }

  double edge(arithmetic math, std::size_t symbol, std::size_t i, std::size_t j) const {
    return math.times(transitions[transition_at(transition_of[symbol], i, j)],
                      emissions[emission_at(symbol, j)]);
  }

  dense_automaton zero_counts() const {
    return {states, std::vector<double>(transitions.size()), transition_of,
            std::vector<double>(emissions.size())};
  }
};

struct dense_expectation {
  double log_total = 0;  ///< Of all chains together.
  dense_automaton counts;

  void add_counts(const dense_automaton& more) {
    for (std::size_t at = 0; at < more.transitions.size(); ++at)
      counts.transitions[at] += more.transitions[at];
    for (std::size_t at = 0; at < more.emissions.size(); ++at)
      counts.emissions[at] += more.emissions[at];
  }
};

}  // namespace dnadice
