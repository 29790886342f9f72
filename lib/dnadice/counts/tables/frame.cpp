#include "dnadice/counts/tables/frame.hpp"

#include <algorithm>
#include <set>

#include "dnadice/counts/tables/totals.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice::counts {
namespace {

/// The different names after the first `skipped` fields.
std::size_t names_in(const text_row& row, std::size_t skipped) {
  std::set<std::string_view> names;
  for (const text_field& field : std::span(row.fields).subspan(skipped)) {
    if (is_name(field)) names.insert(field.text);
  }
  return names.size();
}

bool is_ordered_after_corner(const text_row& row) {
  return row.reach() > 0 && are_ordered(std::span(row.fields).first(row.reach()).subspan(1));
}

rational sum_of_numbers(const text_row& row) {
  rational total;
  for (const text_field& field : row.fields) total += field.number.value_or(rational());
  return total;
}

/// Whether the last field of a full row is the sum of those between it and the first.
bool ends_in_sum(const text_row& row) {
  return *row[row.reach() - 1].number * 2 == sum_of_numbers(row) - row[0].number.value_or(0);
}

/// Whether the numbers of a row are set, as doses are, rather than counted, as those below are.
bool are_levels(const text_row& row, const text_row& below) {
  const auto all_numbers = [](const text_row& line, const auto& holds) {
    return std::ranges::all_of(
        line.fields, [&](const text_field& each) { return !each.number || holds(each.text); });
  };
  const auto is_one_two_five = [](std::string text) {
    std::erase_if(text, [](char digit) { return digit == '0' || digit == '.'; });
    return text.empty() || text == "1" || text == "2" || text == "5";
  };
  const auto is_round = [](const std::string& text) {
    return text.ends_with('0') || text.ends_with('5');
  };
  return all_numbers(row, is_one_two_five) ||
         (all_numbers(row, is_round) && !all_numbers(below, is_round));
}

}  // namespace

table_frame::table_frame(std::span<const text_row> lines, std::string source,
                         const table_layout& given)
    : rows_(lines), source_(std::move(source)), given_(given) {
  if (lines.empty()) throw error("{}: the table is empty", source_);
  for (const text_row& row : lines) width_ = std::max(width_, row.reach());
  if (width_ == 0) {
    throw error("{}: found no numbers; expected a table (TSV or CSV) or sequence (FASTA)", source_);
  }
  take_footer();
  take_title_and_header();
}

void table_frame::pass_over(std::span<const text_row> rows, std::string_view as) const {
  for (const text_row& row : rows)
    report_note(fmt::format("{}:{}: left out as a {}", source_, row.line, as));
}

