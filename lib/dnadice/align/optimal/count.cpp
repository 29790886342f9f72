#include <gmpxx.h>

#include "dnadice/align/aligner.hpp"
#include "dnadice/semiring/counting.hpp"

namespace dnadice::align {

// Big integers are slow, so the counting semiring sweeps only the corridor of the best alignments.
std::string count_best_alignments(letter_pair pair, const scoring& rules) {
  using tally = counting<std::int64_t, mpz_class>;
  const std::size_t n = pair.query.size();
  if (n == 0) return rules.ends == mode::local ? "0" : "1";
  const scores& weights = rules.weights;
  const grid::affine_gaps<tally> gaps{{-weights.gap - weights.space, 1}, {-weights.space, 1}};
  const std::vector<grid::rows> corridor = trace_ties(pair, rules).corridor;

  tally::value ended = tally::zero();
  const auto free_ends = [&](std::size_t i, std::size_t j, const auto& last, auto& next) {
    if (rules.ends == mode::semiglobal) {
      if (i == 0) next = {tally::one(), gaps.open, tally::zero()};
      if (i == n) ended = tally::plus(ended, tally::plus(last[grid::match], last[grid::insertion]));
    } else if (rules.ends == mode::local) {
      if (i == 0 || j == 0) next = {tally::zero(), tally::zero(), tally::zero()};
      next[grid::match] = tally::plus(next[grid::match], tally::one());
      if (last[grid::match].score > 0) ended = tally::plus(ended, last[grid::match]);
    }
  };
  const tally::value whole = grid::forward<tally>(
      n, pair.target.size(), gaps,
      [&](std::size_t i, std::size_t j) {
        return tally::value{i > 0 && j > 0 ? weights(pair.query[i - 1], pair.target[j - 1]) : 0, 1};
      },
      [&](std::size_t j) { return corridor[j]; }, free_ends);
  return (rules.ends == mode::global ? whole : ended).paths.get_str();
}

}  // namespace dnadice::align
