#pragma once

#include <span>

#include "dnadice/hmm/segment.hpp"

namespace dnadice::hmm {

/// The sum of a column of the rows of `letters`, over those that lie in a segment.
inline double column_sum(const contig& letters, std::span<const double> rows, std::size_t column,
                         const segment& within) {
  const std::size_t width = rows.size() / letters.length;
  const contig part = letters.within(within.start, within.end);
  const std::span<const double> own =
      rows.subspan((part.start - letters.start) * width, part.length * width);
  double sum = 0;
  for (std::size_t at = column; at < own.size(); at += width) sum += own[at];
  return sum;
}

}  // namespace dnadice::hmm
