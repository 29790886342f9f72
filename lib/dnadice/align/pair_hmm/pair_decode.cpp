#include "dnadice/align/pair_hmm/pair_decode.hpp"

#include <algorithm>
#include <cmath>

#include "dnadice/align/pair_hmm/pair_sweep.hpp"
#include "dnadice/semiring/tropical.hpp"
#include "dnadice/sequence/alphabet.hpp"

namespace dnadice::align {
namespace {

class column_posteriors {
 public:
  explicit column_posteriors(letter_pair pair)
      : paired_(pair.target.size() + 1),
        inserted_(pair.query.size() + 1),
        deleted_(pair.target.size() + 1),
        reached_(pair.target.size() + 1, {pair.query.size(), 0}) {}

  /// Cells come upwards in each column.
  void add(std::size_t i, std::size_t j, const grid::by_state<double>& shares) {
    constexpr double noticeable = 1e-10;
    reached_[j] = {std::min(reached_[j].first, i), std::max(reached_[j].end, i + 1)};
    inserted_[i] += shares[grid::insertion];
    deleted_[j] += shares[grid::deletion];
    if (i == 0 || shares[grid::match] < noticeable) return;
    stretch& rows = paired_[j];
    if (rows.upwards.empty()) rows.last = i;
    rows.upwards.resize(rows.last - i);
    rows.upwards.push_back(shares[grid::match]);
  }

  double paired(std::size_t i, std::size_t j) const {
    const stretch& rows = paired_[j];
    return i <= rows.last && rows.last - i < rows.upwards.size() ? rows.upwards[rows.last - i] : 0;
  }

  double of(const column& at) const {
    if (at.kind == grid::match) return paired(at.query + 1, at.target + 1);
    return at.kind == grid::insertion ? inserted_[at.query + 1] : deleted_[at.target + 1];
  }

  /// Holds every cell that has a posterior, and so a path that the model allows.
  std::vector<grid::rows> corridor() const {
    std::vector<grid::rows> rows = reached_;
    for (std::size_t j = rows.size() - 1; j > 0; --j)
      rows[j - 1].first = std::min(rows[j - 1].first, rows[j].first);
    for (std::size_t j = 1; j < rows.size(); ++j)
      rows[j].end = std::max(rows[j].end, rows[j - 1].end);
    return rows;
  }

 private:
  struct stretch {
    std::size_t last = 0;
    std::vector<double> upwards;
  };

  std::vector<stretch> paired_;
  std::vector<double> inserted_;
  std::vector<double> deleted_;
  std::vector<grid::rows> reached_;
};

// Max-plus, in which a pair earns its posterior, and what the model forbids is −∞.
alignment most_accurate(const pair_model& model, const column_posteriors& posteriors,
                        letter_pair pair) {
  using best = tropical<>;
  const auto allowed = [](double p) { return p > 0 ? best::one() : best::zero(); };
  const pair_weights weights = weights_of(model, {arithmetic::probability});
  grid::markov_gaps<best> gaps;
  for (const grid::state from : grid::all_states) {
    for (const grid::state to : grid::all_states)
      gaps.weight[from][to] = allowed(weights.next[from][to]);
  }
  const std::vector<base_set> query = sets_of(pair.query);
  const std::vector<base_set> target = sets_of(pair.target);
  const auto earned = [&](std::size_t i, std::size_t j) {
    const auto [paired, inserted, deleted] = weights.emit[target[j]][query[i]];
    return grid::by_state<double>{allowed(paired) + posteriors.paired(i, j), allowed(inserted),
                                  allowed(deleted)};
  };
  const std::vector<grid::rows> corridor = posteriors.corridor();
  // For each cell, and each state onward or the end, the best state to come by.
  std::vector<std::vector<std::array<grid::state, 4>>> choices(corridor.size());
  const auto choose = [&](std::size_t, std::size_t j, const auto& last, const auto&) {
    std::array<grid::state, 4>& chosen = choices[j].emplace_back();
    for (std::size_t to = 0; to < chosen.size(); ++to) {
      const auto by = [&](std::size_t from) {
        return last[from] + allowed(weights.next[from][to]);
      };
      chosen[to] = largest_of({by(0), by(1), by(2)});
    }
  };
  grid::forward<best>(
      pair.query.size(), pair.target.size(), gaps, earned,
      [&](std::size_t j) { return corridor[j]; }, choose);
  const auto chosen = [&](std::size_t i, std::size_t j, std::size_t onward) {
    return choices[j][i - corridor[j].first][onward];
  };
  return path_from_end(pair.query.size(), pair.target.size(), chosen);
}

double log_probability_of(const alignment& path, const pair_model& model, letter_pair pair) {
  double sum = 0;
  grid::state from = grid::match;
  path.for_each_column([&](const column& at) {
    const unsigned query = at.kind == grid::deletion ? 0 : bases_of(pair.query[at.query]);
    const unsigned target = at.kind == grid::insertion ? 0 : bases_of(pair.target[at.target]);
    sum += std::log(model.next(std::exchange(from, at.kind), at.kind)) +
           std::log(emissions(model, query, target)[at.kind]);
  });
  return sum + std::log(model.ending(from));
}

}  // namespace

decoded_pair decode(const pair_model& model, letter_pair pair, pair_method method,
                    random_numbers random) {
  decoded_pair result;
  column_posteriors posteriors(pair);
  result.belief.log_likelihood = sum_paths(model, pair, [&](const square_shares& square) {
    square.for_each_cell([&](const auto&... cell) { posteriors.add(cell...); });
  });
  if (!std::isfinite(result.belief.log_likelihood)) return result;
  result.path = method == pair_method::viterbi  ? viterbi_path(model, pair)
                : method == pair_method::sample ? sample_path(model, pair, random)
                                                : most_accurate(model, posteriors, pair);
  result.path.score = score_of(result.path, pair, to_scores(model));
  result.belief.log_probability = log_probability_of(result.path, model, pair);
  result.path.for_each_column(
      [&](const column& at) { result.belief.columns.push_back(posteriors.of(at)); });
  return result;
}

}  // namespace dnadice::align
