// table = title lines, a header, rows, a footer; all but the rows are optional.

#include <boost/algorithm/string/case_conv.hpp>

#include <algorithm>
#include <set>

#include "dnadice/counts/table.hpp"
#include "dnadice/counts/tables/fields.hpp"
#include "dnadice/counts/tables/totals.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice::counts {
namespace {

using text_rows = std::span<const text_row>;

std::string lower_case(const text_field& field) { return boost::to_lower_copy(field.text); }

/// A mark for a missing value, or a number typed with a letter for a digit. It is no name.
bool is_failed_number(const text_field& field) {
  static const std::set<std::string> missing{"na", "n/a",  "#n/a", "nan", "nd",
                                             "-",  "null", "?",    "."};
  return !field.number && (missing.contains(lower_case(field)) ||
                           (field.text.find_first_not_of("0123456789Ool") == std::string::npos &&
                            field.text.find_first_of("0123456789") != std::string::npos));
}

bool is_name(const text_field& field) {
  return !field.number && !field.text.empty() && !is_failed_number(field);
}

/// Whether fields are numbers, each `relation` to the one before.
bool are_numbers(std::span<const text_field> fields, const auto& relation) {
  const auto breaks = [&](const text_field& a, const text_field& b) {
    return !a.number || !b.number || !relation(*a.number, *b.number);
  };
  return fields.size() > 1 && std::ranges::adjacent_find(fields, breaks) == fields.end();
}

class table_parser {
 public:
  table_parser(std::string_view text, const std::string& source, const table_layout& given)
      : lines_(split_table(text)), source_(source), given_(given) {
    if (lines_.empty()) throw error("{}: the table is empty", source);
    for (const text_row& row : lines_) width_ = std::max(width_, row.reach());
    if (width_ == 0) {
      throw error("{}: found no numbers; expected a table (TSV or CSV) or sequence (FASTA)",
                  source);
    }
    take_footer();
    take_title_and_header();
  }

  /// The readings that the layout leaves open, with the plainest first.
  std::vector<table> readings() {
    std::vector<table> found;
    const bool may_be_header = !header_ && !given_.header && first_row_may_be_names();
    const bool may_be_names = !given_.row_names && first_column_may_be_names();
    add_readings(found, given_.row_names.value_or(first_column_is_names()), false);
    if (may_be_names) add_readings(found, true, true);
    if (may_be_header) {
      take_header();
      add_readings(found, true, true);
    }
    return found;
  }

 private:
  void pass_over(text_rows rows, std::string_view as) const {
    for (const text_row& row : rows)
      report_note(fmt::format("{}:{}: left out as a {}", source_, row.line, as));
  }

  void take_footer() {
    rows_ = lines_;
    const auto last = std::find_if(lines_.rbegin(), lines_.rend(), std::mem_fn(&text_row::reach));
    const text_rows footer(last.base(), lines_.end());
    if (!footer.empty() && footer[0].follows_blank_line && width_ > 1 &&
        std::ranges::all_of(footer, [](const auto& row) { return row.fields.size() == 1; })) {
      pass_over(footer, "footer");
      rows_ = rows_.first(rows_.size() - footer.size());
    }
    // Totals of only some columns have no sums to be known by.
    const text_row& end = rows_.back();
    if (end.reach() < width_ && is_called_total(end[0].text) && given_.totals != false) {
      pass_over({&end, 1}, "total");
      rows_ = rows_.first(rows_.size() - 1);
    }
  }

  /// Whether a line without numbers is a row all the same, such as "A,n/a" above "C,14".
  bool is_failed_row(const text_row& row, const text_row& below) const {
    const auto rest = std::span(row.fields).subspan(width_ > 1);
    return (!rest.empty() && std::ranges::all_of(rest, is_failed_number)) ||
           (are_like_words(row[0].text, below[0].text) && !is_word(row[1].text));
  }

  /// The header is the fullest line without numbers above the first full row. What follows it is
  /// rows, whatever it holds.
  void take_title_and_header() {
    const auto full = std::ranges::find(rows_, width_, &text_row::reach);
    const auto names_in = [&](const text_row& row) {
      return std::ranges::count_if(std::span(row.fields).subspan(width_ > 1), is_name);
    };
    auto header = full;
    for (auto row = rows_.begin(); row != full && given_.header != false; ++row) {
      if (row->reach() > 0 || row->fields.size() + 1 < width_ || names_in(*row) == 0) continue;
      if (!given_.header && is_failed_row(*row, *full)) continue;
      const bool wins_tie = row->follows_blank_line || width_ == 1 ||
                            (is_word((*full)[0].text) && !is_word((*row)[0].text));
      if (header == full || names_in(*row) + wins_tie > names_in(*header)) header = row;
    }
    const bool is_found = header != full;
    const auto first = is_found ? header : std::find_if(rows_.begin(), full, [&](const auto& row) {
      return row.fields.size() > 1 || row[0].number || is_failed_row(row, *full);
    });
    pass_over({rows_.begin(), first}, "title");
    rows_ = {first, rows_.end()};
    if (given_.header.value_or(is_found || first_row_is_names())) take_header();
  }

