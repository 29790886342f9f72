// Leaves out the cells that no best global alignment passes, so that similar sequences cost little.
#pragma once

#include <span>

#include "dnadice/align/sweep/tile.hpp"

namespace dnadice::align {

/// The edge out of a cell that was left out.
inline constexpr score_edge pruned_edge{INT64_MIN / 2, INT64_MIN / 2};

/// Sweeps start in a narrow band, which widens until it is proved to hold every best alignment
/// (Ukkonen 1985). A cell is also dropped once a perfect rest could not lift it to the best score
/// so far (Fickett 1984). Scores on a best alignment are then exact, and no other is too high.
class pruning {
 public:
  pruning(const grid_rules& rules, letter_pair pair);

  /// False if the mode or the scores allow none, or the first band would save too little.
  bool active() const { return active_; }

  /// Whether a best alignment may leave cell (i, j) by this edge.
  bool keeps(std::size_t i, std::size_t j, const score_edge& edge) const;

  /// Takes the best score of the sweeps so far. Returns whether another sweep is needed.
  bool widen(std::int64_t score);

  /// Raises the edges into a tile to scores that their cells are sure to reach, so that they lie
  /// as close together as narrow integers need. `top` begins with the corner.
  void mend(std::span<score_edge> top, std::span<score_edge> left) const;

 private:
  std::int64_t height_;
  std::int64_t width_;
  std::int64_t pair_;  ///< No pair of letters earns more.
  std::int64_t space_;
  std::int64_t gap_;
  std::int64_t most_spaces_;
  std::int64_t floor_ = pruned_edge.diagonal / 2;
  bool active_;
};

}  // namespace dnadice::align
