// Tables as people save them: a title, a header, names of rows and totals are all optional.

#include <algorithm>
#include <cctype>

#include "dnadice/likelihood/table.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::likelihood {
namespace {

struct text_row {
  std::size_t line;
  std::string_view text;
  std::vector<std::string> fields = {};
};

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

std::string lower_case(std::string text) {
  for (char& letter : text) letter = std::tolower(static_cast<unsigned char>(letter));
  return text;
}

std::vector<text_row> content_lines(std::string_view text) {
  std::vector<text_row> rows;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : !text.empty());
    const bool comment = line.starts_with("```") || line.starts_with("# ");
    if (!comment && line.find_first_not_of(" \t,;\"") != std::string_view::npos)
      rows.push_back({number, line});
  }
  return rows;
}

/// The fields up to the last that is not empty. A run of spaces is one separator.
std::vector<std::string> split_fields(std::string_view line, char separator) {
  std::vector<std::string> fields(1);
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
  for (std::string& field : fields) field = std::string(trimmed(field));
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
    if (rows_.size() > 1 && !result_.by_record && names_a_total(rows_.back().fields[0]))
      rows_.pop_back();
    sort_columns();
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
    // Under an empty corner, even numbers are names.
    if (body->fields[0].empty() && body + 1 != rows_.end()) ++body;
    for (auto row = body; row != rows_.end(); ++row) width_ = std::max(width_, row->fields.size());
    const auto letters = [](const auto& names) {
      return lower_case(names.back()).find_first_not_of("acgtu") == std::string::npos;
    };
    for (auto row = rows_.begin(); row != body; ++row) {
      const std::size_t size = row->fields.size();
      // R leaves out the corner. A line of one field above a wider table is a title.
      const bool fits = size >= width_ || (size + 1 == width_ && size > 1);
      if (fits && (header_.empty() || !letters(header_))) header_ = row->fields;
    }
    rows_.erase(rows_.begin(), body);
    if (header_.empty()) return;
    if (header_.size() < width_) header_.insert(header_.begin(), "");
    result_.by_record = lower_case(header_[0]) == "record" && width_ > 2;
  }

  /// Finds the leading columns of names and the columns of numbers. Others are remarks or totals.
  void sort_columns() {
    name_columns_ = !header_.empty() && width_ > 1 && (header_[0].empty() || result_.by_record);
    if (result_.by_record && lower_case(header_[1]) == "start") name_columns_ = 3;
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

  void read_row(const text_row& row) {
    result_.lines.push_back(row.line);
    if (name_columns_ > 0) result_.row_names.emplace_back();
    for (std::size_t column = 0; column < std::min(name_columns_, row.fields.size()); ++column)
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

}  // namespace dnadice::likelihood
