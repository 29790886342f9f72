#pragma once

#include <cstddef>
#include <cstdint>

#include "dnadice/align/alignment.hpp"

namespace dnadice::align {

using score_edge = grid::edge<std::int64_t>;

/// A set of `scored_letters`, a bit for each.
using letter_set = std::uint32_t;
inline constexpr letter_set four_bases = 15;

letter_set letters_in(std::string_view letters);

/// A `scoring`, which must outlive it, with what the sweeps need to know of it.
struct grid_rules {
  /// Throws `usage_error` for rewards that the mode does not allow.
  explicit grid_rules(const scoring& given);

  const scores& weights;
  mode ends;
  std::int64_t best_pair = INT64_MIN;
  std::int64_t worst_pair = INT64_MAX;
  /// The score of the filling past a sequence's end. No local alignment gains by it.
  std::int64_t filling;
  bool ambiguous_is_filling = true;  ///< Whether every ambiguous letter has that score.
  bool plain_bases = true;           ///< Whether bases have one score for a match and one for none.

  bool penalises_gaps() const { return weights.gap >= 0 && weights.space >= 0; }
  /// Whether the query's ends, and not only the target's, may be left out.
  bool frees_query() const { return ends == mode::local || ends == mode::overlap; }
  /// Whether these letters need only be told equal or unequal.
  bool is_plain(letter_set letters) const {
    return plain_bases &&
           (letters <= four_bases || (ambiguous_is_filling && filling == weights.pair[0][1]));
  }

  /// What cell (i, j) of row or column 0 hands into the grid.
  score_edge border(std::size_t i, std::size_t j) const {
    const bool free = frees_query() || (ends == mode::semiglobal && i == 0) || i + j == 0;
    const std::int64_t score =
        free ? 0 : -weights.gap - weights.space * static_cast<std::int64_t>(i + j);
    return {score, score - weights.gap - weights.space};
  }
  /// The narrowest integers for a tile of these sides.
  std::size_t score_bytes(std::size_t height, std::size_t width) const;
  /// Throws `error` if the pair's scores could overflow.
  void check_range(letter_pair pair) const;
};

}  // namespace dnadice::align
