#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "dnadice/align/score_settings.hpp"

namespace dnadice::align {

/// What a file in NCBI's or LASTZ's layout says. It has a score for every two bases.
struct matrix_file {
  letter_table<std::optional<small_fraction>> entries = {};  ///< By its rows, then its columns.
  std::optional<small_fraction> space = {};
  std::optional<small_fraction> gap = {};
  std::optional<small_fraction> fill = {};  ///< The score of letters that have no entry.
  std::optional<matrix_rows> rows = {};
};

/// What LASTZ gives to letters that its matrix lacks, unless told otherwise.
inline constexpr small_fraction lastz_fill{-100};

/// `source` names the text in messages.
matrix_file parse_matrix(std::string_view text, const std::string& source);

matrix_file matrix_of(preset name);
mode mode_of(preset name);

}  // namespace dnadice::align
