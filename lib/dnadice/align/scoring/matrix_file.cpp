#include "dnadice/align/scoring/matrix_file.hpp"

#include <algorithm>
#include <cctype>
#include <vector>

#include "dnadice/support/error.hpp"

namespace dnadice::align {
namespace {

std::vector<std::string_view> matrix_fields(std::string_view line) {
  constexpr std::string_view separators = " \t,;=\"";
  std::vector<std::string_view> fields;
  for (std::size_t start = line.find_first_not_of(separators); start != std::string_view::npos;) {
    const std::size_t end = line.find_first_of(separators, start);
    fields.push_back(line.substr(start, end - start));
    start = line.find_first_not_of(separators, end);
  }
  return fields;
}

bool is_label(std::string_view field) {
  return field.size() == 1 &&
         (std::isalpha(static_cast<unsigned char>(field[0])) != 0 || field == "*");
}

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

class matrix_reader {
 public:
  explicit matrix_reader(const std::string& source) : source_(source) {}

  void read(std::string_view line) {
    ++line_;
    line = line.substr(0, line.find('#'));
    const std::vector<std::string_view> fields = matrix_fields(line);
    if (fields.empty()) return;
    if (line.find('=') != std::string_view::npos) return read_setting(fields);
    columns_.empty() ? read_columns(fields) : read_row(fields);
  }

  matrix_file finish() {
    if (columns_.empty()) throw error("{}: the file holds no matrix", source_);
    for (const char base : {'A', 'C', 'G', 'T'}) {
      if (rows_.find(base) == std::string::npos) fail(fmt::format("expected a row for {}", base));
    }
    if (for_lastz_ && !file_.rows) file_.rows = matrix_rows::target;
    if (for_lastz_ && !file_.fill) file_.fill = lastz_fill;
    return file_;
  }

 private:
  static char capital(std::string_view label) { return static_cast<char>(std::toupper(label[0])); }

  void read_setting(const std::vector<std::string_view>& fields) {
    const std::string_view name = fields[0];
    if (is_among(name, {"bad_score", "bad", "hsp_threshold", "hsp_thresh", "K", "gapped_threshold",
                        "gapped_thresh", "L", "x_drop", "X", "y_drop", "Y", "step", "Z", "seed",
                        "T", "ball"})) {
      for_lastz_ = true;
      return;
    }
    if (fields.size() != 2) fail("expected 'name = number'");
    if (is_among(name, {"gap_open_penalty", "gap_open", "open", "O"})) {
      file_.gap = score_in(fields[1]);
    } else if (is_among(name, {"gap_extend_penalty", "gap_extend", "extend", "E"})) {
      file_.space = score_in(fields[1]);
    } else if (is_among(name, {"fill_score", "fill"})) {
      file_.fill = score_in(fields[1]);
      for_lastz_ = true;
    } else if (name == "rows") {
      if (!is_among(fields[1], {"query", "target"}))
        fail("expected 'rows = query' or 'rows = target'");
      file_.rows = fields[1] == "query" ? matrix_rows::query : matrix_rows::target;
    } else {
      fail(fmt::format(
          "unknown setting '{:.40}'; expected gap_open_penalty, gap_extend_penalty, fill_score or "
          "rows",
          name));
    }
  }

  void read_columns(std::vector<std::string_view> fields) {
    // A spreadsheet may name its first column.
    if (fields.size() > 4 && !is_label(fields[0])) fields.erase(fields.begin());
    if (!std::ranges::all_of(fields, is_label))
      fail("expected the letters of the columns, as in 'A C G T'; start other lines with #");
    for (const std::string_view field : fields) columns_ += capital(field);
    if (columns_.find('T') == std::string::npos) std::ranges::replace(columns_, 'U', 'T');
    if (columns_.find_first_of("EFILPQ") != std::string::npos) fail("this is a matrix for protein");
    for (const char letter : scored_letters) {
      const auto count = std::ranges::count(columns_, letter);
      if (count > 1 || (count == 0 && code_of(letter) != ambiguous))
        fail(fmt::format("expected one column {}", letter));
    }
  }

  void read_row(const std::vector<std::string_view>& fields) {
    const std::size_t labels = is_label(fields[0]) ? 1 : 0;
    if (labels == 0 && rows_.size() >= columns_.size()) fail("more rows than columns");
    char letter = labels == 1 ? capital(fields[0]) : columns_[rows_.size()];
    if (letter == 'U' && columns_.find('U') == std::string::npos) letter = 'T';
    if (rows_.find(letter) != std::string::npos) fail(fmt::format("a second row for {}", letter));
    rows_ += letter;
    if (fields.size() != labels + columns_.size())
      fail(fmt::format("expected {} scores, not {}{}", columns_.size(), fields.size() - labels,
                       fields.size() > labels + columns_.size()
                           ? "; a comma parts two scores, so write 2.5 for 2,5"
                           : ""));
    const std::size_t row = scored_letters.find(letter);
    for (std::size_t k = 0; k < columns_.size(); ++k) {
      const small_fraction score = score_in(fields[labels + k]);
      const std::size_t column = scored_letters.find(columns_[k]);
      if (std::max(row, column) < scored_letters.size()) file_.entries[row][column] = score;
    }
  }

  small_fraction score_in(std::string_view field) const {
    if (const auto score = parse_score(field)) return *score;
    fail(fmt::format("expected a number of at most 15 digits and 9 decimals, not '{:.40}'", field));
  }

  [[noreturn]] void fail(std::string_view problem) const {
    throw error("{}:{}: {}", source_, line_, problem);
  }

  const std::string& source_;
  std::uint64_t line_ = 0;
  std::string columns_;
  std::string rows_;
  bool for_lastz_ = false;  ///< Whether it has a setting that only LASTZ's files have.
  matrix_file file_;
};

}  // namespace

matrix_file parse_matrix(std::string_view text, const std::string& source) {
  matrix_reader reader(source);
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    reader.read(line);
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
  return reader.finish();
}

}  // namespace dnadice::align