void table_frame::take_footer() {
  const auto last = std::find_if(rows_.rbegin(), rows_.rend(), std::mem_fn(&text_row::reach));
  const std::span<const text_row> footer(last.base(), rows_.end());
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
bool table_frame::is_failed_row(const text_row& row, const text_row& below) const {
  const auto rest = std::span(row.fields).subspan(width_ > 1);
  return (!rest.empty() && std::ranges::all_of(rest, is_failed_number)) ||
         (are_like_words(row[0].text, below[0].text) && !is_word(row[1].text));
}

/// Ordered numbers that cannot be a row: they end in the name of a column of sums, as in
/// "dose,0,1,All", or lack the corner above the names of the rows, as R writes them.
bool table_frame::is_header_of_numbers(const text_row& row, std::span<const text_row> below) const {
  const bool has_corner = row.written >= width_;
  const auto names = std::span(row.fields).subspan(has_corner);
  if (width_ < 3 || names.size() + 1 != width_) return false;
  if (is_name(names.back()))
    return are_ordered(names.first(names.size() - 1)) && ends_in_sum(below[0]);
  return !has_corner && are_ordered(names) &&
         (is_name(below[0][0]) || are_rising(column_of(below, 0)));
}

/// pandas, and R's ftable, give the heading of the rows' names a line of its own below the header.
bool table_frame::is_title_of_names(const text_row& row) const {
  return width_ > 2 && row.fields.size() == 1 && is_name(row[0]) &&
         (row.written == 1 || has_spanning_title_);
}

/// The header is the fullest line of names above the first full row. What follows it is rows,
/// whatever it holds.
void table_frame::take_title_and_header() {
  const auto full = std::ranges::find(rows_, width_, &text_row::reach);
  const auto names = [&](const text_row& row) { return names_in(row, width_ > 1); };
  const auto spans_columns = [&](const text_row& row) {
    return width_ > 2 && row.written >= width_ && row.reach() == 0 && names(row) == 1 &&
           !is_word(row[1].text);
  };
  auto header = full;
  for (auto row = rows_.begin(); row != full && given_.header != false; ++row) {
    if (is_header_of_numbers(*row, {full, rows_.end()})) {
      header = row;
      report_note(fmt::format("{}:{}: taken as the names of columns", source_, row->line));
      break;
    }
    if (row->reach() > 0 || row->fields.size() + 1 < width_ || names(*row) == 0) continue;
    if (!given_.header && is_failed_row(*row, *full)) continue;
    const bool wins_tie = row->follows_blank_line || width_ == 1 ||
                          (is_word((*full)[0].text) && !is_word((*row)[0].text));
    if (header == full || names(*row) + wins_tie > names(*header)) header = row;
  }
  bool is_found = header != full;
  auto first = is_found ? header : std::find_if(rows_.begin(), full, [&](const auto& row) {
    return row.fields.size() > 1 || row[0].number || is_failed_row(row, *full);
  });
  // As "Count of id,Column Labels," above "Row Labels,2019,2020".
  if (first + 1 == full && spans_columns(*first) && is_ordered_after_corner(*full)) {
    first = full;
    is_found = false;
  }
  has_spanning_title_ = first != rows_.begin() && spans_columns(first[-1]);
  pass_over({rows_.begin(), first}, "title");
  rows_ = {first, rows_.end()};
  if (given_.header ? *given_.header : is_found || first_row_is_header()) take_header();
}

void table_frame::take_header() {
  header_ = rows_.front();
  rows_ = rows_.subspan(1);
  if (rows_.empty()) throw error("{}: there are no rows below the header", source_);
  if (header_->written < width_) {
    // R leaves out the corner.
    header_->fields.insert(header_->fields.begin(), text_field{});
  } else if (rows_.size() > 1 && is_title_of_names(rows_[0])) {
    pass_over(rows_.first(1), "title");
    rows_ = rows_.subspan(1);
    header_->fields[0] = {};
  }
}

/// A row that holds numbers is a header if its corner is unlike the column below it.
bool table_frame::first_row_is_header() const {
  if (rows_.size() < 2 || rows_[0][0].number || is_failed_number(rows_[0][0])) return false;
  if (is_title_of_names(rows_[1]) && is_ordered_after_corner(rows_[0])) return true;
  const std::vector<text_field> below = column_of(rows_.subspan(1), 0);
  if (is_name(below[0])) return rows_[0][0].text.empty();
  if (std::ranges::any_of(below, is_name) && !rows_[0][0].text.empty()) return false;
  if (are_rising(std::span(rows_[0].fields).subspan(1))) return true;
  throw error(remedy{"header", "yes or no says which"},
              "{}:{}: column 1 is {}: the line may be a row of counts, or the names of columns",
              source_, rows_[0].line, rows_[0][0].text.empty() ? "empty" : "not a number");
}

bool table_frame::first_row_may_be_header() const {
  if (header_ || given_.header || rows_.size() < 2) return false;
  const text_row& first = rows_[0];
  const auto numbers = std::span(first.fields).subspan(is_name(first[0]));
  const text_row& second = rows_[1];
  if (are_like_words(first[0].text, second[0].text)) return false;
  if (are_years(numbers) && !are_years(std::span(second.fields).subspan(is_name(second[0]))))
    return true;
  // pandas numbers the columns that have no names from 0.
  if (!is_name(first[0])) {
    return are_consecutive(numbers) &&
           (first[0].text == "0" || 5 * sum_of_numbers(first) < sum_of_numbers(second));
  }
  if (has_spanning_title_ || heads_names(first[0])) return first.reach() > 2;
  if (are_in_series(first[0], second[0]) || !is_ordered_after_corner(first)) return false;
  // Counts are often written with the commonest first.
  const auto falls = [](const text_row& row) {
    return is_ordered_after_corner(row) && row[1].number > row[2].number;
  };
  return !falls(first) || are_consecutive(numbers) || are_levels(first, second) ||
         (first.reach() > 3 && !std::ranges::all_of(rows_, falls));
}

}  // namespace dnadice::counts
