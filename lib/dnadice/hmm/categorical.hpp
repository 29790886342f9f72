// The textbook's HMM as three arrays, over symbols that are plain numbers.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "dnadice/hmm/training/expectation.hpp"
#include "dnadice/kernel/matrix_chain.hpp"

namespace dnadice::hmm {

template <class Array>
struct categorical_arrays {
  Array start;
  Array next;  ///< A row for each state.
  Array emit;  ///< A row of the symbols for each state.

  std::size_t states() const { return start.size(); }
  std::size_t symbols() const { return emit.size() / states(); }
};

/// Probabilities, whose rows need not sum to exactly 1, or a prior for each. A large model on a
/// short sequence is mostly not read, so it is not copied either.
using categorical_model = categorical_arrays<std::span<const double>>;
using categorical_tables = categorical_arrays<std::vector<double>>;

struct categorical_counts {
  double log_likelihood;
  categorical_tables uses;
};

/// Sequences of symbols, end to end. Each question throws an `error` for a model that is malformed
/// or lacks a symbol; all but the first also do for an impossible sequence. It keeps what it lays
/// out for later calls, so one thread at a time may use it.
class symbol_sequences {
 public:
  /// It refers to the symbols.
  symbol_sequences(std::span<const std::int64_t> symbols, std::vector<std::uint64_t> lengths);
  symbol_sequences(const symbol_sequences&) = delete;

  std::size_t size() const { return symbols_.size(); }

  std::vector<double> log_likelihoods(const categorical_model& hmm);
  /// Of equal paths it takes, as hmmlearn does, the lowest last state and the highest before it.
  std::vector<std::uint16_t> best_path(const categorical_model& hmm);
  /// Of that path, without the rounding that makes the kernel's sums exact.
  double log_probability(const categorical_model& hmm, std::span<const std::uint16_t> path) const;
  /// Writes a row of the states for each position, and returns the log-likelihoods.
  std::vector<double> posteriors(const categorical_model& hmm, std::span<double> rows);
  /// The E-step.
  categorical_counts count(const categorical_model& hmm);

 private:
  struct emissions;

  bool try_as_dna(const categorical_model& hmm, const std::function<void()>& work);

  std::span<const std::int64_t> symbols_;
  std::vector<std::uint64_t> lengths_;
  std::uint64_t largest_ = 0;  ///< Of the symbols, once they are packed.
  std::optional<genome> packed_;
  std::optional<counter> counter_;  ///< Over `packed_`, for `counted_states_` states.
  std::size_t counted_states_ = 0;
};

/// The M-step under Dirichlet priors. A prior of one number serves its whole array, and an array
/// without a prior comes back empty. Starts and moves that `before` rules out stay so, and a row
/// without counts is all 0.
categorical_tables posterior_mode(const categorical_model& before, categorical_tables uses,
                                  const categorical_model& prior);

/// Draws a state and then its symbol, by two `uniform` numbers, for each place of the results.
void draw(const categorical_model& hmm, std::span<const double> uniform,
          std::span<std::int64_t> states, std::span<std::int64_t> symbols);

}  // namespace dnadice::hmm