  void take_header() {
    header_ = rows_.front();
    rows_ = rows_.subspan(1);
    if (rows_.empty()) throw error("{}: there are no rows below the header", source_);
    // R leaves out the corner.
    if (header_->written < width_) header_->fields.insert(header_->fields.begin(), text_field{});
  }

  std::vector<text_field> first_column(text_rows rows) const {
    std::vector<text_field> column;
    for (const text_row& row : rows) column.push_back(row[0]);
    return column;
  }

  /// A row that holds numbers is a header if its corner is unlike the column below it.
  bool first_row_is_names() const {
    if (rows_.size() < 2 || rows_[0][0].number || is_failed_number(rows_[0][0])) return false;
    const std::vector<text_field> below = first_column(rows_.subspan(1));
    if (is_name(below[0])) return rows_[0][0].text.empty();
    if (std::ranges::any_of(below, is_name) && !rows_[0][0].text.empty()) return false;
    if (are_numbers(std::span(rows_[0].fields).subspan(1), std::less())) return true;
    throw error(remedy{"header", "yes or no says which"},
                "{}:{}: column 1 is {}: the line may be a row of counts, or the names of columns",
                source_, rows_[0].line, rows_[0][0].text.empty() ? "empty" : "not a number");
  }

  /// As in "year,2019,2020".
  bool first_row_may_be_names() const {
    return rows_.size() > 1 && is_name(rows_[0][0]) &&
           !are_like_words(rows_[0][0].text, rows_[1][0].text) &&
           are_numbers(std::span(rows_[0].fields).first(rows_[0].reach()).subspan(1), std::less());
  }

  bool first_column_is_names() const {
    if (width_ == 1) return false;
    if (header_ && ((*header_)[0].text.empty() || (header_->reach() > 0 && is_name((*header_)[0]))))
      return true;
    return std::ranges::any_of(rows_, [](const text_row& row) { return is_name(row[0]); });
  }

  /// Numbers under a heading, if no two are equal or some are not whole; without a heading, if they
  /// count up.
  bool first_column_may_be_names() const {
    if (width_ == 1 || rows_.size() < 2 || first_column_is_names()) return false;
    std::vector<text_field> column = first_column(rows_);
    if (!header_)
      return column.size() > 2 &&
             are_numbers(column, [](const rational& a, const rational& b) { return a + 1 == b; });
    if (are_like_words((*header_)[0].text, (*header_)[1].text) || !place_columns().empty())
      return false;
    std::ranges::sort(column, {}, &text_field::number);
    const auto is_fraction = [](const text_field& each) {
      return each.number && !each.number->is_integer();
    };
    return are_numbers(column, std::less()) || std::ranges::any_of(column, is_fraction);
  }

  /// The columns that say which record or window a row is of, the record's first.
  std::vector<std::size_t> place_columns() const {
    std::vector<std::size_t> found;
    if (!header_ || width_ < 3) return found;
    const auto& fields = header_->fields;
    const auto place = [&](const char* name) -> std::size_t {
      return std::ranges::find(fields, name, lower_case) - fields.begin();
    };
    if (place("record") < fields.size()) found.push_back(place("record"));
    if (std::max(place("start"), place("end")) < fields.size())
      found.insert(found.end(), {place("start"), place("end")});
    return found;
  }

