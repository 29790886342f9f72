#include "dnadice/align/scores.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <vector>

#include "dnadice/support/error.hpp"
#include "dnadice/support/input_file.hpp"

namespace dnadice::align {
namespace {

std::vector<std::string_view> matrix_fields(std::string_view line) {
  constexpr std::string_view separators = " \t,;=\"";
  std::vector<std::string_view> fields;
  line = line.substr(0, line.find('#'));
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

class matrix_reader {
 public:
  matrix_reader(const std::string& path, const scores& defaults)
      : source_(display_name(path)), result_(defaults) {}

  void read(std::string_view line, std::uint64_t number) {
    line_ = number;
    std::vector<std::string_view> fields = matrix_fields(line);
    if (fields.empty()) return;
    if (line.substr(0, line.find('#')).find('=') != std::string_view::npos)
      return read_setting(fields);
    if (!letters_.empty()) return read_row(fields);
    // A spreadsheet may name its first column.
    if (fields.size() > 4 && !is_label(fields[0])) fields.erase(fields.begin());
    if (!std::ranges::all_of(fields, is_label))
      fail("expected the letters of the columns, as in 'A C G T'; start other lines with #");
    for (const std::string_view field : fields) letters_ += capital(field);
    if (letters_.find('T') == std::string::npos) std::ranges::replace(letters_, 'U', 'T');
    if (letters_.find_first_of("EFILPQ") != std::string::npos) fail("this is a matrix for protein");
    for (const char base : {'A', 'C', 'G', 'T'}) {
      if (std::ranges::count(letters_, base) != 1)
        fail(fmt::format("expected one column {}", base));
    }
  }

  scores finish() {
    for (const char base : {'A', 'C', 'G', 'T'}) {
      if (rows_.find(base) == std::string::npos) fail(fmt::format("expected a row for {}", base));
    }
    result_.complete_from_bases();
    return result_;
  }

 private:
  static char capital(std::string_view label) { return static_cast<char>(std::toupper(label[0])); }

  void read_setting(const std::vector<std::string_view>& fields) {
    if (fields.size() != 2) fail("expected 'name = number'");
    if (fields[0] == "gap_open_penalty") {
      result_.gap = whole_number(fields[1]);
    } else if (fields[0] == "gap_extend_penalty") {
      result_.space = whole_number(fields[1]);
    } else if (fields[0] != "bad_score" &&
               fields[0] != "fill_score") {  // LASTZ's, for other letters.
      fail(fmt::format("unknown setting '{:.40}'; expected gap_open_penalty or gap_extend_penalty",
                       fields[0]));
    }
  }

  void read_row(const std::vector<std::string_view>& fields) {
    const std::size_t labels = is_label(fields[0]) ? 1 : 0;
    if (labels == 0 && rows_.size() >= letters_.size()) fail("more rows than columns");
    char letter = labels == 1 ? capital(fields[0]) : letters_[rows_.size()];
    if (letter == 'U' && letters_.find('U') == std::string::npos) letter = 'T';
    if (rows_.find(letter) != std::string::npos) fail(fmt::format("a second row for {}", letter));
    rows_ += letter;
    if (fields.size() != labels + letters_.size())
      fail(fmt::format("expected {} scores, not {}", letters_.size(), fields.size() - labels));
    for (std::size_t k = 0; k < letters_.size(); ++k)
      result_.pair[code_of(letter)][code_of(letters_[k])] = whole_number(fields[labels + k]);
  }

  std::int64_t whole_number(std::string_view field) const {
    constexpr std::string_view typeset_minus = "−";
    const bool typeset = field.starts_with(typeset_minus);
    const std::string_view digits = field.substr(typeset                  ? typeset_minus.size()
                                                 : field.starts_with('+') ? 1
                                                                          : 0);
    std::int64_t value = 0;
    const auto [end, failure] = std::from_chars(digits.begin(), digits.end(), value);
    const std::string_view rest(end, digits.end());
    const bool whole = rest.empty() || (rest[0] == '.' && rest.size() < 4 &&
                                        rest.find_first_not_of('0', 1) == rest.npos);
    if (failure != std::errc() || !whole || value < -largest_score || value > largest_score)
      fail(fmt::format("expected a whole number of at most 15 digits, not '{:.40}'", field));
    return typeset ? -value : value;
  }

  [[noreturn]] void fail(std::string_view problem) const {
    throw error("{}:{}: {}", source_, line_, problem);
  }

  std::string source_;
  std::uint64_t line_ = 1;
  std::string letters_;
  std::string rows_;
  scores result_;
};

}  // namespace

scores scores::of(std::int64_t match, std::int64_t transition, std::int64_t transversion,
                  std::int64_t space, std::int64_t gap) {
  const std::array<std::int64_t, 3> earned{match, -transition, -transversion};
  scores result{.space = space, .gap = gap};
  for (unsigned a = 0; a <= ambiguous; ++a) {
    for (unsigned b = 0; b <= ambiguous; ++b)
      result.pair[a][b] = earned[static_cast<std::size_t>(substitution_of(a, b))];
  }
  return result;
}

std::int64_t scores::best_pair() const {
  std::int64_t best = INT64_MIN;
  for (const auto& row : pair) best = std::max(best, std::ranges::max(row));
  return best;
}

std::int64_t scores::worst_pair() const {
  std::int64_t worst = INT64_MAX;
  for (const auto& row : pair) worst = std::min(worst, std::ranges::min(row));
  return worst;
}

void scores::complete_from_bases() {
  const auto set_ambiguous = [&](std::int64_t value) {
    for (unsigned a = 0; a <= ambiguous; ++a) pair[a][ambiguous] = pair[ambiguous][a] = value;
  };
  set_ambiguous(pair[0][0]);
  set_ambiguous(worst_pair());
}

scores read_matrix(const std::string& path, const scores& defaults) {
  matrix_reader reader(path, defaults);
  for_each_line(path,
                [&](std::string_view line, std::uint64_t number) { reader.read(line, number); });
  return reader.finish();
}

std::string format_matrix(const scores& weights) {
  std::string text =
      fmt::format("gap_open_penalty = {}\ngap_extend_penalty = {}\n ", weights.gap, weights.space);
  for (const char base : {'A', 'C', 'G', 'T'}) text += fmt::format(" {:>5}", base);
  for (const char query : {'A', 'C', 'G', 'T'}) {
    text += fmt::format("\n{}", query);
    for (const char target : {'A', 'C', 'G', 'T'})
      text += fmt::format(" {:5}", weights(query, target));
  }
  return text + '\n';
}

}  // namespace dnadice::align
