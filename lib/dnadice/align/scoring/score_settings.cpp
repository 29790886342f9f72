#include "dnadice/align/score_settings.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "dnadice/align/scoring/matrix_file.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/input_file.hpp"

namespace dnadice::align {
namespace {

using maybe_score = std::optional<small_fraction>;

maybe_score first_of(std::initializer_list<maybe_score> choices) {
  const auto* found = std::ranges::find_if(choices, &maybe_score::has_value);
  return found != choices.end() ? *found : std::nullopt;
}

/// The bases' scores from match and mismatch, over those of the preset or the defaults.
matrix_file typed_matrix(const score_settings& given, const matrix_file& fallback) {
  const auto earned = [&](const maybe_score& typed, char against, std::int64_t usual) {
    const maybe_score cost = first_of({typed, given.mismatch});
    return cost ? small_fraction{-cost->numerator, cost->denominator}
                : fallback.entries[0][letter_index(against)].value_or(small_fraction{usual});
  };
  const std::array<maybe_score, 3> by_kind{
      first_of({given.match, fallback.entries[0][0], small_fraction{2}}),
      earned(given.transition, 'G', -3), earned(given.transversion, 'C', -3)};
  matrix_file file;
  for (unsigned a = 0; a <= ambiguous; ++a) {
    for (unsigned b = 0; b <= ambiguous; ++b)
      file.entries[a][b] = by_kind[static_cast<std::size_t>(substitution_of(a, b))];
  }
  return file;
}

/// The scores in whole units, with the file's rows as the query's.
scores in_common_units(const matrix_file& file) {
  scores result;
  const auto include = [&](const maybe_score& score) {
    if (!score) return;
    if (score->denominator <= 0 || finest_denominator % score->denominator != 0)
      throw usage_error("a score may have at most 9 decimals");
    result.denominator = std::lcm(result.denominator, score->denominator);
  };
  for (const auto& row : file.entries) std::ranges::for_each(row, include);
  for (const maybe_score& score : {file.space, file.gap, file.fill}) include(score);
  const auto units = [&](const maybe_score& score, std::int64_t otherwise) {
    if (!score) return otherwise;
    const std::int64_t factor = result.denominator / score->denominator;
    if (std::abs(score->numerator) > largest_score / factor)
      throw usage_error("with as many decimals each, the scores have more than 15 digits");
    return score->numerator * factor;
  };
  result.space = units(file.space, 2 * result.denominator);
  result.gap = units(file.gap, 5 * result.denominator);
  for (std::size_t k = 0; k < 16; ++k)
    result.pair[k / 4][k % 4] = units(file.entries[k / 4][k % 4], 0);
  result.complete_from_bases();
  for (const char a : scored_letters) {
    for (const char b : scored_letters) {
      result.pair[letter_index(a)][letter_index(b)] =
          units(first_of({file.entries[letter_index(a)][letter_index(b)], file.fill,
                          file.entries[code_of(a)][code_of(b)]}),
                result(a, b));
    }
  }
  return result;
}

/// The default gap costs suit scores of like size. Beside larger ones, gaps would be nearly free.
void check_gap_costs(const matrix_file& file, const scores& weights, const std::string& source) {
  if (file.gap && file.space) return;
  std::int64_t largest = 0;
  for (std::size_t k = 0; k < 16; ++k)
    largest = std::max(largest, std::abs(weights.pair[k / 4][k % 4]));
  if (largest >= weights.denominator && largest <= 10 * weights.denominator) return;
  throw usage_error(
      remedy{file.gap ? "space" : "gap"},
      "{}: the matrix sets no cost for a {}, and no default suits scores as {} as {}", source,
      file.gap     ? "space"
      : file.space ? "gap"
                   : "gap or for a space",
      largest < weights.denominator ? "small" : "large", format_score(largest, weights));
}

/// Release 0.1.0 wrote the query's rows without saying so. Its files are known by their layout.
bool is_from_first_release(std::string_view text, const scores& weights) {
  const auto table = [](std::string_view file) {
    return file.substr(std::min(file.size(), file.find("\n      A")));
  };
  return text.starts_with("gap_open_penalty = ") && table(text) == table(format_matrix(weights));
}

void give_rows_to_query(scores& weights, std::optional<matrix_rows> rows,
                        const std::string& source) {
  if (!rows && weights.pair != weights.transposed().pair) {
    throw usage_error(remedy{"matrix_rows", "says which"},
                      "{}: the matrix is asymmetric, and its rows may be the query's letters or, "
                      "as in LASTZ, the target's",
                      source);
  }
  if (rows == matrix_rows::target) weights = weights.transposed();
}

}  // namespace

std::optional<small_fraction> parse_score(std::string_view text) {
  const maybe_score score = parse_fraction(text);
  const bool fits = score && finest_denominator % score->denominator == 0 &&
                    score->numerator >= -largest_score && score->numerator <= largest_score;
  return fits ? score : std::nullopt;
}

scoring make_scoring(const score_settings& given) {
  const bool typed = given.match || given.mismatch || given.transition || given.transversion;
  if (typed && given.matrix)
    throw usage_error("a matrix takes the place of the scores for a match and a mismatch");
  const matrix_file usual = given.preset ? matrix_of(*given.preset) : matrix_file();
  const std::string source = display_name(given.matrix.value_or(""));
  const std::string text = given.matrix ? read_text(*given.matrix) : "";
  matrix_file file = given.matrix             ? parse_matrix(text, source)
                     : given.preset && !typed ? usual
                                              : typed_matrix(given, usual);
  file.space = first_of({given.space, file.space, usual.space});
  file.gap = first_of({given.gap, file.gap, usual.gap});
  file.fill = first_of({file.fill, usual.fill});
  scores weights = in_common_units(file);
  if (given.matrix) {
    check_gap_costs(file, weights, source);
    if (!file.rows && is_from_first_release(text, weights)) file.rows = matrix_rows::query;
    give_rows_to_query(weights,
                       given.rows  ? given.rows
                       : file.rows ? file.rows
                                   : usual.rows,
                       source);
  }
  return {weights, given.ends.value_or(given.preset ? mode_of(*given.preset) : mode::global)};
}

}  // namespace dnadice::align
