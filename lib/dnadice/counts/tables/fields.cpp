#include "dnadice/counts/tables/fields.hpp"

#include <boost/algorithm/string/case_conv.hpp>

#include <algorithm>
#include <set>

#include "dnadice/counts/table.hpp"
#include "dnadice/support/input_file.hpp"
#include "dnadice/support/numbers.hpp"

namespace dnadice::counts {
namespace {

struct text_line {
  std::size_t number;
  std::string_view text;
  bool follows_blank_line;
  std::string_view comment_above;
};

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

std::vector<text_line> content_lines(std::string_view text) {
  std::vector<text_line> lines;
  bool was_blank = false;
  std::string_view comment;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line =
        text.substr(0, text.starts_with("# ") ? text.find_first_of("\r\n") : row_end(text));
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : !text.empty());
    const bool is_ruled = line.find("---") != std::string_view::npos &&
                          line.find_first_not_of(" -+|:") == std::string_view::npos;
    const bool is_blank = is_ruled || line.starts_with("```") || line.starts_with("# ") ||
                          line.find_first_not_of(" \t,;\"") == std::string_view::npos;
    if (!is_blank) lines.push_back({number, line, was_blank, comment});
    if (!is_blank || line.starts_with("# ")) comment = is_blank ? line.substr(2) : "";
    was_blank = is_blank;
    number += std::ranges::count(line, '\n');
  }
  return lines;
}

/// A run of spaces is one separator, with any bar that Markdown or Stata draws in it.
std::vector<text_field> split_fields(std::string_view line, char separator) {
  std::vector<text_field> fields(1);
  fields.reserve(std::ranges::count(line, separator) + 1);
  bool quoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '"' && !(quoted && line.substr(at + 1).starts_with('"'))) {
      quoted = !quoted;
    } else if (line[at] != separator || quoted) {
      fields.back().text += line[at];
      at += line[at] == '"';
    } else if (separator != ' ' || !fields.back().text.empty()) {
      fields.emplace_back();
    }
  }
  if (separator == ' ' && fields.back().text.empty()) fields.pop_back();
  if (separator == ' ') std::erase_if(fields, [](const auto& each) { return each.text == "|"; });
  for (text_field& field : fields) {
    if (const std::string_view kept = trimmed(field.text); kept != field.text)
      field.text = std::string(kept);
  }
  return fields;
}

/// The first of tab, semicolon and comma that parts most lines, or else the last line alone if it
/// ends in a digit, as under a long title.
char separator_of(std::span<const text_line> lines) {
  lines = lines.last(std::min<std::size_t>(lines.size(), 20));
  for (const char separator : {'\t', ';', ','}) {
    const auto is_parted = [&](const text_line& line) {
      // R prints the rows of a matrix as "[1,]", and its columns as "[,1]".
      const bool is_of_r =
          trimmed(line.text).starts_with('[') && (line.text.find(",] ") != std::string_view::npos ||
                                                  line.text.find("[,1]") != std::string_view::npos);
      return !(is_of_r && separator == ',') && split_fields(line.text, separator).size() > 1;
    };
    const std::size_t parted = std::ranges::count_if(lines, is_parted);
    if (2 * parted > lines.size() ||
        (parted > 0 && is_parted(lines.back()) &&
         std::string_view("0123456789").find(lines.back().text.back()) != std::string_view::npos))
      return separator;
  }
  return ' ';
}

/// Reads thousands marks and decimal commas. A number that they could make either of two is read
/// as the one that goes with the separator, unless another field shows the table's decimal mark.
class number_reader {
 public:
  number_reader(std::span<const text_row> rows, char separator) : separator_(separator) {
    for (const text_row& row : rows) {
      for (const text_field& field : row.fields) {
        for (const std::string_view mark : {".", ","}) {
          if (field.text.find(mark) == std::string::npos) continue;
          if (!without_thousands_marks(field.text, mark) && rational::parse(with_point(field.text)))
            (mark == "." ? has_decimal_point_ : has_decimal_comma_) = true;
        }
      }
    }
  }

  void read(text_field& field) const {
    const std::string& text = field.text;
    field.number = rational::parse(text);
    if (field.number) {
      field.has_two_values = !has_decimal_point_ && without_thousands_marks(text, ".");
      return;
    }
    const bool one_comma = std::ranges::count(text, ',') == 1;
    for (const std::string_view mark : {" ", "\u00a0", "\u202f", "'", ".", ","}) {
      const auto digits = without_thousands_marks(text, mark);
      if (!digits || (one_comma && has_decimal_comma_)) continue;
      field.number = rational::parse(*digits);
      field.has_two_values = one_comma && separator_ == ';';
      return;
    }
    field.number = rational::parse(with_point(text));
  }

 private:
  static std::string with_point(std::string text) {
    std::ranges::replace(text, ',', '.');
    return text;
  }

  char separator_;
  bool has_decimal_point_ = false;
  bool has_decimal_comma_ = false;
};

/// Whether fields are numbers, each `relation` to the one before.
bool are_numbers(std::span<const text_field> fields, const auto& relation) {
  const auto breaks = [&](const text_field& a, const text_field& b) {
    return !a.number || !b.number || !relation(*a.number, *b.number);
  };
  return fields.size() > 1 && std::ranges::adjacent_find(fields, breaks) == fields.end();
}

