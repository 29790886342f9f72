#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "dnadice/kernel/sparse/edge_walk.hpp"

namespace dnadice {

// Every vector here holds `most_lanes` numbers for each state, one for each block.

inline constexpr std::size_t few_symbols = 4;

/// The letters that the lanes read.
struct lane_letters {
  std::span<const table_layout> tables;
  const std::uint32_t* symbols;  ///< For each table and lane, those of all steps.
  std::size_t pitch;
  const double* starting;  ///< 1 for a lane whose first step starts its chain, or else 0.
  /// Null, or the first table's symbols step by step, if all are below `few_symbols`. A shuffle
  /// then picks each lane's weight from a column.
  const std::int32_t* few;
};

/// A walk's weights, in one arithmetic.
struct walk_weights {
  const double* arcs;
  const double* start;  ///< In the order of a vector, as is `finish`.
  const double* finish;
  const double* const* tables;
  /// For each target that reads the first table, its weights of the first `few_symbols` symbols.
  const double* picks;
};

/// The working memory of `advance`.
struct walk_state {
  double* vector;
  double* spare;
  double* emissions;
  double* scales;         ///< Grows by what each lane was divided by: an exponent or a logarithm.
  double* history;        ///< If not null, takes a row of the kept states after each step.
  std::uint8_t* choices;  ///< If not null, takes for each choice the lanes in which it led so far.
};

/// Sets of states whose posteriors are summed.
struct state_sets {
  /// Where each set's sum is in a vector of posteriors: at its one member, at the extra state if it
  /// has none, or else after the states.
  std::vector<std::uint32_t> places;
  std::vector<std::uint32_t> sizes;    ///< Of the sets with several members.
  std::vector<std::uint32_t> members;  ///< Their places, set after set.

  state_sets(const edge_walk& walk, std::span<const std::uint32_t> set_of, std::size_t count);
};

/// The working memory of `share_back`.
struct share_state {
  double* posteriors;     ///< Of the states after the step, and afterwards of those before.
  double* spare;          ///< Starts as zeros.
  const double* history;  ///< The row after the step.
  const state_sets* sets;
  double* sums;               ///< If not null, takes a row of the sets for each step.
  double* const* table_uses;  ///< If not null, the sets are the columns, and are added to these.
  double* arc_uses;           ///< May be null. Links are left out.
  double* arc_totals;         ///< Further uses of each arc, already summed over the lanes.
  double* starts;             ///< Grows by the posteriors of the chains' first letters.
};

/// The chain recurrence along an edge list, for one semiring, compiled for this processor.
struct sparse_kernels {
  /// Takes the steps [from, to).
  void (*advance)(const edge_walk&, const walk_weights&, const lane_letters&, walk_state&,
                  std::size_t from, std::size_t to);

  /// Goes back over those steps. A state's posterior is shared among its arcs in proportion to what
  /// each brought it, so this needs neither emissions nor scales. Not tropical.
  void (*share_back)(const edge_walk&, const walk_weights&, const lane_letters&, share_state&,
                     std::size_t from, std::size_t to);
};

const sparse_kernels& sparse_kernels_for(arithmetic math);

/// In place, for whole vectors. Logarithms are above `least_exponent`, or −∞.
void take_exponentials(std::span<double> vector);
void take_logarithms(std::span<double> vector);
inline constexpr double least_exponent = -640;

}  // namespace dnadice
