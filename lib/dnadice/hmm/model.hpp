#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dnadice/hmm/definition.hpp"

namespace dnadice::hmm {

inline constexpr std::size_t most_states = 10'000;
inline constexpr std::size_t highest_order = 5;

/// The index of what a model lacks: a silent state's table, or an impossible move's parameter.
inline constexpr std::size_t absent = SIZE_MAX;
/// Where the edges of the start come from, and where those of the end lead.
inline constexpr std::uint32_t outside = UINT32_MAX;

struct state {
  std::string name;
  std::string label;
  char strand = '.';           ///< '+' for a mirrored state, and '-' for its twin.
  std::size_t table = absent;  ///< An index in `model::tables()`.
  std::size_t defined_by = 0;  ///< An index in `definition::states`.

  bool silent() const { return table == absent; }
};

struct edge {
  std::uint32_t from;
  std::uint32_t to;
};

/// The probability of a symbol in a context is weights()[first + context × symbols + symbol]. A
/// context numbers `order` neighbours of the letter, the farthest as the highest digit.
struct emission_table {
  std::size_t first;
  std::size_t order;
  /// Whether those neighbours follow the letter, as they do for a twin on the other strand.
  bool looks_ahead;
};

struct model_structure;

/// A hidden Markov model. It is valid from its construction on, and cheap to copy.
///
/// It has two views. The *automaton* is what the kernel runs: states that emit one letter or none,
/// edges and emission tables, into which lengths, words, motifs and twins are expanded. The
/// *parameters* are what training changes: the rows of the definition, each of which sums to 1.
class model {
 public:
  /// Throws a `definition_error`.
  explicit model(hmm::definition defined);
  /// A model with every transition. `rows` holds the start; each state's `next` followed by its
  /// `end`; then the symbols for each state and context.
  model(const std::vector<state>& states, std::size_t order, const std::vector<double>& rows,
        dnadice::alphabet symbols = {});

  /// With the present parameters.
  hmm::definition definition() const;
  const dnadice::alphabet& alphabet() const;
  /// The value of one of `definition::settings`. A flag is 1 or 0.
  std::optional<double> setting(std::string_view key) const;

  // The automaton.

  std::size_t size() const { return states().size(); }
  const std::vector<state>& states() const;
  /// Sorted by `from`, then by `to`. Some may weigh 0.
  const std::vector<edge>& edges() const;
  const std::vector<emission_table>& tables() const;
  /// The silent states, each before those that it leads to.
  const std::vector<std::uint32_t>& silent_states() const;
  /// Whether a path must finish along an edge to `outside`. If not, it stops at its last letter.
  bool has_end() const;
  /// The highest order of a table.
  std::size_t order() const;
  /// The probability of each edge, then the entries of the tables.
  const std::vector<double>& weights() const { return values_->weights; }

  double start(std::size_t i) const { return next(outside, i); }
  double next(std::size_t i, std::size_t j) const;
  double end(std::size_t i) const { return next(i, outside); }
  /// A context that is longer than the state's own loses its farthest letters.
  double emit(std::size_t i, std::size_t context, std::size_t symbol) const;

  /// The distinct labels of the emitting states. Results give a label by its index here.
  const std::vector<std::string>& labels() const;
  /// `absent` for a silent state.
  const std::vector<std::size_t>& label_of_states() const;
  /// Throws an `error` that lists the labels, if this is none of them.
  std::size_t label_index(std::string_view label) const;

  // The parameters.

  const std::vector<double>& parameters() const { return values_->parameters; }
  const std::vector<std::size_t>& row_sizes() const;
  /// The same structure with other values. Throws an `error` unless each row is a distribution.
  model with_parameters(std::vector<double> parameters) const;

  /// Turns the expected uses of `weights()` into counts of `parameters()`.
  std::vector<double> parameter_counts(std::span<const double> uses) const;
  /// The pseudocounts that draw tables with `smooth` towards the lower orders of these counts.
  /// Empty if no table has it.
  std::vector<double> smoothing(std::span<const double> counts) const;

  /// Places in `parameters()`, for states of the definition. `next_at` and `emit_at` are `absent`
  /// where it has no such move or table.
  static std::size_t start_at(std::size_t i) { return i; }
  std::size_t next_at(std::size_t i, std::size_t j) const;
  std::size_t end_at(std::size_t i) const;
  std::size_t emit_at(std::size_t i, std::size_t context = 0, std::size_t symbol = 0) const;

  /// The places of a reference: `start`, `next`, `end`, `emit` or `length` for all states, or
  /// `STATE.start`, `STATE.end`, `STATE.length`, `STATE.next[.STATE]` or
  /// `STATE.emit[.CONTEXT][.SYMBOL]`. Empty if it names nothing. One state's moves come in the
  /// order of all states, so that ties match them, and those that it lacks are `absent`.
  std::vector<std::size_t> entries(std::string_view reference) const;
  const std::vector<std::string>& freeze() const;
  const std::vector<std::vector<std::string>>& tie() const;

 private:
  struct values {
    std::vector<double> parameters;
    std::vector<double> weights;
  };

  std::shared_ptr<const model_structure> structure_;
  std::shared_ptr<const values> values_;
};

}  // namespace dnadice::hmm
