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
        deleted_(pair.target.size() + 1) {}

  /// Cells come upwards in each column.
  void add(std::size_t i, std::size_t j, const grid::by_state<double>& shares) {
    constexpr double noticeable = 1e-10;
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

  /// Joins the first cell to the last through every pair that has a posterior.
  std::vector<grid::rows> corridor() const {
    const std::size_t n = inserted_.size() - 1;
    std::vector<grid::rows> rows(paired_.size(), {n, 1});
    for (std::size_t j = rows.size() - 1; j > 0; --j) {
      const stretch& own = paired_[j];
      if (!own.upwards.empty())
        rows[j] = {std::min(rows[j].first, own.last - own.upwards.size()), own.last + 1};
      rows[j - 1].first = rows[j].first;
    }
    rows[0].first = 0;
    for (std::size_t j = 0; j < rows.size(); ++j) {
      const std::size_t onward =
          j + 1 < rows.size() ? std::max(rows[j + 1].first, paired_[j + 1].last) : n;
      rows[j].end = std::max({rows[j].end, onward + 1, j > 0 ? rows[j - 1].end : 0});
    }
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
};

grid::state largest_of(const grid::by_state<double>& values) {
  return static_cast<grid::state>(std::ranges::max_element(values) - values.begin());
}

alignment most_accurate(const column_posteriors& posteriors, letter_pair pair) {
  using best = tropical<>;
  const std::vector<grid::rows> corridor = posteriors.corridor();
  std::vector<std::vector<grid::state>> choices(corridor.size());
  grid::forward<best>(
      pair.query.size(), pair.target.size(), grid::affine_gaps<best, grid::unit>{},
      [&](std::size_t i, std::size_t j) { return posteriors.paired(i, j); },
      [&](std::size_t j) { return corridor[j]; },
      [&](std::size_t, std::size_t j, const auto& last, const auto&) {
        choices[j].push_back(largest_of(last));
      });
  alignment path;
  for (std::size_t i = pair.query.size(), j = pair.target.size(); i + j > 0;) {
    const grid::state kind = choices[j][i - corridor[j].first];
    path.append(kind, 1);
    i -= kind != grid::deletion ? 1 : 0;
    j -= kind != grid::insertion ? 1 : 0;
  }
  std::ranges::reverse(path.runs);
  return path;
}

alignment most_probable(const pair_model& model, letter_pair pair) {
  alignment path;
  viterbi(model, pair, [&](const square_shares& square) {
    square.for_each_cell([&](std::size_t i, std::size_t j, const grid::by_state<double>& shares) {
      if (i + j > 0) path.append(largest_of(shares), 1);
    });
  });
  std::ranges::reverse(path.runs);
  return path;
}

double log_probability_of(const alignment& path, const pair_model& model, letter_pair pair) {
  double sum = 0;
  grid::state from = grid::match;
  path.for_each_column([&](const column& at) {
    const unsigned query = at.kind == grid::deletion ? 0 : bases_of(pair.query[at.query]);
    const unsigned target = at.kind == grid::insertion ? 0 : bases_of(pair.target[at.target]);
    sum += std::log(model.next[std::exchange(from, at.kind)][at.kind]) +
           std::log(emissions(model, query, target)[at.kind]);
  });
  return sum + (model.has_end() ? std::log(model.next[from][pair_model::end]) : 0);
}

}  // namespace

decoded_pair decode(const pair_model& model, letter_pair pair, pair_method method) {
  decoded_pair result;
  column_posteriors posteriors(pair);
  result.belief.log_likelihood = sum_paths(model, pair, [&](const square_shares& square) {
    square.for_each_cell([&](const auto&... cell) { posteriors.add(cell...); });
  });
  if (!std::isfinite(result.belief.log_likelihood)) return result;
  result.path =
      method == pair_method::viterbi ? most_probable(model, pair) : most_accurate(posteriors, pair);
  result.path.score = score_of(result.path, pair, to_scores(model));
  result.belief.log_probability = log_probability_of(result.path, model, pair);
  result.path.for_each_column(
      [&](const column& at) { result.belief.columns.push_back(posteriors.of(at)); });
  return result;
}

}  // namespace dnadice::align
