#include "dnadice/align/pair_hmm/pair_train.hpp"

#include <algorithm>
#include <cmath>

namespace dnadice::align {
namespace {

constexpr std::size_t transition_rows = 3;

/// Turns the counts of `taken` into parameters, and adds the log prior of `current`.
void maximise(em::step& taken, const em::parameters& current, const em::parameters& start,
              const pair_training& settings) {
  for (std::size_t row = 0, first = 0; row < pair_model::row_sizes.size();
       first += pair_model::row_sizes[row++]) {
    const std::span<double> counts =
        std::span(taken.next).subspan(first, pair_model::row_sizes[row]);
    const bool frozen = row < transition_rows ? settings.freeze_next : settings.freeze_emit;
    for (std::size_t k = 0; !frozen && settings.pseudocount > 0 && k < counts.size(); ++k) {
      if (start[first + k] == 0) continue;
      counts[k] += settings.pseudocount;
      taken.objective += settings.pseudocount * std::log(current[first + k]);
    }
    for (const double count : counts) taken.counts.push_back(frozen ? 0 : count);
    if (frozen || std::ranges::max(counts) == 0) {
      std::copy_n((frozen ? start : current).begin() + first, counts.size(), counts.begin());
    } else {
      em::normalise_rows(counts, std::array{counts.size()});
    }
  }
}

}  // namespace

trained_pair_model train(const pair_model& start, const pair_list& pairs,
                         const pair_training& settings) {
  const em::parameters first(start.probabilities().begin(), start.probabilities().end());
  const em::problem task{
      .update =
          [&](const em::parameters& current) {
            const pair_expectation seen = expected_counts(pair_model(current), pairs);
            em::step taken{seen.log_likelihood, seen.counts};
            maximise(taken, current, first, settings);
            return taken;
          },
      .normalise =
          [](em::parameters& values) { em::normalise_rows(values, pair_model::row_sizes); }};
  em::fit history = em::iterate(task, first, settings.iteration);
  return {start.with(history.best), std::move(history)};
}

}  // namespace dnadice::align
