#include "dnadice/align/batch.hpp"

#include <cmath>

#include "dnadice/align/pair_hmm/pair_train.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::align {
namespace {

std::vector<aligned_pair> align_as_given(std::span<const letter_pair> pairs,
                                         const request& wanted) {
  std::vector<aligned_pair> results(pairs.size());
  if (wanted.model) {
    parallel_for(pairs.size(), [&](std::size_t k) {
      decoded_pair decoded = decode(*wanted.model, pairs[k], wanted.method);
      results[k] = {.path = std::move(decoded.path), .belief = std::move(decoded.belief)};
    });
    return results;
  }
  std::vector<alignment> paths = best_alignments(pairs, wanted.rules, wanted.on_progress);
  for (std::size_t k = 0; k < pairs.size(); ++k) results[k].path = std::move(paths[k]);
  return results;
}

bool beats(const aligned_pair& a, const aligned_pair& b) {
  return a.belief ? a.belief->log_likelihood > b.belief->log_likelihood
                  : a.path.score > b.path.score;
}

}  // namespace

std::vector<aligned_pair> align_pairs(std::span<const sequence_pair> pairs, const request& wanted) {
  const std::size_t sides = wanted.strands == strand::both ? 2 : 1;
  std::vector<std::string> complements(wanted.strands == strand::forward ? 0 : pairs.size());
  parallel_for(complements.size(),
               [&](std::size_t k) { complements[k] = reverse_complement(pairs[k].query.letters); });
  std::vector<letter_pair> tried;
  for (std::size_t k = 0; k < pairs.size(); ++k) {
    check_cells(pairs[k], wanted.model ? most_model_cells : most_scored_cells);
    if (wanted.strands != strand::reverse) tried.push_back(pairs[k].letters());
    if (wanted.strands != strand::forward)
      tried.push_back({complements[k], pairs[k].target.letters});
  }
  std::vector<aligned_pair> found = align_as_given(tried, wanted);

  std::vector<aligned_pair> results(pairs.size());
  parallel_for(pairs.size(), [&](std::size_t k) {
    const std::size_t chosen =
        sides * k + (sides == 2 && beats(found[2 * k + 1], found[2 * k]) ? 1 : 0);
    results[k] = std::move(found[chosen]);
    results[k].reverse = wanted.strands == strand::reverse || chosen % sides == 1;
    if (wanted.model && !std::isfinite(results[k].belief->log_likelihood))
      report_impossible(pairs[k]);
    if (wanted.count) results[k].best_count = count_best_alignments(tried[chosen], wanted.rules);
  });
  return results;
}

}  // namespace dnadice::align
