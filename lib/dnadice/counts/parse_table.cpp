// Tables as people save them: a title, a header, names of rows and totals are all optional.

#include <algorithm>
#include <cctype>

#include "dnadice/counts/table.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::counts {
namespace {

struct text_row {
  std::size_t line;
  std::string_view text;
  std::vector<std::string> fields = {};
};

std::string_view trimmed(std::string_view text) {
  while (text.starts_with(' ') || text.starts_with('\t')) text.remove_prefix(1);
  while (text.ends_with(' ') || text.ends_with('\t')) text.remove_suffix(1);
  return text;
}

std::string lower_case(std::string text) {
  for (char& letter : text) letter = std::tolower(static_cast<unsigned char>(letter));
  return text;
}

bool is_word(const std::string& field) {
  return !field.empty() && field.find_first_not_of("ACGTUacgtu") == std::string::npos;
}

/// The end of the first row. A field that begins with a quote may hold line breaks.
std::size_t row_end(std::string_view text) {
  std::size_t at = 0;
  std::size_t after_quoted = 0;
  while ((at = text.find_first_of("\r\n\"", at)) != std::string_view::npos && text[at] == '"') {
    const bool opens = at == after_quoted ||
                       std::string_view("\t,; ").find(text[at - 1]) != std::string_view::npos;
    const std::size_t close = opens ? text.find('"', at + 1) : std::string_view::npos;
    at = (close == std::string_view::npos ? at : close) + 1;
    if (opens) after_quoted = at;
  }
  return at;
}

std::vector<text_row> content_lines(std::string_view text) {
  std::vector<text_row> rows;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line =
        text.substr(0, text.starts_with("# ") ? text.find_first_of("\r\n") : row_end(text));
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : !text.empty());
    const bool comment = line.starts_with("```") || line.starts_with("# ");
    if (!comment && line.find_first_not_of(" \t,;\"") != std::string_view::npos)
      rows.push_back({number, line});
    number += std::ranges::count(line, '\n');
  }
  return rows;
}

/// The fields up to the last that is not empty. A run of spaces is one separator.
std::vector<std::string> split_fields(std::string_view line, char separator) {
  std::vector<std::string> fields(1);
  fields.reserve(std::ranges::count(line, separator) + 1);
  bool quoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '"' && !(quoted && line.substr(at + 1).starts_with('"'))) {
      quoted = !quoted;
    } else if (line[at] != separator || quoted) {
      fields.back() += line[at];
      at += line[at] == '"';
    } else if (separator != ' ' || !fields.back().empty()) {
      fields.emplace_back();
    }
  }
  for (std::string& field : fields) {
    if (const std::string_view kept = trimmed(field); kept != field) field = std::string(kept);
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return fields;
}

char separator_of(std::string_view last_line) {
  for (const char separator : {'\t', ';', ','}) {
    if (split_fields(std::string(last_line) + " x", separator).size() > 1) return separator;
  }
  return ' ';
}

/// The digits of a number such as 12,345,678 whose thousands are parted by `mark`.
std::optional<std::string> ungrouped(std::string_view text, std::string_view mark) {
  const std::size_t lead = text.find(mark);
  if (lead == 0 || lead > 3 || text.starts_with('0')) return std::nullopt;
  std::string digits(text.substr(0, lead));
  for (text.remove_prefix(lead); text.starts_with(mark) && text.size() >= mark.size() + 3;
       text.remove_prefix(mark.size() + 3)) {
    digits += text.substr(mark.size(), 3);
  }
  const bool plain = digits.find_first_not_of("0123456789") == std::string::npos;
  return text.empty() && plain ? std::optional(digits) : std::nullopt;
}

std::optional<rational> number_in(std::string field, char separator) {
  if (std::optional<rational> plain = rational::parse(field)) return plain;
  for (const std::string_view mark : {" ", "\u00a0", "\u202f", "'", ".", ","}) {
    // Semicolons come with decimal commas, so there "1,234" has two readings.
    const bool ambiguous = mark == "," && separator == ';' && std::ranges::count(field, ',') == 1;
    if (const auto digits = ungrouped(field, mark))
      return ambiguous ? std::nullopt : rational::parse(*digits);
  }
  if (field.starts_with("−")) field.replace(0, std::string_view("−").size(), "-");
  if (separator != ',') std::ranges::replace(field, ',', '.');
  return rational::parse(field);
}

bool names_a_total(const std::string& name) {
  const std::string lower = lower_case(name);
  return lower == "total" || lower == "totals" || lower == "sum" || lower == "all" ||
         lower == "grand total";
}

class table_parser {
 public:
  table_parser(std::string_view text, const std::string& source)
      : rows_(content_lines(text)), result_{source} {
    if (rows_.empty()) throw error("{}: the table is empty", source);
    separator_ = separator_of(rows_.back().text);
    for (text_row& row : rows_) row.fields = split_fields(row.text, separator_);
    std::erase_if(rows_, [](const text_row& row) { return row.fields.empty(); });
  }

