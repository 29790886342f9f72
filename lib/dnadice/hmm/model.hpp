#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace dnadice::hmm {

inline constexpr std::size_t most_states = 256;
inline constexpr std::size_t highest_order = 5;

struct state {
  std::string name;
  std::string label;
};

/// A hidden Markov model of DNA.
///
/// Its probabilities are one vector of rows that each sum to 1: the start; each state's `next`
/// followed by its `end`; then the four letters for each state and context. Expected counts and
/// gradients have the same layout. A context numbers the letters before in base 4, oldest first.
struct model {
  model() = default;
  /// All probabilities are 0.
  model(std::vector<state> states, std::size_t order);

  std::vector<state> states;
  std::size_t order = 0;
  bool has_end = false;  ///< Whether a path must finish through an `end`.
  std::vector<double> probabilities;

  /// References to the entries that training leaves alone, and to those that it keeps equal.
  std::vector<std::string> freeze;
  std::vector<std::vector<std::string>> tie;
  /// The posterior at which islands are cut. Without one, they follow the best path.
  std::optional<double> threshold;
  /// The GC share of the genome that the model is meant for, if not the share that it emits.
  std::optional<double> genome_gc;
  /// Whether its islands mean something only in a genome that has lost CpGs elsewhere.
  bool needs_depletion = false;

  std::size_t size() const { return states.size(); }
  std::size_t contexts() const { return std::size_t{1} << (2 * order); }

  static std::size_t start_at(std::size_t i) { return i; }
  std::size_t next_at(std::size_t i, std::size_t j) const { return size() + i * (size() + 1) + j; }
  std::size_t end_at(std::size_t i) const { return next_at(i, size()); }
  std::size_t emit_at(std::size_t i, std::size_t context, std::size_t base = 0) const {
    return next_at(size(), 0) + (i * contexts() + context) * 4 + base;
  }

  double start(std::size_t i) const { return probabilities[start_at(i)]; }
  double next(std::size_t i, std::size_t j) const { return probabilities[next_at(i, j)]; }
  double end(std::size_t i) const { return probabilities[end_at(i)]; }
  double emit(std::size_t i, std::size_t context, std::size_t base) const {
    return probabilities[emit_at(i, context, base)];
  }

  std::vector<std::size_t> row_sizes() const;
  /// The letters of a context, as in "AC".
  std::string context_name(std::size_t context) const;

  /// The distinct labels, in the order of the states. Results give a label by its index here.
  std::vector<std::string> labels() const;
  std::vector<std::size_t> label_of_states() const;
  /// Throws an `error` that lists the labels, if this is none of them.
  std::size_t label_index(std::string_view label) const;

  /// The places in `probabilities` of a reference: `start`, `next`, `end` or `emit` for all states,
  /// or `STATE.start`, `STATE.end`, `STATE.next[.STATE]`, `STATE.emit[.CONTEXT][.LETTER]`. Empty if
  /// it names nothing.
  std::vector<std::size_t> entries(std::string_view reference) const;
};

/// The same model with its states in the order given.
model reordered(const model& source, const std::vector<std::size_t>& order);

}  // namespace dnadice::hmm
