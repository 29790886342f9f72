#pragma once

// table = title lines, a header, rows, a footer; all but the rows are optional.

#include "dnadice/counts/table.hpp"
#include "dnadice/counts/tables/fields.hpp"

namespace dnadice::counts {

/// The header and the rows among the lines of a table. It notes each line that it leaves out.
class table_frame {
 public:
  /// `lines` must outlive the frame.
  table_frame(std::span<const text_row> lines, std::string source, const table_layout& given);

  const std::optional<text_row>& header() const { return header_; }
  std::span<const text_row> rows() const { return rows_; }
  /// The fields of a row, up to the last column with a number.
  std::size_t width() const { return width_; }

  /// Whether the first row has a second reading, as "year,2019,2020" has.
  bool first_row_may_be_header() const;
  /// Makes the first row the header.
  void take_header();

 private:
  void pass_over(std::span<const text_row> rows, std::string_view as) const;
  void take_footer();
  void take_title_and_header();
  bool is_failed_row(const text_row& row, const text_row& below) const;
  bool is_header_of_numbers(const text_row& row, std::span<const text_row> below) const;
  bool is_title_of_names(const text_row& row) const;
  bool first_row_is_header() const;

  std::span<const text_row> rows_;
  std::string source_;
  table_layout given_;
  std::size_t width_ = 0;
  std::optional<text_row> header_;
  bool has_spanning_title_ = false;  ///< One name for all the columns, right above their own.
};

}  // namespace dnadice::counts
