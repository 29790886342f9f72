// The grid under a pair HMM: a forward sweep, then the posterior or one path from the last cell
// back.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "dnadice/align/alignment.hpp"
#include "dnadice/align/pair_hmm/pair_model.hpp"
#include "dnadice/align/pair_hmm/pair_square.hpp"
#include "dnadice/support/random.hpp"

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
          const grid::by_state<double> shares = cells.in_lane(lane, r, column);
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

/// That of the most probable path.
double viterbi(const pair_model& model, letter_pair pair);

/// The most probable path. Read backwards, it takes a pair before an insertion, and that before a
/// deletion. It is empty if the model cannot emit the pair.
alignment viterbi_path(const pair_model& model, letter_pair pair);

/// A path drawn from the posterior. It too is empty if there is none.
alignment sample_path(const pair_model& model, letter_pair pair, random_numbers& random);

/// The first state with the largest value.
inline grid::state largest_of(const grid::by_state<double>& values) {
  return static_cast<grid::state>(std::ranges::max_element(values) - values.begin());
}

/// Builds a path from the last cell of the grid back. `choose(i, j, onward)` gives the kind of the
/// column that ends in a cell, where `onward` is that of the next, or the end.
alignment path_from_end(std::size_t i, std::size_t j, const auto& choose) {
  alignment path;
  for (std::size_t onward = pair_model::end; i + j > 0;) {
    const grid::state kind = choose(i, j, onward);
    path.append(kind, 1);
    i -= kind != grid::deletion ? 1 : 0;
    j -= kind != grid::insertion ? 1 : 0;
    onward = kind;
  }
  std::ranges::reverse(path.runs);
  return path;
}

/// The bases of each letter, from index 1. Index 0 has none.
std::vector<base_set> sets_of(std::string_view letters);

/// Calls `visit(state, place)` for each of the model's emissions that a query letter and a target
/// letter, given as sets of bases, may stand for.
void for_each_emission(unsigned query, unsigned target, const auto& visit) {
  const auto for_each_base = [](unsigned bases, const auto& use) {
    for (unsigned base = 0; base < 4; ++base) {
      if ((bases >> base & 1U) != 0) use(base);
    }
  };
  for_each_base(target, [&](unsigned b) { visit(grid::deletion, pair_model::deleted_at(b)); });
  for_each_base(query, [&](unsigned a) {
    visit(grid::insertion, pair_model::inserted_at(a));
    for_each_base(target, [&](unsigned b) { visit(grid::match, pair_model::pair_at(a, b)); });
  });
}

/// The sum of those for each state.
grid::by_state<double> emissions(const pair_model& model, unsigned query, unsigned target);

/// The model's weights in one arithmetic.
pair_weights weights_of(const pair_model& model, arithmetic math);

}  // namespace dnadice::align