  table parse() {
    drop_left_margin();
    take_header();
    put_names_first();
    if (ends_with_totals()) rows_.pop_back();
    sort_columns();
    settle_commas();
    result_.cells.reserve(rows_.size() * number_columns_.size());
    for (const text_row& row : rows_) read_row(row);
    result_.rows = rows_.size();
    result_.columns = number_columns_.size();
    if (has_plain_decimal_) result_.doubt.clear();
    return std::move(result_);
  }

 private:
  bool is_number(const std::string& field) const {
    return number_in(field, separator_) || ungrouped(field, ",");
  }

  bool holds_number(const text_row& row) const {
    return std::ranges::any_of(row.fields, [&](const auto& field) { return is_number(field); });
  }

  void drop_left_margin() {
    const auto indented = [](const text_row& row) { return row.fields[0].empty(); };
    while (!rows_.empty() && std::ranges::all_of(rows_, indented)) {
      for (text_row& row : rows_) row.fields.erase(row.fields.begin());
    }
  }

  /// Removes the rows above the numbers, and keeps the one that names the columns.
  void take_header() {
    auto body = std::ranges::find_if(rows_, [&](const auto& row) { return holds_number(row); });
    if (body == rows_.end()) {
      throw error("{}: found no numbers; expected a table (TSV or CSV) or sequence (FASTA)",
                  result_.source);
    }
    if (body == rows_.begin()) check_numbered_columns();
    if (names_are_numbers({body, rows_.end()}) &&
        (body == rows_.begin() || body[-1].fields.size() < body->fields.size()))
      ++body;
    // A word with a bad count beside it is no header.
    const auto is_like_body = [&](const std::vector<std::string>& above) {
      return is_word(above[0]) && is_word(body->fields[0]) &&
             above[0].size() == body->fields[0].size() && (above.size() == 1 || !is_word(above[1]));
    };
    while (body != rows_.begin() && is_like_body(body[-1].fields)) --body;
    for (auto row = body; row != rows_.end(); ++row) width_ = std::max(width_, row->fields.size());
    for (auto row = rows_.begin(); row != body; ++row) {
      const std::size_t size = row->fields.size();
      // R leaves out the corner. A line of one field above a wider table is a title.
      const bool fits = size >= width_ || (size + 1 == width_ && size > 1);
      if (fits && (header_.empty() || !is_word(header_.back()))) header_ = row->fields;
    }
    rows_.erase(rows_.begin(), body);
    if (header_.empty()) return;
    if (header_.size() < width_) header_.insert(header_.begin(), "");
  }

  /// A cross-table may begin "year,2019,2020", which looks like a named row of counts.
  void check_numbered_columns() {
    const auto count_up = [&](std::span<const std::string> fields) {
      const auto breaks = [&](const std::string& a, const std::string& b) {
        return !is_number(a) ||
               number_in(a, separator_).value_or(0) + 1 != number_in(b, separator_);
      };
      return fields.size() > 1 && std::ranges::adjacent_find(fields, breaks) == fields.end();
    };
    const auto numbered = [&](const text_row& row) {
      return count_up(std::span(row.fields).subspan(1));
    };
    std::string& corner = rows_[0].fields[0];
    if (rows_.size() < 3 || corner.empty() || is_number(corner) || is_word(corner) ||
        !numbered(rows_[0]))
      return;
    std::vector<std::string> row_names;
    for (const text_row& row : std::span(rows_).subspan(1)) row_names.push_back(row.fields[0]);
    if (count_up(row_names)) return corner.clear();
    if (numbered(rows_[1])) return;
    throw error(
        "{}:{}: these numbers may be counts or the names of columns; if names, empty the first "
        "cell, and if counts, add a header",
        result_.source, rows_[0].line);
  }

  /// Whether a first row with an empty corner names the columns, and is not just short of a count.
  /// Numbers that serve as names are in order.
  bool names_are_numbers(std::span<const text_row> rows) const {
    if (rows.size() < 2 || !rows[0].fields[0].empty()) return false;
    const auto in_order = [&](const auto& fields) {
      rational_vector numbers;
      for (const std::string& field : fields) {
        if (const auto number = number_in(field, separator_)) numbers.push_back(*number);
      }
      return std::ranges::is_sorted(numbers) || std::ranges::is_sorted(numbers, std::greater());
    };
    std::vector<std::string> row_names;
    for (const text_row& row : rows.subspan(1)) row_names.push_back(row.fields[0]);
    return !is_number(row_names[0]) || (in_order(rows[0].fields) && in_order(row_names));
  }

