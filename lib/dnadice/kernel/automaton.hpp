#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "dnadice/kernel/arithmetic.hpp"

namespace dnadice {

/// A weighted automaton, as a list of edges. A path weighs the product of its edges, and of what
/// each state on it that is not silent makes of a letter.
struct automaton {
  /// Paths hold a state in 16 bits.
  static constexpr std::size_t most_states = 65'535;
  /// Where the edges of the start come from, and where those of the end lead.
  static constexpr std::uint32_t outside = UINT32_MAX;
  static constexpr std::uint32_t no_column = UINT32_MAX;

  struct edge {
    std::uint32_t from;
    std::uint32_t to;
    double log_weight;
  };

  /// For each state, the column of weights by which it reads a letter; `no_column` if it is silent.
  std::vector<std::uint32_t> columns;
  /// At most one joins any two states.
  std::vector<edge> edges;
  /// The silent states, each before those that it leads to.
  std::vector<std::uint32_t> silent = {};
  /// Whether a path must finish along an edge to `outside`. If not, it stops at its last letter.
  bool has_end = false;
  /// Empty, or for each state a second column, which weighs its letters too but is not counted.
  std::vector<std::uint32_t> masks = {};

  std::size_t size() const { return columns.size(); }
  bool is_silent(std::size_t state) const { return columns[state] == no_column; }
};

}  // namespace dnadice
