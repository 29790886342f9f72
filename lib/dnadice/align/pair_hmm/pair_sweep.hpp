// The grid under a pair HMM: a forward sweep, then the posterior handed back from the last cell.
#pragma once

#include <functional>
#include <vector>

#include "dnadice/align/alignment.hpp"
#include "dnadice/align/pair_hmm/pair_model.hpp"
#include "dnadice/align/pair_hmm/pair_square.hpp"

namespace dnadice::align {

/// How much of the posterior passes through one square of the grid.
struct square_shares {
  std::size_t top;  ///< Its first cell.
  std::size_t left;
  const square_cells& cells;
  move_table moves;  ///< Summed over its cells.

  /// Calls `visit(i, j, shares by last column)` from the last column to the first, and upwards in
  /// each. It skips cells whose share is negligible.
  void for_each_cell(const auto& visit) const {
    const std::size_t rows = cells.shape.lane_rows();
    for (std::size_t column = cells.shape.width; column-- > 0;) {
      for (std::size_t lane = square_shape::lanes; lane-- > 0;) {
        for (std::size_t r = rows; r-- > 0;) {
          const grid::by_state<double> shares = cells.at(lane, r, column);
          if (shares[0] + shares[1] + shares[2] > 0)
            visit(top + lane * rows + r, left + column, shares);
        }
      }
    }
  }
};

/// Sees each square after all the squares that it leads to, and none with a negligible share.
using share_visitor = std::function<void(const square_shares&)>;

/// The log-probability of the pair over all paths. An ambiguous letter sums over its bases.
double sum_paths(const pair_model& model, letter_pair pair, const share_visitor& visit = {});

/// That of the most probable path, whose cells have shares of 1.
double viterbi(const pair_model& model, letter_pair pair, const share_visitor& visit = {});

/// The bases of each letter, from index 1. Index 0 has none.
std::vector<base_set> sets_of(std::string_view letters);

/// Calls `visit(base)` for each base that an IUPAC letter stands for.
void for_each_base(unsigned bases, const auto& visit) {
  for (unsigned base = 0; base < 4; ++base) {
    if ((bases >> base & 1U) != 0) visit(base);
  }
}

/// What each state emits for a query letter and a target letter, given as sets of bases.
grid::by_state<double> emissions(const pair_model& model, unsigned query, unsigned target);

}  // namespace dnadice::align
