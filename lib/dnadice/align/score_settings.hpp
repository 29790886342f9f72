// Scores as users give them: by a preset's name, by a matrix file, or as decimals.
#pragma once

#include <optional>
#include <string>

#include "dnadice/align/scores.hpp"
#include "dnadice/support/numbers.hpp"

namespace dnadice::align {

/// The scores and mode of another program's defaults.
enum class preset { needle, water, blastn, megablast, lastz };

enum class matrix_rows { query, target };

/// A value that is given overrides the matrix's, and that overrides the preset's. What is left
/// is that of `scores::of(2, 3, 3, 2, 5)`, in global mode. All but `match` are costs.
struct score_settings {
  std::optional<align::preset> preset = {};
  /// The path of a file in NCBI's or LASTZ's layout: a line of letters, then a row for each.
  std::optional<std::string> matrix = {};
  /// Needed if the matrix is asymmetric, and neither it nor the preset tells.
  std::optional<matrix_rows> rows = {};
  std::optional<small_fraction> match = {};
  std::optional<small_fraction> mismatch = {};
  std::optional<small_fraction> transition = {};
  std::optional<small_fraction> transversion = {};
  std::optional<small_fraction> space = {};
  std::optional<small_fraction> gap = {};
  std::optional<mode> ends = {};
};

scoring make_scoring(const score_settings& given);

/// A number with at most nine decimals, and no larger than `largest_score`.
std::optional<small_fraction> parse_score(std::string_view text);

}  // namespace dnadice::align
