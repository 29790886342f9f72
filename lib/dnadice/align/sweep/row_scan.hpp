// The grid in SIMD lanes for a query too short for a wavefront. It goes row by row, and each lane
// has a run of columns. Deletions that cross from lane to lane are added a row late, after a scan
// over the lanes (Daily 2016).
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "dnadice/align/sweep/grid_rules.hpp"

namespace dnadice::align {

inline constexpr std::size_t scan_width = 2048;

/// All rows of `scan_width` columns. Gaps must be penalised, and scores fit 32 bits.
struct row_scan {
  const grid_rules& rules;
  letter_pair pair;
  letter_set query_letters;
  std::size_t left;                      ///< The columns before these.
  std::span<const score_edge> entering;  ///< An edge for each row.
  std::span<score_edge> leaving;
  /// For each row, whether a deletion that opens in these columns is as good as any that leaves.
  std::span<char> opened;

  /// Returns the best score that ends in a pair, if local, and else the best in the last row.
  std::int64_t run() const;
};

}  // namespace dnadice::align