/// NumPy and many scripts write the header as a comment. It has a field for each column. So may
/// any sentence, so if spaces part it, it must also name bases or a column of names.
std::optional<text_row> commented_header(const text_line& first, char separator,
                                         std::span<const text_row> rows) {
  if (rows[0].reach() < 2) return std::nullopt;
  for (const char parting : {separator, ' '}) {
    std::vector<text_field> fields = split_fields(first.comment_above, parting);
    if (parting != ' ' && fields.size() > 1 && fields.size() + 1 == rows[0].fields.size())
      fields.insert(fields.begin(), {"#"});
    if (fields.size() != rows[0].fields.size()) continue;
    const auto names_bases = [](const text_field& each) { return is_word(each.text); };
    // A first line that begins with text may itself be the header.
    const bool has_corner = !rows[0][0].number;
    if (std::ranges::all_of(std::span(fields).subspan(has_corner), names_bases) ||
        (!has_corner && (parting != ' ' || std::ranges::any_of(fields, heads_names) ||
                         are_rising(column_of(rows, 0)))))
      return text_row{first.number - 1, std::move(fields), rows[0].fields.size(), true};
  }
  return std::nullopt;
}

}  // namespace

bool is_failed_number(const text_field& field) {
  static const std::set<std::string> missing{"na", "n/a",  "#n/a", "nan", "nd",
                                             "-",  "null", "?",    "."};
  return !field.number && (missing.contains(boost::to_lower_copy(field.text)) ||
                           (field.text.find_first_not_of("0123456789Ool") == std::string::npos &&
                            field.text.find_first_of("0123456789") != std::string::npos));
}

bool is_name(const text_field& field) {
  return !field.number && !field.text.empty() && !is_failed_number(field);
}

bool heads_names(const text_field& heading) {
  static const std::set<std::string> words{
      "age",         "barcode", "batch",     "category", "chr",           "chrom",     "chromosome",
      "class",       "code",    "cohort",    "conc",     "concentration", "condition", "date",
      "day",         "days",    "dose",      "genotype", "group",         "hour",      "hours",
      "id",          "index",   "level",     "minutes",  "month",         "name",      "nr",
      "patient",     "plate",   "pos",       "position", "rep",           "replicate", "run",
      "sample",      "sex",     "site",      "species",  "strain",        "subject",   "taxid",
      "temperature", "time",    "treatment", "tube",     "week",          "weeks",     "year"};
  const std::string text = boost::to_lower_copy(heading.text);
  const std::string last = text.substr(text.find_last_of(" _.") + 1);
  return words.contains(std::string(trimmed(text.substr(0, text.find('('))))) || last == "id" ||
         last == "year" || last == "code" || heading.text.ends_with("ID") ||
         text.find('\\') != std::string::npos;
}

bool are_in_series(const text_field& name, const text_field& next) {
  std::string successor = name.text;
  if (!successor.empty()) ++successor.back();
  return is_name(name) && successor == next.text;
}

bool are_rising(std::span<const text_field> fields) { return are_numbers(fields, std::less()); }

bool are_ordered(std::span<const text_field> fields) {
  return are_rising(fields) || are_numbers(fields, std::greater());
}

bool are_years(std::span<const text_field> fields) {
  const auto is_year = [](const rational& x) { return x.is_integer() && x >= 1900 && x <= 2100; };
  return are_numbers(
      fields, [&](const rational& a, const rational& b) { return is_year(a) && is_year(b); });
}

bool are_consecutive(std::span<const text_field> fields) {
  return are_numbers(fields, [](const rational& a, const rational& b) { return a + 1 == b; }) ||
         are_numbers(fields, [](const rational& a, const rational& b) { return a == b + 1; });
}

std::vector<text_field> column_of(std::span<const text_row> rows, std::size_t column) {
  std::vector<text_field> fields;
  fields.reserve(rows.size());
  for (const text_row& row : rows) fields.push_back(row[column]);
  return fields;
}

const text_field& text_row::operator[](std::size_t column) const {
  static const text_field empty;
  return column < fields.size() ? fields[column] : empty;
}

std::size_t text_row::reach() const {
  std::size_t size = fields.size();
  while (size > 0 && !fields[size - 1].number) --size;
  return size;
}

std::vector<text_row> split_table(std::string_view text) {
  const std::vector<text_line> lines = content_lines(text);
  const char separator = separator_of(lines);
  std::vector<text_row> rows;
  for (const text_line& line : lines) {
    std::vector<text_field> fields = split_fields(line.text, separator);
    const std::size_t written = fields.size();
    while (!fields.empty() && fields.back().text.empty()) fields.pop_back();
    if (!fields.empty())
      rows.push_back({line.number, std::move(fields), written, line.follows_blank_line});
  }
  const auto is_indented = [](const text_row& row) { return row[0].text.empty(); };
  while (!rows.empty() && std::ranges::all_of(rows, is_indented)) {
    for (text_row& row : rows) {
      row.fields.erase(row.fields.begin());
      --row.written;
    }
  }
  const number_reader numbers(rows, separator);
  const auto read_numbers = [&](text_row& row) {
    for (text_field& field : row.fields) numbers.read(field);
  };
  std::ranges::for_each(rows, read_numbers);
  if (rows.empty()) return rows;
  if (std::optional<text_row> header = commented_header(lines[0], separator, rows)) {
    read_numbers(*header);
    if (header->reach() == 0 || (heads_names((*header)[0]) && rows[0][0].number))
      rows.insert(rows.begin(), std::move(*header));
  }
  return rows;
}

}  // namespace dnadice::counts
