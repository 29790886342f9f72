#include "dnadice/align/pair_hmm/pair_expectation.hpp"

#include <algorithm>
#include <cmath>

#include "dnadice/align/pair_hmm/pair_sweep.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::align {
namespace {

/// Shares a column's count among the bases that its letters may be.
void count_emissions(const pair_model& model, unsigned query, unsigned target,
                     const grid::by_state<double>& seen, std::span<double> counts) {
  const grid::by_state<double> whole = emissions(model, query, target);
  for_each_emission(query, target, [&](grid::state kind, std::size_t place) {
    if (const double p = model.probabilities()[place]; p > 0)
      counts[place] += seen[kind] * (p / whole[kind]);
  });
}

}  // namespace

pair_expectation expected_counts(const pair_model& model, letter_pair pair) {
  std::array<std::array<grid::by_state<double>, any_base + 1>, any_base + 1> by_letters{};
  const std::size_t moves = model.has_end() ? 4 : 3;
  const std::vector<base_set> query_sets = sets_of(pair.query);
  const std::vector<base_set> target_sets = sets_of(pair.target);
  pair_expectation result;
  result.log_likelihood = sum_paths(model, pair, [&](const square_shares& square) {
    square.for_each_cell([&](std::size_t i, std::size_t j, const grid::by_state<double>& shares) {
      grid::by_state<double>& seen = by_letters[query_sets[i]][target_sets[j]];
      seen = {seen[0] + shares[0], seen[1] + shares[1], seen[2] + shares[2]};
    });
    for (const grid::state from : grid::all_states) {
      for (std::size_t to = 0; to < moves; ++to)
        result.counts[pair_model::next_at(from, to)] += square.moves[from][to];
    }
  });
  for (unsigned query = 0; query <= any_base; ++query) {
    for (unsigned target = 0; target <= any_base; ++target)
      count_emissions(model, query, target, by_letters[query][target], result.counts);
  }
  return result;
}

pair_expectation expected_counts(const pair_model& model, const pair_list& pairs) {
  pair_expectation total;
  pairs.for_each_batch(SIZE_MAX, [&](std::span<const sequence_pair> batch) {
    std::vector<pair_expectation> each(batch.size());
    parallel_for(batch.size(), [&](std::size_t k) {
      check_cells(batch[k], most_model_cells);
      each[k] = expected_counts(model, batch[k].letters());
      if (!std::isfinite(each[k].log_likelihood)) report_impossible(batch[k]);
    });
    for (const pair_expectation& one : each) {
      total.log_likelihood += one.log_likelihood;
      std::ranges::transform(total.counts, one.counts, total.counts.begin(), std::plus());
    }
  });
  return total;
}

void report_impossible(const sequence_pair& pair) {
  throw error(
      "the model cannot emit pair {} ('{}' and '{}'): every alignment needs a move or a letter of "
      "probability 0",
      pair.number, pair.query.name, pair.target.name);
}

}  // namespace dnadice::align
