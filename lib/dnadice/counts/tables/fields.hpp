#pragma once

// The text of a table as lines of fields.

#include "dnadice/counts/exact/rational.hpp"

namespace dnadice::counts {

struct text_field {
  std::string text;
  std::optional<rational> number = {};
  /// Whether it is written as "1.234" or "1,234", and nothing in the table says which that means.
  bool has_two_values = false;
};

/// A mark for a missing value, or a number typed with a letter for a digit. It is no name.
bool is_failed_number(const text_field& field);
bool is_name(const text_field& field);
/// Whether a heading, such as "dose" or "patient_id", says that what stands below it is names.
bool heads_names(const text_field& heading);
/// Whether two names are as "a" and "b" are, or "chr1" and "chr2".
bool are_in_series(const text_field& name, const text_field& next);
/// Whether there are two or more fields, and they are numbers that rise.
bool are_rising(std::span<const text_field> fields);
/// The same for numbers that rise or fall.
bool are_ordered(std::span<const text_field> fields);
/// The same for numbers that could be years.
bool are_years(std::span<const text_field> fields);
/// The same for numbers that go up, or down, by one.
bool are_consecutive(std::span<const text_field> fields);

struct text_row {
  std::size_t line;
  std::vector<text_field> fields;  ///< Up to the last that is not empty; there is one.
  std::size_t written;             ///< The fields with the empty ones at the end.
  bool follows_blank_line;

  /// Empty beyond the last.
  const text_field& operator[](std::size_t column) const;
  /// The number of fields up to the last number.
  std::size_t reach() const;
};

std::vector<text_field> column_of(std::span<const text_row> rows, std::size_t column);

/// Splits TSV, CSV or columns parted by spaces. Leaves out blank lines, ruled lines, a margin
/// of empty columns, and comments other than a header.
std::vector<text_row> split_table(std::string_view text);

}  // namespace dnadice::counts
