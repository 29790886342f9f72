// All the best alignments of a pair together.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "dnadice/align/alignment.hpp"

namespace dnadice::align {

/// What all the best alignments of a pair have in common.
struct ties {
  static constexpr std::int64_t with_space = -1;
  static constexpr std::int64_t varies = -2;
  static constexpr std::int64_t unseen = -3;

  /// For each letter: the index of the other sequence's letter that it faces, or one of the above.
  /// It `varies` too if some best alignment leaves it out.
  std::vector<std::int64_t> query_faces;
  std::vector<std::int64_t> target_faces;
  /// For each column of the grid, rows that hold every best alignment. They never move up.
  std::vector<grid::rows> corridor;

  static void merge(std::int64_t& known, std::int64_t seen) {
    known = known == unseen || known == seen ? seen : varies;
  }
};

ties trace_ties(letter_pair pair, const scoring& rules);

/// The number of best alignments, in decimal digits. None has a gap that the mode leaves out for
/// free, and a local one or an overlap scores above 0. A count that is forecast to take more
/// than `most_seconds` is an `error`.
std::string count_best_alignments(letter_pair pair, const scoring& rules, double most_seconds = 60);

}  // namespace dnadice::align
