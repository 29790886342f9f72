// The grid under a pair HMM: a forward sweep, then the posterior handed back from the last cell.
#pragma once

#include <functional>

#include "dnadice/align/alignment.hpp"
#include "dnadice/align/pair_model.hpp"

namespace dnadice::align {

/// How much of the posterior passes through cell (i, j).
struct cell_share {
  std::size_t i;
  std::size_t j;
  grid::by_state<double> last;                  ///< By the column that ends here.
  grid::by_state<std::array<double, 4>> moves;  ///< In the shape of `pair_model::next`.
};

/// Sees each cell after all the cells that it leads to, and none with a negligible share.
using share_visitor = std::function<void(const cell_share&)>;

/// The log-probability of the pair over all paths. An ambiguous letter sums over its bases.
double sum_paths(const pair_model& model, letter_pair pair, const share_visitor& visit = {});

/// That of the most probable path, whose cells have shares of 1.
double viterbi(const pair_model& model, letter_pair pair, const share_visitor& visit = {});

/// Calls `visit(base)` for each base that an IUPAC letter stands for.
void for_each_base(unsigned bases, const auto& visit) {
  for (unsigned base = 0; base < 4; ++base) {
    if ((bases >> base & 1U) != 0) visit(base);
  }
}

/// What each state emits for a query letter and a target letter, given as sets of bases.
grid::by_state<double> emissions(const pair_model& model, unsigned query, unsigned target);

}  // namespace dnadice::align
