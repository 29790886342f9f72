#pragma once

#include <array>
#include <string>

#include "dnadice/align/scores.hpp"
#include "dnadice/kernel/grid.hpp"
#include "dnadice/support/model_file.hpp"

namespace dnadice::align {

/// A pair HMM (Durbin et al. 1998, chapter 4), or expected counts in the same shape.
/// A path starts as if after a match.
struct pair_model {
  static constexpr std::size_t end = 3;

  /// `next[from][to]`, and last the probability of ending. If none is set, ending is free.
  grid::by_state<std::array<double, 4>> next{};
  std::array<double, 16> pairs{};  ///< By query base, then target base. They sum to 1 together.
  std::array<double, 4> inserted{};
  std::array<double, 4> deleted{};

  bool operator==(const pair_model&) const = default;
  bool has_end() const { return next[0][end] + next[1][end] + next[2][end] > 0; }
};

bool is_pair_model(const model_value& file);
pair_model read_pair_model(const model_value& file);
std::string format_pair_model(const pair_model& model);

/// Scores in hundredths of a natural logarithm: the log-odds of a path against emitting every
/// letter alone. Insertions and deletions are averaged.
scores to_scores(const pair_model& model);

}  // namespace dnadice::align
