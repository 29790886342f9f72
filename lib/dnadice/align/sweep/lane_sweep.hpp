// The grid in SIMD lanes, for fixed scores. Each lane has a pair of its own, or the lanes share
// one pair as a `wavefront`.
#pragma once

#include <cstddef>
#include <cstdint>

#include "dnadice/align/sweep/grid_rules.hpp"

namespace dnadice::align {

inline constexpr std::size_t step_columns = 4;

/// A letter's code is its `letter_index`. This one fills lanes past a sequence's end.
inline constexpr std::uint8_t filling_code = scored_letters.size();

/// Arrays hold integers of `score_bytes`. Those said to be in lanes are aligned to a register.
struct lane_sweep {
  const grid_rules* rules;
  std::size_t score_bytes;  ///< 2, 4 or 8. With 2, gaps must not be rewarded.
  std::int64_t floor;       ///< The score of starting afresh, if local.
  bool wavefront;
  bool one_query;    ///< Whether it serves all lanes. The target's filling then scores 0.
  bool keeps_sides;  ///< Otherwise one side is updated in place.
  std::size_t rows;
  std::size_t band_rows;
  std::size_t steps;

  letter_set query_letters;
  letter_set target_letters;
  const void* query;   ///< [rows + 1] codes, from 1; in lanes unless there is one query.
  const void* target;  ///< The codes of each step's columns, at these strides.
  std::ptrdiff_t target_step;
  std::ptrdiff_t target_column;
  const void* top;         ///< [steps][step_columns] edges into the first lane, or into every lane.
  const void* first_side;  ///< [rows + 1] edges in lanes. Row 0 is the one above.

  void* sides;      ///< [steps + 1][rows + 1] edges in lanes: what enters each step.
  void* last_side;  ///< [rows + 1] edges in lanes: what leaves each lane of a wavefront.
  void* tops;       ///< [steps][bands + 1][step_columns] edges in lanes: what enters each band.
  void* peaks;      ///< [steps][bands] in lanes: the best score that ends in a pair, if local.

  std::size_t bands() const { return (rows + band_rows - 1) / band_rows; }
  void run() const;
};

/// The lanes of this processor's registers.
std::size_t lane_count(std::size_t score_bytes);

}  // namespace dnadice::align
