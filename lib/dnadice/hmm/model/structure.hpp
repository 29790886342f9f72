// What the models of one definition share, and the steps that build it: check.cpp, parameters.cpp
// and expand.cpp. weights.cpp then maps parameters to weights, and counts back.
#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "dnadice/hmm/model.hpp"
#include "dnadice/hmm/model/spelling.hpp"

namespace dnadice::hmm {

/// Where a defined state's rows start in the parameters.
struct state_rows {
  std::size_t next = 0;
  std::vector<std::size_t> targets = {};  ///< The node of each entry of `next`, in rising order.
  std::size_t emit = absent;
  std::size_t emit_size = 0;
  std::size_t order = 0;
  std::size_t length = absent;
  std::size_t length_size = 0;

  std::size_t end() const { return next + targets.size(); }
};

/// How an emission table comes from the parameters.
struct table_source {
  std::size_t first = absent;      ///< Of its rows. A letter of a fixed word has none.
  std::size_t order = 0;           ///< Of those rows, which forbidden words may exceed.
  std::vector<bool> allowed = {};  ///< For each entry of the table. Empty if all are.
  bool complemented = false;

  bool operator==(const table_source&) const = default;
};

/// A defined move into a mirrored state, whose twin makes it backwards.
struct reversed_move {
  std::size_t from;
  std::size_t to;
  std::size_t parameter;
};

/// A *node* is a defined state or, at that index plus the number of states, its twin. An edge
/// weighs the product of two *factors*. These are the parameters, 1 and ½, then for each length of
/// a table the chances of going on and of leaving, then the probability of each reversed move.
struct model_structure {
  explicit model_structure(definition checked)
      : defined(std::move(checked)), letters(defined.alphabet) {}

  definition defined;
  spelling letters;
  std::unordered_map<std::string, std::size_t> node_of;
  bool has_end = false;

  std::vector<state_rows> rows;
  std::vector<std::size_t> shared_rows;  ///< Where each shared emission starts.
  std::vector<std::size_t> row_sizes;
  std::size_t first_emission = 0;
  std::size_t first_length = 0;
  std::size_t parameter_count = 0;

  std::vector<state> states;
  std::vector<edge> edges;
  std::vector<std::pair<std::size_t, std::size_t>> edge_factors;
  std::vector<reversed_move> reversed_moves;
  std::vector<emission_table> tables;
  std::vector<table_source> table_sources;
  std::size_t weight_count = 0;
  std::size_t order = 0;
  std::vector<std::uint32_t> silent_states;
  std::vector<std::string> labels;
  std::vector<std::size_t> label_of_states;

  std::size_t size() const { return defined.states.size(); }
  std::size_t state_of(std::size_t node) const { return node % size(); }
  /// An unmirrored state is its own image.
  std::size_t image_of(std::size_t node) const {
    return defined.states[state_of(node)].mirror ? (node + size()) % (2 * size()) : node;
  }
  std::size_t next_at(std::size_t state, std::size_t node) const;

  std::size_t one() const { return parameter_count; }
  std::size_t half() const { return parameter_count + 1; }
  /// The factor for going on after the length at this parameter. The next is for leaving.
  std::size_t going_on(std::size_t length) const {
    return parameter_count + 2 + 2 * (length - first_length);
  }
  std::size_t reversed(std::size_t move) const { return going_on(parameter_count) + move; }

  [[noreturn]] void fail(std::size_t state, std::string key, std::string problem) const {
    throw definition_error({"state", state, defined.states[state].name, std::move(key)},
                           std::move(problem));
  }
};

/// Checks names, sizes and rows, and finds the nodes. Fills in rows that a lower order implies.
void check_definition(model_structure& shape);
void check_references(const model_structure& shape);
/// Why these are no distribution. Empty if they are one.
std::string fault_of_row(std::span<const double> row);

/// Gives every row its place, and returns the parameters.
std::vector<double> lay_out_parameters(model_structure& shape);
definition definition_at(const model_structure& shape, std::span<const double> parameters);
/// Rounds each shaped length to the mean that its file will hold.
void round_lengths(const model_structure& shape, std::span<double> parameters);
std::vector<std::size_t> entries_of(const model_structure& shape, std::string_view reference);

/// Builds the automaton.
void expand(model_structure& shape);

/// Takes the probability from entries that no table allows.
void drop_forbidden(const model_structure& shape, std::span<double> parameters);
std::vector<double> weights_at(const model_structure& shape, std::span<const double> parameters);
std::vector<double> counts_of_uses(const model_structure& shape, std::span<const double> parameters,
                                   std::span<const double> uses);

}  // namespace dnadice::hmm
