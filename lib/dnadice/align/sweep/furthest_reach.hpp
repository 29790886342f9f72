// The grid turned inside out, for similar sequences: for each penalty in turn, how far each
// diagonal gets (Ukkonen 1985; Myers 1986; Marco-Sola et al. 2021). Work follows the square of the
// least penalty, not the lengths.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <optional>
#include <vector>

#include "dnadice/align/scoring/comparable_pair.hpp"

namespace dnadice::align {

/// A match is free. `mismatch` and `space` are above 0.
struct penalties {
  static constexpr int largest = 128;

  int mismatch;
  int space;
  int gap;
};

/// Holds its memory from one sweep to the next. Cell (i, j) lies on diagonal j − i.
struct furthest_reach {
  struct free_block {
    void operator()(std::int32_t* block) const { std::free(block); }
  };

  comparable_pair codes;
  int height = 0;
  int width = 0;
  penalties costs{};
  /// For each penalty, the last row that each diagonal reaches with no more, from diagonal 0.
  std::vector<const std::int32_t*> fronts;
  std::unique_ptr<std::int32_t, free_block> memory;
  std::size_t capacity = 0;

  /// The least penalty of a global alignment. Gives up as soon as it seems to need more than
  /// `most_cells`, of four bytes each.
  std::optional<int> sweep(std::size_t most_cells);

  /// Whether the least penalty at (i, j) is at most this. It never falls along a diagonal.
  bool reaches(int i, int j, int penalty) const {
    return penalty >= 0 && (i == j || costs.gap + costs.space * std::abs(j - i) <= penalty) &&
           fronts[penalty][j - i] >= i;
  }
};

}  // namespace dnadice::align
