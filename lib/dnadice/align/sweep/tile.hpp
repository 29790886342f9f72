// A tile is a part of the grid that is swept at once, in scores relative to its corner so that
// narrow integers hold them. It keeps checkpoints, from which any patch of cells is recomputed.
#pragma once

#include <span>
#include <vector>

#include "dnadice/align/alignment.hpp"
#include "dnadice/align/sweep/lane_sweep.hpp"
#include "dnadice/support/simd/aligned.hpp"

namespace dnadice::align {

/// The cells (i, j) with top < i ≤ top + height and left < j ≤ left + width.
struct rectangle {
  std::size_t top;
  std::size_t left;
  std::size_t height;
  std::size_t width;

  std::size_t bottom() const { return top + height; }
  std::size_t right() const { return left + width; }
  bool contains(std::size_t i, std::size_t j) const {
    return i > top && i <= bottom() && j > left && j <= right();
  }
};

/// The edges into a rectangle. `top` begins with its corner, and `left` below it.
struct borders {
  std::span<const score_edge> top;
  std::span<const score_edge> left;
};

/// A few cells with their scores by last column.
struct patch {
  static constexpr std::size_t most_rows = 16;
  rectangle area{};
  std::array<std::array<grid::by_state<std::int64_t>, step_columns>, most_rows> cells;

  const grid::by_state<std::int64_t>& at(std::size_t i, std::size_t j) const {
    return cells[i - area.top - 1][j - area.left - 1];
  }
};

/// Holds its memory from one sweep to the next.
class tile {
 public:
  /// A tile that hands on its bottom has a multiple of this many rows.
  static constexpr std::size_t row_multiple = 64;

  /// Sweeps part of one pair. `pair_view` needs the `checkpoints`.
  void sweep(const grid_rules& rules, letter_pair pair, rectangle area, borders entering,
             bool checkpoints);
  /// Sweeps whole pairs, one to a lane; `area` and `entering` fit the largest.
  void sweep(const grid_rules& rules, std::span<const letter_pair> pairs, rectangle area,
             borders entering, bool checkpoints);

  /// The best score in a lane, whose target has `width` letters. All lanes must have had one query,
  /// and scores narrower than 64 bits. It needs no checkpoints.
  std::int64_t best_score(std::size_t lane, std::size_t width) const;

  /// The edges out of a tile of one pair, without the corner. Its width is a multiple of a step.
  void copy_bottom(std::span<score_edge> out) const;
  void copy_right(std::span<score_edge> out) const;

  /// One pair's cells, valid until the next sweep.
  class pair_view {
   public:
    pair_view(const tile& swept, letter_pair pair, std::size_t lane = 0);

    const grid_rules& rules() const { return *swept_.rules_; }
    letter_pair letters() const { return pair_; }
    const rectangle& area() const { return area_; }

    /// The best score at (i, j), where j is a multiple of `step_columns`.
    std::int64_t checkpoint(std::size_t i, std::size_t j) const;
    /// Recomputes the patch that holds (i, j), down to row i.
    void recompute(std::size_t i, std::size_t j, patch& out) const;
    /// The best local score, or `floor` if that is more. Lists a cell in the last row of each
    /// patch that may reach it.
    std::int64_t peak(std::int64_t floor,
                      std::vector<std::pair<std::size_t, std::size_t>>& cells) const;

   private:
    struct place {
      std::size_t lane;
      std::size_t row;  ///< Within the lane, from 1; 0 is the row above the tile.
      std::size_t step;
    };
    place locate(std::size_t i, std::size_t left_column) const;

    const tile& swept_;
    letter_pair pair_;
    rectangle area_;
    std::size_t lane_;
  };

 private:
  void plan(const grid_rules& rules, rectangle area, std::int64_t corner, bool wavefront,
            bool checkpoints);
  template <class T>
  void load_and_run(std::span<const letter_pair> pairs, borders entering);
  template <class T>
  void load_queries(std::span<const letter_pair> pairs, T* codes);
  template <class T>
  void load_targets(std::span<const letter_pair> pairs, T* codes);
  void run(std::span<const letter_pair> pairs, borders entering);

  std::int64_t score(const void* array, std::size_t index, std::size_t lane) const;
  score_edge edge(const void* array, std::size_t index, std::size_t lane) const {
    return {score(array, 2 * index, lane), score(array, 2 * index + 1, lane)};
  }

  const grid_rules* rules_ = nullptr;
  rectangle area_{};
  std::int64_t base_ = 0;
  std::size_t lanes_ = 0;
  lane_sweep job_{};
  aligned_vector<unsigned char> memory_;
};

}  // namespace dnadice::align
