#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "dnadice/kernel/automaton.hpp"
#include "dnadice/kernel/blocks/block_list.hpp"

namespace dnadice {

/// Where a table lies in memory, and in a row of emissions.
struct table_layout {
  std::size_t columns;
  std::size_t pitch;  ///< From row to row. `most_lanes` numbers may be touched after the last.
  std::size_t place;
};

/// An automaton's edges in the order in which one step takes them: those into the emitting states,
/// which leave the vector before the letter, then those into the silent states, which leave the
/// vector after it. Backward, it is the same for the automaton with every edge reversed.
///
/// An *arc* is an edge in that order. Edges that weigh nothing are left out, and a state with no
/// way in gets one from an extra state, which never has any weight. A vector has the
/// states in that order too, with the extra one last. A *place* is an index times `most_lanes`.
struct edge_walk {
  static constexpr std::uint32_t none = UINT32_MAX;

  /// The kernels have code of their own for each degree up to this.
  static constexpr std::uint32_t small_degree = 4;

  /// Consecutive targets that take the same instructions.
  struct group {
    std::uint32_t degree;
    bool unit;  ///< Their one arc weighs one.
    bool link;  ///< Their one arc is a link.
    /// They come in eights, and each has the next column of the table to itself. The rows of the
    /// lanes are then transposed in registers, as the walk reaches them.
    bool square = false;
    std::uint32_t table = 0;  ///< Unless they are square, it only tells the first from the rest.
    std::uint32_t count = 0;

    auto kind() const { return std::tuple(degree, unit, link); }
  };
  /// A state's arcs, which ascend by their sources. All but the first are *choices*.
  struct way_in {
    std::uint32_t first_arc = 0;
    std::uint32_t first_choice = 0;
    std::uint32_t degree = 1;
    bool silent = false;
  };

  edge_walk(const automaton& moves, direction way, arithmetic math);
  /// Reads each column at its entry of `places`, a place in a row of emissions. It
  /// first reorders the columns of the tables from the `first_arranged` on, so that groups become
  /// square.
  void place_columns(const automaton& moves, std::span<const table_layout> tables,
                     std::span<std::uint32_t> places, std::optional<std::size_t> first_arranged);

  std::vector<std::uint32_t> order;     ///< The states of a vector.
  std::vector<std::uint32_t> place_of;  ///< Each state in a vector.
  std::vector<group> emitting_groups;
  std::vector<group> silent_groups;
  /// For each emitting target, places in a row of emissions. There may be no masks.
  std::vector<std::uint32_t> columns, masks;
  std::vector<std::uint32_t> square_columns;  ///< How many each table starts with.
  std::size_t emitting_count = 0;
  /// Whether there are several states, all of which emit, have an arc from each, and come in order.
  bool is_complete = false;
  std::vector<way_in> ways_in;  ///< For each state, the extra one included.

  std::vector<std::uint32_t> sources;  ///< For each arc, as a place.
  std::vector<std::uint16_t> source_states;
  std::vector<std::uint32_t> edges;  ///< For each arc, its index in the automaton.
  std::vector<double> log_weights;

  /// A history keeps only the states that have an arc into a state with choices. These are their
  /// places in a vector, and for such arcs the place of the source in a row of the history. If
  /// they would be most of the states, it keeps whole vectors, which need no copying.
  std::vector<std::uint32_t> kept;
  std::vector<std::uint32_t> kept_sources;

  /// Backward, an arc that is the only way into an emitting state is a *link*, unless it lies on a
  /// cycle of such arcs. An end is a way in too: subtracting its uses would wipe out a rare arc's.
  /// These are their targets, each before its source.
  std::vector<std::uint32_t> link_targets;
  /// If there are any: for each place, the place that one of its links leads to, or else the extra
  /// state's; and the places of the source and target of each further link.
  std::vector<std::uint32_t> first_links;
  std::vector<std::array<std::uint32_t, 2>> further_links;

  /// The logarithm of the weight of reaching each state from outside, before any letter.
  std::vector<double> log_start;

  std::size_t states() const { return ways_in.size() - 1; }
  std::size_t choice_count() const { return sources.size() - states(); }
  std::size_t source(std::size_t arc) const { return source_states[arc]; }
  bool keeps_whole_vectors() const { return kept.size() > states(); }
  std::size_t arc_between(std::size_t from, std::size_t to) const;

  /// One way to reach a state before any letter: from outside, or from a silent state.
  struct opening {
    std::uint32_t from;
    std::uint32_t edge;
    double log_weight;  ///< Of all that leads along it.
  };
  std::vector<opening> openings(std::size_t state) const;
  /// Links are not counted step by step, since what flows into a state flows out. This sets their
  /// uses from those of the other arcs, and from each place's `inflow` that is along no arc.
  void count_links(std::vector<double> inflow, std::span<double> arc_uses) const;
  /// Adds to the edges' uses those that lead to `starts[state]` first letters in each state.
  void count_openings(std::vector<double> starts, std::span<double> edge_uses) const;

 private:
  void choose_kept_states();
  void open_from_outside();

  arithmetic math_;
  std::vector<opening> direct_;  ///< For each state, its edge from outside.
};

/// The logarithm of the sum of weights that are held as logarithms; their maximum, if tropical.
double log_sum(std::span<const double> logarithms, arithmetic math);

}  // namespace dnadice
