// Which columns of a table are names, counts or remarks, and the readings that this leaves open.

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <set>

#include "dnadice/counts/table.hpp"
#include "dnadice/counts/tables/frame.hpp"
#include "dnadice/counts/tables/long_form.hpp"
#include "dnadice/counts/tables/totals.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice::counts {
namespace {

std::string lower_case(const text_field& field) { return boost::to_lower_copy(field.text); }

bool is_number(const text_field& field) { return field.number.has_value(); }

class table_parser {
 public:
  table_parser(const table_frame& frame, const std::string& source, const table_layout& given)
      : source_(source),
        given_(given),
        header_(frame.header()),
        rows_(frame.rows()),
        width_(frame.width()),
        places_(place_columns()) {}

  /// Adds the readings that the layout leaves open, with the plainest first.
  void add_readings(std::vector<table>& found, bool header_is_doubtful) const {
    column_set names = plain_names();
    const column_set doubtful = doubtful_names(names);
    if (given_.row_names == false && doubtful.empty()) names.erase(0);
    if (given_.row_names != true) add_reading(found, names, {}, header_is_doubtful);
    if (given_.row_names == true && doubtful.empty()) names.insert(0);
    if (given_.row_names.value_or(!doubtful.empty()))
      add_reading(found, names, doubtful, header_is_doubtful);
  }

 private:
  using column_set = std::set<std::size_t>;

  bool any_in(std::size_t column, bool (*holds)(const text_field&)) const {
    return std::ranges::any_of(rows_, [&](const text_row& row) { return holds(row[column]); });
  }

  /// The columns that are names even where they hold numbers.
  column_set plain_names() const {
    if (width_ == 1) return {};
    if (has_counts_in_long_form()) return {0, width_ - 3, width_ - 2};
    const bool corner_says_so =
        header_ && ((*header_)[0].text.empty() || (header_->reach() > 0 && is_name((*header_)[0])));
    return corner_says_so || any_in(0, is_name) ? column_set{0} : column_set{};
  }

  /// As "dose,sick,Freq", perhaps after the numbers of the lines.
  bool has_counts_in_long_form() const {
    if (!header_ || width_ != ((*header_)[0].text.empty() ? 4U : 3U)) return false;
    const std::string last = lower_case((*header_)[width_ - 1]);
    if (!last.starts_with("count") && !last.starts_with("freq") && last != "n") return false;
    const table list{.source = source_, .cells = rational_vector(rows_.size())};
    return from_long_form(list, rows_, width_ - 3).has_value();
  }

  /// The other columns of numbers that may be no counts, by their heading or their values.
  column_set doubtful_names(const column_set& names) const {
    column_set doubtful;
    std::size_t others = 0;
    for (std::size_t column = 0; column < width_ && rows_.size() > 1; ++column) {
      if (names.contains(column) || places_.contains(column) || !any_in(column, is_number))
        continue;
      if (may_be_names(column)) {
        doubtful.insert(column);
      } else {
        ++others;
      }
    }
    // In "no,yes,year", the first column is needed to make a table.
    if (others == 1 && doubtful.size() > 1 && header_ && !heads_names((*header_)[0]))
      doubtful.erase(0);
    if (others > 0) return doubtful;
    return doubtful.contains(0) && doubtful.size() > 1 ? column_set{0} : column_set{};
  }

  bool may_be_names(std::size_t column) const {
    if (header_ && heads_names((*header_)[column])) return true;
    if (header_ && are_like_words((*header_)[column].text, (*header_)[column + 1].text))
      return false;
    std::vector<text_field> values = column_of(rows_, column);
    if (stands_apart(column, values)) return true;
    if (column > 0) {
      // A few small counts are consecutive by chance.
      return (column + 1 == width_ || any_in(column - 1, is_name)) && are_consecutive(values) &&
             (values.size() > 4 || (values.size() > 2 && values[0].text == "1") ||
              (values[0].number > rational(100) && values.size() > 2));
    }
    if (width_ > 2 && any_in(1, is_name) && !any_in(0, is_name)) return true;
    if (!header_) return values.size() > 2 && are_consecutive(values) && are_rising(values);
    const text_row& top = *header_;
    if (!places_.empty() || (are_in_series(top[0], top[1]) && are_in_series(top[1], top[2])))
      return false;
    std::ranges::sort(values, {}, &text_field::number);
    return are_rising(values) || any_in(0, [](const text_field& each) {
             return each.number && !each.number->is_integer();
           });
  }

  /// Whether a column holds years, or long codes, that no other column comes near.
  bool stands_apart(std::size_t column, std::span<const text_field> values) const {
    const auto no_other_between = [&](const rational& low, const rational& high) {
      return std::ranges::all_of(rows_, [&](const text_row& row) {
        return std::ranges::none_of(row.fields, [&](const text_field& each) {
          return &each != &row[column] && each.number >= low && each.number <= high;
        });
      });
    };
    if (are_years(values)) return no_other_between(1500, 2500);
    const auto is_code = [&](const text_field& each) {
      return each.text.size() >= 4 && each.number &&
             each.text.find_first_not_of("0123456789") == std::string::npos;
    };
    if (values.size() < 3 || !std::ranges::all_of(values, is_code)) return false;
    const rational least = *std::ranges::min_element(values, {}, &text_field::number)->number;
    return no_other_between(least / 30, least * 30);
  }

  /// The index of the column with this heading, or else of none.
  std::size_t column_called(const char* name) const {
    return std::ranges::find(header_->fields, name, lower_case) - header_->fields.begin();
  }

