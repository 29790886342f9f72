#include "dnadice/align/scores.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

namespace dnadice::align {
namespace {

/// How many of `scored_letters` a matrix file needs: letters without a row score as N does, and N
/// without one has the lowest score.
std::size_t letters_needed(const scores& weights) {
  scores implied = weights;
  implied.complete_from_bases();
  if (implied.pair == weights.pair) return ambiguous;
  for (const char a : scored_letters) {
    for (const char b : scored_letters) {
      if (weights(a, b) != weights.pair[code_of(a)][code_of(b)]) return scored_letters.size();
    }
  }
  return ambiguous + 1;
}

}  // namespace

scores scores::of(std::int64_t match, std::int64_t transition, std::int64_t transversion,
                  std::int64_t space, std::int64_t gap) {
  const std::array<std::int64_t, 3> earned{match, -transition, -transversion};
  scores result{.space = space, .gap = gap};
  for (unsigned a = 0; a < scored_letters.size(); ++a) {
    for (unsigned b = 0; b < scored_letters.size(); ++b)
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

scores scores::transposed() const {
  scores result = *this;
  for (std::size_t a = 0; a < pair.size(); ++a) {
    for (std::size_t b = 0; b < pair.size(); ++b) result.pair[a][b] = pair[b][a];
  }
  return result;
}

void scores::complete_from_bases() {
  const auto set_ambiguous = [&](std::int64_t value) {
    for (std::size_t a = 0; a < pair.size(); ++a)
      std::fill(pair[a].begin() + (a < ambiguous ? ambiguous : 0), pair[a].end(), value);
  };
  set_ambiguous(pair[0][0]);
  set_ambiguous(worst_pair());
}

std::string format_score(std::int64_t score, const scores& weights) {
  const auto [whole, rest] = std::div(std::abs(score), weights.denominator);
  if (rest == 0) return fmt::to_string(score < 0 ? -whole : whole);
  const std::string text = fmt::format("{}{}.{:09}", score < 0 ? "-" : "", whole,
                                       rest * (finest_denominator / weights.denominator));
  return text.substr(0, text.find_last_not_of('0') + 1);
}

std::string format_matrix(const scores& weights) {
  const std::string_view letters = scored_letters.substr(0, letters_needed(weights));
  std::string table = " ";
  const bool symmetric = weights.pair == weights.transposed().pair;
  for (const char target : letters) table += fmt::format(" {:>5}", target);
  for (const char query : letters) {
    table += fmt::format("\n{}", query);
    for (const char target : letters)
      table += fmt::format(" {:>5}", format_score(weights(query, target), weights));
  }
  return fmt::format("gap_open_penalty = {}\ngap_extend_penalty = {}\n{}{}\n",
                     format_score(weights.gap, weights), format_score(weights.space, weights),
                     symmetric ? "" : "rows = query\n", table);
}

}  // namespace dnadice::align
