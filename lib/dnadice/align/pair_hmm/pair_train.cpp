#include "dnadice/align/pair_hmm/pair_train.hpp"

#include <algorithm>
#include <cmath>

#include "dnadice/align/pair_hmm/pair_sweep.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::align {
namespace {

constexpr std::array<std::size_t, 6> pair_row_sizes{4, 4, 4, 16, 4, 4};
constexpr std::size_t transition_rows = 3;

std::array<std::span<double>, 6> rows_of(pair_model& model) {
  return {model.next[0], model.next[1], model.next[2], model.pairs, model.inserted, model.deleted};
}

em::parameters flattened(pair_model model) {
  em::parameters values;
  for (const std::span<double> row : rows_of(model))
    values.insert(values.end(), row.begin(), row.end());
  return values;
}

pair_model unflattened(std::span<const double> values) {
  pair_model model;
  for (const std::span<double> row : rows_of(model)) {
    std::ranges::copy(values.first(row.size()), row.begin());
    values = values.subspan(row.size());
  }
  return model;
}

/// Shares a column's count among the bases that its letters may be.
void count_emissions(const pair_model& model, unsigned query, unsigned target,
                     const grid::by_state<double>& seen, pair_model& counts) {
  const grid::by_state<double> whole = emissions(model, query, target);
  const auto part = [&](grid::state kind, double p) {
    return p > 0 ? seen[kind] * (p / whole[kind]) : 0;
  };
  for_each_base(target,
                [&](unsigned b) { counts.deleted[b] += part(grid::deletion, model.deleted[b]); });
  for_each_base(query, [&](unsigned a) {
    counts.inserted[a] += part(grid::insertion, model.inserted[a]);
    for_each_base(target, [&](unsigned b) {
      counts.pairs[4 * a + b] += part(grid::match, model.pairs[4 * a + b]);
    });
  });
}

/// The log-likelihood, and the expected counts in `next`. Sums run in the order of the input.
em::step expectation(const pair_model& model, const pair_list& pairs) {
  em::step total{0, flattened({})};
  pairs.for_each_batch(SIZE_MAX, [&](std::span<const sequence_pair> batch) {
    std::vector<em::step> each(batch.size());
    parallel_for(batch.size(), [&](std::size_t k) {
      check_cells(batch[k], most_model_cells);
      pair_model counts;
      each[k].objective = add_expected_counts(model, batch[k].letters(), counts);
      if (!std::isfinite(each[k].objective)) report_impossible(batch[k]);
      each[k].next = flattened(counts);
    });
    for (const em::step& one : each) {
      total.objective += one.objective;
      std::ranges::transform(total.next, one.next, total.next.begin(), std::plus());
    }
  });
  return total;
}

/// Turns the counts of `taken` into parameters, and adds the log prior of `current`.
void maximise(em::step& taken, const em::parameters& current, const em::parameters& start,
              const pair_training& settings) {
  for (std::size_t row = 0, first = 0; row < pair_row_sizes.size();
       first += pair_row_sizes[row++]) {
    const std::span<double> counts = std::span(taken.next).subspan(first, pair_row_sizes[row]);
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

double add_expected_counts(const pair_model& model, letter_pair pair, pair_model& counts) {
  std::array<std::array<grid::by_state<double>, any_base + 1>, any_base + 1> by_letters{};
  const std::size_t moves = model.has_end() ? 4 : 3;
  const std::vector<base_set> query_sets = sets_of(pair.query);
  const std::vector<base_set> target_sets = sets_of(pair.target);
  const double log_likelihood = sum_paths(model, pair, [&](const square_shares& square) {
    square.for_each_cell([&](std::size_t i, std::size_t j, const grid::by_state<double>& shares) {
      grid::by_state<double>& seen = by_letters[query_sets[i]][target_sets[j]];
      seen = {seen[0] + shares[0], seen[1] + shares[1], seen[2] + shares[2]};
    });
    for (const grid::state from : grid::all_states) {
      for (std::size_t to = 0; to < moves; ++to) counts.next[from][to] += square.moves[from][to];
    }
  });
  for (unsigned query = 0; query <= any_base; ++query) {
    for (unsigned target = 0; target <= any_base; ++target)
      count_emissions(model, query, target, by_letters[query][target], counts);
  }
  return log_likelihood;
}

trained_pair_model train(const pair_model& start, const pair_list& pairs,
                         const pair_training& settings) {
  const em::parameters first = flattened(start);
  const em::problem task{
      .update =
          [&](const em::parameters& current) {
            em::step taken = expectation(unflattened(current), pairs);
            maximise(taken, current, first, settings);
            return taken;
          },
      .normalise = [](em::parameters& values) { em::normalise_rows(values, pair_row_sizes); }};
  em::fit history = em::iterate(task, first, settings.iteration);
  return {unflattened(history.best), std::move(history)};
}

void report_impossible(const sequence_pair& pair) {
  throw error(
      "the model cannot emit pair {} ('{}' and '{}'): every alignment needs a move or a letter of "
      "probability 0",
      pair.number, pair.query.name, pair.target.name);
}

}  // namespace dnadice::align