  /// The columns that say which record or window a row is of.
  column_set place_columns() const {
    column_set found;
    if (!header_ || width_ < 3) return found;
    const std::size_t none = header_->fields.size();
    if (std::max(column_called("start"), column_called("end")) < none)
      found = {column_called("start"), column_called("end")};
    if (column_called("record") < none) found.insert(column_called("record"));
    return found;
  }

  /// Columns with a number are read. Those before them are names, or else the first after them
  /// is; the rest are remarks.
  void add_reading(std::vector<table>& found, const column_set& plain, const column_set& doubtful,
                   bool header_is_doubtful) const {
    table made{.source = source_, .rows = rows_.size(), .by_record = !places_.empty()};
    made.has_numeric_names = header_is_doubtful || (!doubtful.empty() && !given_.row_names);
    made.layout = {header_.has_value(), !doubtful.empty()};
    if (header_is_doubtful) {
      made.notes.push_back(
          fmt::format("{}:{}: taken as the names of columns", source_, header_->line));
    }
    std::vector<std::size_t> names, numbers;
    if (places_.size() % 2 == 1) names.push_back(column_called("record"));
    std::size_t widest = 0;
    for (const text_row& row : rows_) widest = std::max(widest, row.fields.size());
    for (std::size_t column = 0; column < widest; ++column) {
      if (places_.contains(column)) continue;
      const bool is_doubtful = doubtful.contains(column);
      const bool is_counts = any_in(column, is_number) ||
                             (any_in(column, is_failed_number) && !any_in(column, is_name)) ||
                             (rows_.size() == 1 && !numbers.empty() && column < width_);
      const auto note = [&](std::string_view fate) {
        made.notes.push_back(fmt::format("{}: column {} was {}", source_, column + 1, fate));
      };
      if (is_counts && !is_doubtful && !plain.contains(column)) {
        numbers.push_back(column);
      } else if (names.empty() || (numbers.empty() && !made.by_record)) {
        names.push_back(column);
        if (is_doubtful) note("taken as names");
      } else if (is_doubtful || any_in(column, is_name)) {
        note("left out as remarks");
      }
    }
    if (numbers.empty()) throw error("{}:{}: found no column of numbers", source_, rows_[0].line);
    read_cells(made, names, numbers);
    // Words over ACGT are matched by name, whatever the shape.
    const bool may_be_long = numbers.size() == 1 && names.size() > 1 && !made.by_record &&
                             names.back() + 1 == numbers[0] && !is_word(made.row_names[0]);
    std::optional<table> wide =
        may_be_long ? from_long_form(made, rows_, numbers[0] - 2) : std::nullopt;
    std::ranges::move(readings_of_totals(std::move(made), given_.totals),
                      std::back_inserter(found));
    if (!wide) return;
    for (table& each : readings_of_totals(std::move(*wide), given_.totals)) {
      each.is_fallback = true;
      found.push_back(std::move(each));
    }
  }

  void read_cells(table& into, std::span<const std::size_t> names,
                  std::span<const std::size_t> numbers) const {
    into.columns = numbers.size();
    for (const std::size_t column : numbers) {
      if (header_) into.column_names.push_back((*header_)[column].text);
    }
    into.cells.reserve(into.rows * into.columns);
    for (const text_row& row : rows_) {
      into.lines.push_back(row.line);
      if (!names.empty()) into.row_names.emplace_back();
      for (const std::size_t column : names) into.row_names.back() += row[column].text;
      for (const std::size_t column : numbers) read_cell(into, row, column);
    }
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

  const std::string& source_;
  table_layout given_;
  std::optional<text_row> header_;
  std::span<const text_row> rows_;
  std::size_t width_;
  column_set places_;
};

[[noreturn]] void refuse_both(const table& one, const table& other) {
  const auto fail = [&](std::string_view setting, std::size_t line, std::string_view problem) {
    return error(remedy{setting, "yes or no says which"}, "{}:{}: {}", one.source, line, problem);
  };
  if (one.layout.header != other.layout.header)
    throw fail("header", one.lines[0], "these numbers may be counts or the names of columns");
  if (one.layout.row_names != other.layout.row_names) {
    const auto heading = std::ranges::mismatch(one.column_names, other.column_names).in1;
    throw fail(
        "row_names", one.lines[0],
        fmt::format("the numbers {} may be counts, or the names of rows or other remarks",
                    heading == one.column_names.end() ? "in column 1"
                                                      : fmt::format("under '{:.40}'", *heading)));
  }
  // The reading without a margin comes first, and has a note of what it lacks.
  const auto lacking = std::ranges::find_if(one.notes, [&](const std::string& note) {
    return note.find(" was left out") != std::string::npos &&
           std::ranges::count(other.notes, note) == 0;
  });
  throw error(
      remedy{"totals", "yes or no says which"}, "{}",
      lacking == one.notes.end()
          ? one.source + ": a row or column may be counts, or a margin"
          : boost::replace_last_copy(*lacking, " was left out", " may be counts, or be left out"));
}

}  // namespace

table parse_table(std::string_view text, const std::string& source, const table_layout& layout) {
  if (text.find('\0') != std::string_view::npos)
    throw error("{}: this is a workbook, UTF-16 or other binary data; save it as CSV (UTF-8)",
                source);
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  const std::vector<text_row> lines = split_table(text);
  table_frame frame(lines, source, layout);
  std::vector<table> all;
  table_parser(frame, source, layout).add_readings(all, /*header_is_doubtful=*/false);
  if (frame.first_row_may_be_header()) {
    frame.take_header();
    table_parser(frame, source, layout).add_readings(all, /*header_is_doubtful=*/true);
  }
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
