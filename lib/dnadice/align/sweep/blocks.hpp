// Linear memory: an area is swept tile by tile, and only the borders of a few blocks are kept.
#pragma once

#include <functional>
#include <vector>

#include "dnadice/align/sweep/pruning.hpp"

namespace dnadice::align {

inline constexpr std::size_t tile_height = 1024;
inline constexpr std::size_t tile_width = 2048;

using border_line = std::vector<score_edge>;

/// Sweeps the tile with this area and these edges into it.
using tile_sweeper = std::function<const tile&(const rectangle&, borders)>;

/// An area cut into blocks of whole tiles, with the edges into each block.
class block_grid {
 public:
  /// The arguments must outlive it.
  block_grid(const rectangle& area, borders entering, const pruning& kept);

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  rectangle block(std::size_t a, std::size_t b) const;
  /// Needs the blocks above and left of it filled.
  borders entering(std::size_t a, std::size_t b) const;

  /// Sweeps the tiles of a block that `kept` cannot do without.
  void fill(std::size_t a, std::size_t b, const tile_sweeper& sweep);

 private:
  /// A line is empty if no tile reached it.
  struct exits {
    border_line bottom;
    border_line right;
  };

  rectangle area_;
  borders outer_;
  const pruning& kept_;
  std::size_t height_;
  std::size_t width_;
  std::size_t rows_;
  std::size_t columns_;
  std::vector<exits> exits_;
  border_line all_pruned_;
};

/// How many of an area's first columns, in whole steps, no kept cell lies in.
std::size_t idle_columns(const rectangle& area, borders entering, const pruning& kept);

}  // namespace dnadice::align
