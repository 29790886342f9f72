#pragma once

#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "dnadice/kernel/automaton.hpp"
#include "dnadice/kernel/blocks/block_list.hpp"

namespace dnadice {

/// An automaton's edges in the order in which one step takes them: those into the emitting states,
/// which leave the vector before the letter, then those into the silent states, which leave the
/// vector after it. Backward, it is the same for the automaton with every edge reversed.
///
/// An *arc* is an edge in that order. Edges that weigh nothing are left out, and a state with no
/// way in gets one from an extra state, which never has any weight.
struct edge_walk {
  static constexpr std::uint32_t none = UINT32_MAX;

  /// States are numbered times `most_lanes` here, and so are columns: both are places in a vector.
  struct target {
    std::uint32_t state;
    std::uint32_t column;
  };
  /// Consecutive targets that take the same instructions.
  struct group {
    std::uint32_t degree;
    bool first_table;  ///< Their columns are those of the first table.
    bool unit;         ///< Their one arc weighs one.
    bool sole;         ///< Their one arc is its source's only way to an emitting state.
    std::uint32_t count = 0;

    auto kind() const { return std::tuple(degree, first_table, unit, sole); }
  };
  /// A state's arcs, which ascend by their sources. All but the first are *choices*.
  struct way_in {
    std::uint32_t first_arc = 0;
    std::uint32_t first_choice = 0;
    std::uint32_t degree = 1;
    bool silent = false;
  };

  /// `places` has the place of each column in a row of emissions.
  edge_walk(const automaton& moves, direction way, arithmetic math,
            std::span<const std::uint32_t> places, std::size_t first_table_columns);

  std::vector<target> targets;
  std::vector<group> emitting_groups;
  std::vector<group> silent_groups;
  std::vector<target> masks;
  std::size_t emitting_count = 0;
  /// Whether there are several states, all of which emit, have an arc from each, and come in order.
  bool is_complete = false;
  std::vector<way_in> ways_in;  ///< For each state, the extra one included.

  std::vector<std::uint32_t> sources;  ///< For each arc, as a place.
  std::vector<std::uint32_t> edges;    ///< For each arc, its index in the automaton.
  std::vector<double> log_weights;

  /// A history keeps only the states that have an arc into a state with choices. These are their
  /// places in a vector, and for such arcs the place of the source in a row of the history.
  std::vector<std::uint32_t> kept;
  std::vector<std::uint32_t> kept_sources;
  /// The places of the states that are the source of no `sole` arc.
  std::vector<std::uint32_t> shared_sources;

  /// The logarithm of the weight of reaching each state from outside, before any letter.
  std::vector<double> log_start;

  std::size_t states() const { return ways_in.size() - 1; }
  std::size_t choice_count() const { return sources.size() - targets.size(); }
  std::size_t source(std::size_t arc) const { return sources[arc] / most_lanes; }
  std::size_t arc_between(std::size_t from, std::size_t to) const;

  /// One way to reach a state before any letter: from outside, or from a silent state.
  struct opening {
    std::uint32_t from;
    std::uint32_t edge;
    double log_weight;  ///< Of all that leads along it.
  };
  std::vector<opening> openings(std::size_t state) const;
  /// Adds to the edges' uses those that lead to `starts[state]` first letters in each state.
  void count_openings(std::vector<double> starts, std::span<double> edge_uses) const;

 private:
  void open_from_outside();

  arithmetic math_;
  std::vector<opening> direct_;  ///< For each state, its edge from outside.
};

/// The logarithm of the sum of weights that are held as logarithms; their maximum, if tropical.
double log_sum(std::span<const double> logarithms, arithmetic math);

}  // namespace dnadice