  /// Columns with a number are read. Those before them are names, or else the first after them
  /// is; the rest are remarks.
  void add_readings(std::vector<table>& found, bool first_is_names, bool has_numeric_names) const {
    table made{.source = source_, .rows = rows_.size(), .has_numeric_names = has_numeric_names};
    made.layout = {header_.has_value(), first_is_names};
    if (has_numeric_names) {
      made.notes.push_back(fmt::format("{}: the numbers in the first {} were taken as names",
                                       source_,
                                       header_ && header_->reach() > 0 ? "row" : "column"));
    }
    const std::vector<std::size_t> places = place_columns();
    made.by_record = !places.empty();
    std::vector<std::size_t> names, numbers;
    if (places.size() % 2 == 1) names.push_back(places[0]);
    std::size_t widest = 0;
    for (const text_row& row : rows_) widest = std::max(widest, row.fields.size());
    for (std::size_t column = 0; column < widest; ++column) {
      const auto any = [&](const auto& holds) {
        return std::ranges::any_of(rows_, [&](const text_row& row) { return holds(row[column]); });
      };
      const bool is_forced = column == 0 && first_is_names;
      const bool is_counts =
          any([](const text_field& field) { return field.number.has_value(); }) ||
          (any(is_failed_number) && !any(is_name)) ||
          (rows_.size() == 1 && !numbers.empty() && column < width_);
      if (std::ranges::count(places, column) > 0) continue;
      if (is_counts && !is_forced) {
        numbers.push_back(column);
      } else if (names.empty() || (numbers.empty() && !made.by_record)) {
        names.push_back(column);
      } else if (any(is_name)) {
        made.notes.push_back(
            fmt::format("{}: column {} was left out as remarks", source_, column + 1));
      }
    }
    if (numbers.empty()) throw error("{}:{}: found no column of numbers", source_, rows_[0].line);
    made.columns = numbers.size();
    for (const std::size_t column : numbers) {
      if (header_) made.column_names.push_back((*header_)[column].text);
    }
    made.cells.reserve(made.rows * made.columns);
    for (const text_row& row : rows_) {
      made.lines.push_back(row.line);
      if (!names.empty()) made.row_names.emplace_back();
      for (const std::size_t column : names) made.row_names.back() += row[column].text;
      for (const std::size_t column : numbers) read_cell(made, row, column);
    }
    std::ranges::move(readings_of_totals(std::move(made), given_.totals),
                      std::back_inserter(found));
  }

  void read_cell(table& into, const text_row& row, std::size_t column) const {
    const auto at = [&] { return fmt::format("{}:{}: column {}", source_, row.line, column + 1); };
    const text_field& field = row[column];
    if (field.text.empty())
      throw error("{} is empty; every row needs a number there, such as 0", at());
    if (!field.number) {
      const bool may_be_header = !header_ && &row == rows_.data();
      throw error(may_be_header ? remedy{"header", "yes takes the line as names"} : remedy{},
                  "{}: '{:.40}' is not a number", at(), field.text);
    }
    if (field.has_two_values && into.doubt.empty()) {
      into.doubt = fmt::format(
          "{}: '{}' may be a fraction or thousands; save the table without thousands separators, "
          "or with more decimals",
          at(), field.text);
      if (field.text.find(',') != std::string::npos) throw error("{}", into.doubt);
    }
    into.cells.push_back(*field.number);
  }

  std::vector<text_row> lines_;
  const std::string& source_;
  table_layout given_;
  std::size_t width_ = 0;
  text_rows rows_;
  std::optional<text_row> header_;
};

[[noreturn]] void refuse_both(const table& one, const table& other) {
  const auto fail = [&](std::string_view setting, std::size_t line, std::string_view problem) {
    return error(remedy{setting, "yes or no says which"}, "{}:{}: {}", one.source, line, problem);
  };
  if (one.layout.header != other.layout.header)
    throw fail("header", one.lines[0], "these numbers may be counts or the names of columns");
  if (one.layout.row_names != other.layout.row_names) {
    throw fail("row_names", one.lines[0],
               "the numbers in column 1 may be counts or the names of rows");
  }
  throw error(remedy{"totals", "yes or no says which"},
              "{}: the row or column called a total is not the sum of the others; it may be a "
              "margin or counts",
              one.source);
}

}  // namespace

table parse_table(std::string_view text, const std::string& source, const table_layout& layout) {
  if (text.find('\0') != std::string_view::npos)
    throw error("{}: this is a workbook, UTF-16 or other binary data; save it as CSV (UTF-8)",
                source);
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  std::vector<table> all = table_parser(text, source, layout).readings();
  table first = std::move(all.front());
  std::move(all.begin() + 1, all.end(), std::back_inserter(first.other_readings));
  return first;
}

table choose_reading(table data, const std::function<bool(const table&)>& fits) {
  std::vector<table> all = std::exchange(data.other_readings, {});
  all.insert(all.begin(), std::move(data));
  std::ranges::stable_sort(all, {}, &table::is_fallback);
  auto chosen = std::ranges::find_if(all, fits);
  for (auto other = chosen; other != all.end() && !other->is_fallback; ++other) {
    if (other != chosen && fits(*other) && other->cells != chosen->cells)
      refuse_both(*chosen, *other);
  }
  if (chosen == all.end())
    chosen = std::ranges::max_element(all, {}, [](const table& each) { return each.cells.size(); });
  for (const std::string& note : std::exchange(chosen->notes, {})) report_note(note);
  return std::move(*chosen);
}

}  // namespace dnadice::counts