  /// Columns may have been moved: those that place a record or window, or one of words.
  void put_names_first() {
    const auto move_to_front = [&](std::size_t column) {
      const auto rotate = [&](std::vector<std::string>& fields) {
        fields.resize(std::max(fields.size(), column + 1));
        std::rotate(fields.begin(), fields.begin() + column, fields.begin() + column + 1);
      };
      if (!header_.empty()) rotate(header_);
      for (text_row& row : rows_) rotate(row.fields);
    };
    const auto named = [&](std::string_view name) -> std::size_t {
      return std::ranges::find(header_, name, lower_case) - header_.begin();
    };
    const bool windows = named("start") < header_.size() && named("end") < header_.size();
    result_.by_record = width_ > 2 && (windows || named("record") < header_.size());
    for (const std::string_view name : {"end", "start", "record"}) {
      if (!result_.by_record || named(name) == header_.size()) continue;
      move_to_front(named(name));
      ++name_columns_;
    }
    const auto name_is_last = [&](const text_row& row) {
      if (row.fields.size() != width_ || !is_number(row.fields[0])) return false;
      const std::string& last = row.fields.back();
      return is_word(last) || (!is_number(last) && std::ranges::count(header_, last) > 0);
    };
    if (std::ranges::all_of(rows_, name_is_last)) move_to_front(width_ - 1);
  }

  /// A record may be called "all", so there the last column must add up too.
  bool ends_with_totals() const {
    if (rows_.size() < 2 || !names_a_total(rows_.back().fields[0])) return false;
    rational excess = 0;
    for (const text_row& row : rows_) {
      const rational last = number_in(row.fields.back(), separator_).value_or(0);
      excess += &row == &rows_.back() ? -last : last;
    }
    return !result_.by_record || excess.is_zero();
  }

  /// Finds the leading columns of names and the columns of numbers. Others are remarks or totals.
  void sort_columns() {
    if (!result_.by_record) name_columns_ = !header_.empty() && width_ > 1 && header_[0].empty();
    for (std::size_t column = name_columns_; column < width_; ++column) {
      const bool numeric = std::ranges::any_of(rows_, [&](const text_row& row) {
        return column < row.fields.size() && is_number(row.fields[column]);
      });
      if (!numeric && column == name_columns_) ++name_columns_;
      if (!numeric && rows_.size() > 1) continue;
      if (column < name_columns_) continue;
      const bool total = !header_.empty() && !number_columns_.empty() && column + 1 == width_ &&
                         names_a_total(header_[column]);
      if (total) continue;
      number_columns_.push_back(column);
      if (!header_.empty()) result_.column_names.push_back(header_[column]);
    }
    if (number_columns_.empty())
      throw error("{}:{}: found no column of numbers", result_.source, rows_[0].line);
  }

  /// Beside a "2,5", "1,125" is no thousand.
  void settle_commas() {
    std::vector<std::string*> with_one;
    for (text_row& row : rows_) {
      for (const std::size_t column : number_columns_) {
        if (column >= row.fields.size()) break;
        std::string& field = row.fields[column];
        if (std::ranges::count(field, ',') == 1 && std::ranges::count(field, '.') == 0 &&
            is_number(field))
          with_one.push_back(&field);
      }
    }
    if (std::ranges::all_of(with_one,
                            [](auto* field) { return ungrouped(*field, ",").has_value(); }))
      return;
    for (std::string* field : with_one) std::ranges::replace(*field, ',', '.');
  }

  void read_row(const text_row& row) {
    result_.lines.push_back(row.line);
    if (name_columns_ > 0) result_.row_names.emplace_back();
    const std::size_t parts = result_.by_record ? 1 : name_columns_;
    for (std::size_t column = 0; column < std::min(parts, row.fields.size()); ++column)
      result_.row_names.back() += row.fields[column];
    for (const std::size_t column : number_columns_)
      result_.cells.push_back(read_cell(row, column));
  }

  rational read_cell(const text_row& row, std::size_t column) {
    const auto at = [&] {
      return fmt::format("{}:{}: column {}", result_.source, row.line, column + 1);
    };
    if (column >= row.fields.size() || row.fields[column].empty())
      throw error("{} is empty; every row needs a number there, such as 0", at());
    const std::string& field = row.fields[column];
    const auto two_readings = [&] {
      return fmt::format(
          "{}: '{}' may be a fraction or thousands; save the table without "
          "thousands separators, or with more decimals",
          at(), field);
    };
    const std::optional<rational> value = number_in(field, separator_);
    if (!value && is_number(field)) throw error("{}", two_readings());
    if (!value) throw error("{}: '{:.40}' is not a number", at(), field);
    if (std::ranges::count(field, '.') == 1) {
      has_plain_decimal_ |= !ungrouped(field, ".");
      if (result_.doubt.empty() && !has_plain_decimal_) result_.doubt = two_readings();
    }
    return *value;
  }

  std::vector<text_row> rows_;
  table result_;
  char separator_ = ' ';
  std::vector<std::string> header_;
  std::size_t width_ = 0;
  std::size_t name_columns_ = 0;
  std::vector<std::size_t> number_columns_;
  bool has_plain_decimal_ = false;
};

}  // namespace

table parse_table(std::string_view text, const std::string& source) {
  if (text.find('\0') != std::string_view::npos)
    throw error("{}: this is a workbook, UTF-16 or other binary data; save it as CSV (UTF-8)",
                source);
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  return table_parser(text, source).parse();
}

}  // namespace dnadice::counts
