#include "dnadice/align/sweep/blocks.hpp"

#include <algorithm>

namespace dnadice::align {
namespace {

constexpr std::size_t most_blocks = 16;  // Along a side: their borders are all the memory.
static_assert(tile_height % tile::row_multiple == 0 && tile_width % step_columns == 0);

constexpr std::size_t parts_of(std::size_t size, std::size_t part) {
  return (size + part - 1) / part;
}

/// Whether any edge into column `j`, in the rows below `top`, is kept.
bool keeps_any(const pruning& kept, std::size_t top, std::size_t j,
               std::span<const score_edge> side) {
  return std::ranges::any_of(side, [&](const score_edge& edge) {
    return kept.keeps(top + 1 + (&edge - side.data()), j, edge);
  });
}

/// A row of edges across a block, from its corner. All outside `first` to `end` are pruned.
struct block_row {
  border_line edges;
  std::size_t first = 0;
  std::size_t end = 0;

  /// Narrows to the kept edges, given the corner's cell.
  void narrow(const pruning& kept, std::size_t i, std::size_t j) {
    while (first < end && !kept.keeps(i, j + first, edges[first])) edges[first++] = pruned_edge;
    while (first < end && !kept.keeps(i, j + end - 1, edges[end - 1])) edges[--end] = pruned_edge;
  }
  void clear() {
    std::fill(edges.begin() + first, edges.begin() + end, pruned_edge);
    first = end = 0;
  }
};

/// Sweeps a row of tiles from the first kept edge to the last, and turns `side` into the edges
/// out. Returns whether it came to the strip's right.
bool fill_strip(const rectangle& strip, const block_row& above, block_row& below, border_line& side,
                const pruning& kept, const tile_sweeper& sweep) {
  constexpr std::size_t spare_columns = 64;
  bool side_kept = keeps_any(kept, strip.top, strip.left, side);
  if (!side_kept && above.first == above.end) return false;
  // An edge at a corner also leads straight down, which only the tile left of it sweeps.
  std::size_t j =
      side_kept || above.first == 0 ? 0 : (above.first - 1) / step_columns * step_columns;
  if (j > 0) std::ranges::fill(side, pruned_edge);
  below.first = j;
  below.edges[j] = side.back();
  while (j < strip.width && (side_kept || j < above.end)) {
    // Kept paths seldom go much further right than the diagonal from the last kept edge.
    const std::size_t reach = std::max(above.end, j + spare_columns) - j +
                              (j < above.end || j == 0 ? strip.height : tile_width / 4);
    const std::size_t width =
        std::min({tile_width, strip.width - j, parts_of(reach, spare_columns) * spare_columns});
    const tile& swept = sweep({strip.top, strip.left + j, strip.height, width},
                              {std::span(above.edges).subspan(j, width + 1), side});
    if (strip.height == tile_height)
      swept.copy_bottom(std::span(below.edges).subspan(j + 1, width));
    if (width % step_columns == 0) swept.copy_right(side);
    j += width;
    side_kept = keeps_any(kept, strip.top, strip.left + j, side);
  }
  below.end = j + 1;
  return j == strip.width;
}

}  // namespace

block_grid::block_grid(const rectangle& area, borders entering, const pruning& kept)
    : area_(area),
      outer_(entering),
      kept_(kept),
      height_(tile_height * parts_of(area.height, tile_height * most_blocks)),
      width_(tile_width * parts_of(area.width, tile_width * most_blocks)),
      rows_(parts_of(area.height, height_)),
      columns_(parts_of(area.width, width_)),
      exits_(rows_ * columns_),
      all_pruned_(kept.active() ? std::max(height_, width_ + 1) : 0, pruned_edge) {}

rectangle block_grid::block(std::size_t a, std::size_t b) const {
  return {area_.top + a * height_, area_.left + b * width_,
          std::min(height_, area_.height - a * height_),
          std::min(width_, area_.width - b * width_)};
}

borders block_grid::entering(std::size_t a, std::size_t b) const {
  const auto or_pruned = [&](const border_line& line) {
    return std::span(line.empty() ? all_pruned_ : line);
  };
  const std::size_t place = a * columns_ + b;
  const auto top =
      a == 0 ? outer_.top.subspan(b * width_) : or_pruned(exits_[place - columns_].bottom);
  const auto left = b == 0 ? outer_.left.subspan(a * height_) : or_pruned(exits_[place - 1].right);
  return {top.first(block(a, b).width + 1), left.first(block(a, b).height)};
}

void block_grid::fill(std::size_t a, std::size_t b, const tile_sweeper& sweep) {
  const rectangle area = block(a, b);
  const borders into = entering(a, b);
  exits& out = exits_[a * columns_ + b] = {};
  if (into.top.data() == all_pruned_.data() && into.left.data() == all_pruned_.data()) return;
  block_row above{{into.top.begin(), into.top.end()}, 0, into.top.size()};
  block_row below{border_line(into.top.size(), pruned_edge)};
  above.narrow(kept_, area.top, area.left);
  for (std::size_t i = 0; i < area.height; i += tile_height) {
    const rectangle strip{area.top + i, area.left, std::min(tile_height, area.height - i),
                          area.width};
    border_line side(into.left.begin() + i, into.left.begin() + i + strip.height);
    if (fill_strip(strip, above, below, side, kept_, sweep) && b + 1 < columns_) {
      out.right.resize(area.height, pruned_edge);
      std::ranges::copy(side, out.right.begin() + i);
    }
    above.clear();
    std::swap(above, below);
    above.narrow(kept_, strip.bottom(), area.left);
  }
  if (above.first < above.end && a + 1 < rows_) out.bottom = std::move(above.edges);
}

std::size_t idle_columns(const rectangle& area, borders entering, const pruning& kept) {
  if (keeps_any(kept, area.top, area.left, entering.left.first(area.height))) return 0;
  std::size_t j = 0;
  while (j < area.width && !kept.keeps(area.top, area.left + j, entering.top[j])) ++j;
  return j == 0 ? 0 : (j - 1) / step_columns * step_columns;
}

}  // namespace dnadice::align
