#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace dnadice {

/// One of the three semirings whose weights are doubles, chosen at run time. These are the ones
/// that the chain has SIMD kernels for.
struct arithmetic {
  enum name : std::uint8_t { probability, log_probability, tropical };
  name kind;

  double zero() const { return kind == probability ? 0 : -std::numeric_limits<double>::infinity(); }
  double one() const { return kind == probability ? 1 : 0; }
  double times(double a, double b) const { return kind == probability ? a * b : a + b; }
  double divide(double a, double b) const { return kind == probability ? a / b : a - b; }

  /// Tropical weights lie on a grid of 2^-32. Their sums are then exact, so the best path does not
  /// depend on how a chain is cut into words and stretches.
  static double on_grid(double log_weight) { return std::nearbyint(log_weight * 0x1p32) * 0x1p-32; }

  double from_probability(double p) const {
    if (kind == probability) return p;
    return kind == tropical ? on_grid(std::log(p)) : std::log(p);
  }
  double to_probability(double weight) const {
    return kind == probability ? weight : std::exp(weight);
  }
  double to_log(double weight) const { return kind == probability ? std::log(weight) : weight; }
};

/// A weighted automaton over the symbols of a tape. Reading symbol s, the move from state i to
/// state j weighs transition(transition_of[s], i, j) ⊗ emission(s, j). A chain starts in state 0
/// and may finish in any state. Expected counts have the same form.
struct automaton {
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

  automaton zero_counts() const {
    return {states, std::vector<double>(transitions.size()), transition_of,
            std::vector<double>(emissions.size())};
  }
};

struct expectation {
  double log_total = 0;  ///< Of all chains together.
  automaton counts;

  void add_counts(const automaton& more) {
    for (std::size_t at = 0; at < more.transitions.size(); ++at)
      counts.transitions[at] += more.transitions[at];
    for (std::size_t at = 0; at < more.emissions.size(); ++at)
      counts.emissions[at] += more.emissions[at];
  }
};

}  // namespace dnadice
