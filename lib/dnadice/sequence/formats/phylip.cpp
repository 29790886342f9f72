// A PHYLIP file does not say how its names end or how its rows are laid out. Each reading is tried,
// and only one gives rows of the stated number and length.

#include <algorithm>
#include <optional>

#include "dnadice/sequence/formats/aligned_rows.hpp"
#include "dnadice/sequence/formats/formats.hpp"
#include "dnadice/support/numbers.hpp"

namespace dnadice {
namespace {

/// A name ends at a blank, after ten characters, or as in PAML at two blanks.
enum class phylip_names { relaxed, strict, paml };
enum class phylip_layout { interleaved, sequential, interleaved_with_names };

struct numbered_line {
  std::string text;
  std::uint64_t number = 0;
};

class phylip_parser {
 public:
  phylip_parser(const block_source& blocks, record_sink& sink) : sink_(sink) {
    text_lines lines(blocks, sink.source());
    for (std::string_view line; lines.next(line);) {
      if (line.empty()) continue;
      if (header_line_ == 0) {
        header_line_ = lines.number();
        rows_ = parse_integer(take_word(line)).value_or(0);
        columns_ = parse_integer(take_word(line)).value_or(0);
      } else {
        lines_.push_back({std::string(line), lines.number()});
      }
    }
  }

  void parse() {
    if (rows_ == 0 || lines_.size() < rows_)
      fail_to_fit(header_line_, "there are not as many rows");
    std::optional<std::vector<aligned_row>> found;
    std::string likeliest_failure;
    std::size_t furthest = 0;
    for (const auto names : {phylip_names::relaxed, phylip_names::strict, phylip_names::paml}) {
      for (const auto layout : {phylip_layout::interleaved, phylip_layout::sequential,
                                phylip_layout::interleaved_with_names}) {
        std::vector<aligned_row> rows;
        try {
          read_as(names, layout, rows);
        } catch (const format_error& failure) {
          // The reading that fitted the most letters gives the message.
          std::size_t fitted = 0;
          for (const aligned_row& row : rows) fitted += std::min(row.text.size(), columns_);
          if (likeliest_failure.empty() || fitted > furthest) likeliest_failure = failure.what();
          furthest = std::max(furthest, fitted);
          continue;
        }
        if (!found) {
          found = std::move(rows);
        } else if (!std::ranges::equal(*found, rows, {}, &aligned_row::text, &aligned_row::text)) {
          sink_.fail(header_line_,
                     "this PHYLIP file fits two readings, such as interleaved and "
                     "sequential; save it with one line for each row, or as FASTA");
        }
      }
    }
    if (!found) throw format_error("{}", likeliest_failure);
    fill_identity_dots(*found);
    add_rows(std::move(*found), sink_);
  }

 private:
  void read_as(phylip_names names, phylip_layout layout, std::vector<aligned_row>& rows) {
    next_ = 0;
    while (rows.size() < rows_) {
      std::string_view line = take_line();
      aligned_row& row = rows.emplace_back(aligned_row{take_name(line, names), line_number()});
      extend(row, line);
      while (layout == phylip_layout::sequential && row.text.size() < columns_)
        extend(row, take_line());
    }
    const auto is_short = [&](const aligned_row& row) { return row.text.size() < columns_; };
    while (std::ranges::any_of(rows, is_short)) {
      for (aligned_row& row : rows) {
        std::string_view line = take_line();
        if (layout == phylip_layout::interleaved_with_names && take_name(line, names) != row.name)
          fail_to_fit(line_number(), "the rows of this block have other names");
        extend(row, line);
      }
    }
    if (next_ < lines_.size()) {
      const numbered_line& extra = lines_[next_];
      if (is_phylip_header(extra.text)) refuse_second_alignment(extra.number, sink_);
      fail_to_fit(extra.number, "more text follows them");
    }
  }

  static std::string take_name(std::string_view& line, phylip_names names) {
    constexpr std::size_t strict_width = 10;
    if (names != phylip_names::strict) line = trimmed(line);
    const std::size_t end = names == phylip_names::strict
                                ? strict_width
                                : line.find(names == phylip_names::paml ? "  " : " ");
    // PAML also takes FASTA's headers for names.
    std::string name(trimmed(line.substr(0, end), " >"));
    line.remove_prefix(std::min(end, line.size()));
    std::ranges::replace(name, ' ', '_');
    return name;
  }

  std::string_view take_line() {
    if (next_ == lines_.size())
      fail_to_fit(line_number(), "the file ends before they are complete");
    return lines_[next_++].text;
  }

  std::uint64_t line_number() const { return lines_[next_ - 1].number; }

  void extend(aligned_row& row, std::string_view letters) const {
    row.append(letters, line_number(), sink_);
    if (row.text.size() > columns_)
      fail_to_fit(line_number(), fmt::format("row {} is longer", row.name));
  }

  [[noreturn]] void fail_to_fit(std::uint64_t line, std::string_view misfit) const {
    sink_.fail(line, fmt::format("the first line of this PHYLIP file gives {} rows of {} columns, "
                                 "but {}",
                                 rows_, columns_, misfit));
  }

  record_sink& sink_;
  std::uint64_t header_line_ = 0;
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::vector<numbered_line> lines_;  ///< Those after the header that are not blank.
  std::size_t next_ = 0;
};

}  // namespace

bool is_phylip_header(std::string_view line) {
  const std::string_view rows = take_word(line);
  const std::string_view columns = take_word(line);
  return is_digits(rows) && is_digits(columns) &&
         line.find_first_not_of(" \tISGCis") == std::string_view::npos;
}

void parse_phylip(const block_source& blocks, record_sink& sink) {
  phylip_parser(blocks, sink).parse();
}

}  // namespace dnadice
