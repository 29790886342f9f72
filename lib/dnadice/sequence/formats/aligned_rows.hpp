#pragma once

// Formats of alignment interleave their rows, which are therefore held as text until the end.

#include <string>
#include <vector>

#include "dnadice/sequence/building/record_sink.hpp"

namespace dnadice {

struct aligned_row {
  std::string name;
  std::uint64_t line = 0;  ///< Where it begins.
  std::string text = {};
  std::string alias = {};

  /// Adds letters and dashes, and passes over blanks and a final position number. Any other
  /// character is an error.
  void append(std::string_view more, std::uint64_t at_line, const record_sink& sink);
};

/// Makes letters of dots that can only mean "as in the first row": that row has none, and no row
/// with dots ever repeats its base.
void fill_identity_dots(std::vector<aligned_row>& rows);

/// Hands over the rows as records. They must be equally long.
void add_rows(std::vector<aligned_row> rows, record_sink& sink);

[[noreturn]] void refuse_second_alignment(std::uint64_t line, const record_sink& sink);

}  // namespace dnadice
