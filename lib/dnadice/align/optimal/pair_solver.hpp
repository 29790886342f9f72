#pragma once

#include "dnadice/align/optimal/traceback.hpp"
#include "dnadice/align/sweep/blocks.hpp"

namespace dnadice::align {

/// Finds the best ends of a pair of any size, and shows `walker` the tiles that it wants.
void solve_pair(letter_pair pair, const grid_rules& rules, tracer& walker);

/// This thread's tile.
tile& workspace();

/// Row 0 and column 0 of a grid.
class outer_borders {
 public:
  outer_borders(const grid_rules& rules, std::size_t height, std::size_t width);
  borders get() const { return {top_, left_}; }

 private:
  border_line top_;
  border_line left_;
};

}  // namespace dnadice::align
