// The chain's algorithms for any kind of emission: the caller says how likely each state makes each
// position.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "dnadice/kernel/automaton.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice {

/// A row of likelihoods for each position, with the columns that `automaton::columns` names.
struct likelihood_matrix {
  std::size_t columns;
  std::span<const double> values;
  std::span<const std::uint64_t> lengths;  ///< Of the chains, which lie end to end.
  /// Where positions share rows, which is quicker, the row of each. They are checked as they are
  /// read, so that the caller need neither copy nor guard them.
  std::span<const std::int64_t> rows = {};
  /// The values are natural logarithms, or else probabilities. Logarithms may be positive or −∞;
  /// one that is over 10⁹ below its row's largest counts as −∞.
  bool logarithmic = true;

  /// Their number. Throws an `error` if the sizes disagree.
  std::uint64_t checked_positions() const;
  std::size_t row_at(std::uint64_t position) const;
};

/// `symbols[position]`. Throws an `error` unless it is from 0 to `count` − 1.
inline std::size_t checked_symbol(std::span<const std::int64_t> symbols, std::uint64_t position,
                                  std::size_t count) {
  const std::int64_t symbol = symbols[position];
  if (static_cast<std::uint64_t>(symbol) < count) return symbol;
  throw error("position {} has the symbol {}, and symbols must be from 0 and below {}",
              position + 1, symbol, count);
}

/// Throws an `error` past 2³² − 1.
std::uint64_t total_length(std::span<const std::uint64_t> lengths);

/// Every move among `start.size()` states, from probabilities; state j reads column j. Its edges
/// are those of `start`, then those of `next`, row by row.
automaton complete_automaton(std::span<const double> start, std::span<const double> next);

/// The natural logarithm of each chain's probability: −∞ if it is impossible, 0 if it is empty.
std::vector<double> log_likelihoods(const automaton& moves, const likelihood_matrix& letters);

struct state_path {
  std::vector<double> log_probabilities;  ///< Of each chain's path.
  std::vector<std::uint16_t> states;      ///< At each position.
};

/// Viterbi's path. An impossible chain is an `error`.
state_path best_path(const automaton& moves, const likelihood_matrix& letters);

struct state_expectation {
  std::vector<double> log_likelihoods;  ///< Of each chain.
  std::vector<double> edge_uses;        ///< Expected, over all chains.
  std::vector<double> posteriors;  ///< Laid out like the likelihoods; a shared row has the sum.
};

/// Forward–backward. An impossible chain is an `error`.
state_expectation expect(const automaton& moves, const likelihood_matrix& letters);
/// Writes the posteriors of each position, even if rows are shared. Returns the log-likelihoods.
std::vector<double> write_posteriors(const automaton& moves, const likelihood_matrix& letters,
                                     std::span<double> posteriors);

}  // namespace dnadice
