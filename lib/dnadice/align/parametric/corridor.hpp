#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>

#include "dnadice/kernel/grid.hpp"

namespace dnadice::align {

/// The cells of the global alignments of `n` letters with `m` that have at most so many spaces.
class band {
 public:
  band(std::size_t n, std::size_t m, std::int64_t spaces) : rows_(static_cast<std::int64_t>(n)) {
    const auto columns = static_cast<std::int64_t>(m);
    spaces = std::clamp(spaces, std::abs(rows_ - columns), rows_ + columns);
    down_ = (spaces + rows_ - columns) / 2;
    up_ = (spaces + columns - rows_) / 2;
  }

  grid::rows operator()(std::size_t column) const {
    const auto j = static_cast<std::int64_t>(column);
    return {static_cast<std::size_t>(std::max<std::int64_t>(j - up_, 0)),
            static_cast<std::size_t>(std::min(j + down_, rows_) + 1)};
  }

 private:
  std::int64_t rows_;
  std::int64_t down_;
  std::int64_t up_;
};

/// A staircase of cells: the kth part has `width` columns, and the rows from `first[k]` to
/// `end[k]`. Parts beyond the grid are empty.
struct corridor {
  static constexpr std::size_t parts = 32;
  using row = std::int16_t;

  std::size_t width = 0;
  std::array<row, parts> first{};
  std::array<row, parts> end{};

  /// Of those `rows` of a column.
  grid::rows common(grid::rows rows, std::size_t column) const {
    return {std::max<std::size_t>(rows.first, first[column / width]),
            std::min<std::size_t>(rows.end, end[column / width])};
  }

  void keep_to(const band& other) {
    for (std::size_t k = 0; k < parts && end[k] > 0; ++k) {
      first[k] = std::max(first[k], static_cast<row>(other(k * width).first));
      end[k] = std::min(end[k], static_cast<row>(other((k + 1) * width - 1).end));
    }
  }

  void unite(const corridor& other) {
    std::ranges::transform(first, other.first, first.begin(), std::ranges::min);
    std::ranges::transform(end, other.end, end.begin(), std::ranges::max);
  }

  std::size_t cells() const {
    int rows = 0;
    for (std::size_t k = 0; k < parts; ++k) rows += end[k] - first[k];
    return rows * width;
  }

  /// The cells that uniting with `other` would add.
  std::size_t cells_beyond(const corridor& other) const {
    int rows = 0;
    for (std::size_t k = 0; k < parts; ++k)
      rows += static_cast<row>(std::max(end[k], other.end[k]) - end[k] + first[k] -
                               std::min(first[k], other.first[k]));
    return rows * width;
  }
};

}  // namespace dnadice::align
