// The modes with free ends, as a boundary of the grid in any semiring.
#pragma once

#include "dnadice/align/scores.hpp"
#include "dnadice/kernel/grid.hpp"

namespace dnadice::align {

/// A visit for `grid::forward` over `n` letters and `m`. It starts paths wherever the mode allows,
/// and gives `end` each sum of paths that may end. No path holds a gap that the mode leaves out for
/// free, so a local one begins and ends with a pair. `open` weighs the first space of a gap.
template <semiring S>
auto free_ends(mode ends, std::size_t n, std::size_t m, const typename S::value& open,
               const auto& end) {
  return [=, &open, &end](std::size_t i, std::size_t j, const auto& last, auto& next) {
    if (ends == mode::local) {
      if (i == 0 || j == 0) next = {S::zero(), S::zero(), S::zero()};
      next[grid::match] = S::plus(next[grid::match], S::one());
      return end(last[grid::match]);
    }
    if (ends == mode::global) return;
    const bool left = ends == mode::overlap && j == 0;
    const bool right = ends == mode::overlap && j == m;
    if (i == 0 || left) next = {S::one(), left ? S::zero() : open, i == 0 ? S::zero() : open};
    if (i < n && !right) return;
    end(last[grid::match]);
    if (!right) end(last[grid::insertion]);
    if (i < n) end(last[grid::deletion]);
  };
}

}  // namespace dnadice::align
