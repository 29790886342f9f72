#include "dnadice/align/optimal/similar_pair.hpp"

#include <algorithm>
#include <numeric>

#include "dnadice/align/sweep/furthest_reach.hpp"

namespace dnadice::align {
namespace {

/// The cells of fronts that take as long as the grid would, with its pruning, in at most 96 MB.
std::size_t affordable_cells(letter_pair pair) {
  constexpr std::size_t grid_cells_each = 15;
  constexpr std::size_t pruned_width = 4000;
  const std::size_t grid_cells = pair.query.size() * std::min(pair.target.size(), pruned_width);
  return std::min<std::size_t>(800 + grid_cells / grid_cells_each, 24 << 20);
}

/// Walks back with `path_tracer`'s order of preference. Along the way, `penalty_` is the least
/// at (`i_`, `j_`).
class front_walker {
 public:
  front_walker(const furthest_reach& swept, int penalty)
      : swept_(swept), costs_(swept.costs), i_(swept.height), j_(swept.width), penalty_(penalty) {}

  std::vector<run> walk() && {
    backwards_.runs.reserve(4 + 2 * penalty_ / (costs_.gap + costs_.space));
    while (true) {
      const std::size_t equal =
          comparable_pair::matches_before(swept_.codes.query() + i_, swept_.codes.target() + j_);
      go_back(grid::match, static_cast<int>(equal), 0);
      if (i_ == 0 || j_ == 0) break;
      if (ends_in_pair(i_, penalty_)) {
        go_back(grid::match, 1, costs_.mismatch);
      } else if (const int inserted = insertion_length(); inserted > 0) {
        go_back(grid::insertion, inserted, gap_cost(inserted));
      } else {
        int deleted = 1;
        while (!swept_.reaches(i_, j_ - deleted, penalty_ - gap_cost(deleted))) ++deleted;
        go_back(grid::deletion, deleted, gap_cost(deleted));
      }
    }
    backwards_.append(grid::insertion, i_);
    backwards_.append(grid::deletion, j_);
    std::ranges::reverse(backwards_.runs);
    return std::move(backwards_.runs);
  }

 private:
  int gap_cost(int length) const { return costs_.gap + costs_.space * length; }

  void go_back(grid::state kind, int length, int cost) {
    backwards_.append(kind, length);
    i_ -= kind != grid::deletion ? length : 0;
    j_ -= kind != grid::insertion ? length : 0;
    penalty_ -= cost;
  }

  bool ends_in_pair(int i, int penalty) const {
    const bool equal = swept_.codes.query()[i - 1] == swept_.codes.target()[j_ - 1];
    return i > 0 && swept_.reaches(i - 1, j_ - 1, penalty - (equal ? 0 : costs_.mismatch));
  }

  /// Of the best insertions that end here: the shortest after a pair, or else the longest.
  int insertion_length() const {
    int found = 0;
    for (int length = 1; length <= i_; ++length) {
      const int before = penalty_ - gap_cost(length);
      if (before < costs_.space * std::max(j_ - i_ + length, 0)) break;
      if (!swept_.reaches(i_ - length, j_, before)) continue;
      found = length;
      if (ends_in_pair(i_ - length, before)) break;
    }
    return found;
  }

  const furthest_reach& swept_;
  penalties costs_;
  int i_;
  int j_;
  int penalty_;
  alignment backwards_;
};

}  // namespace

// Twice a global score is the match score for every letter, less penalties in which a match is
// free. So both rank the alignments alike.
std::optional<alignment> align_if_similar(letter_pair pair, const grid_rules& rules) {
  constexpr std::size_t kept_cells = 4 << 20;
  if (rules.ends != mode::global || !rules.plain_bases) return std::nullopt;
  rules.check_range(pair);
  const scores& weights = rules.weights;
  const std::int64_t match = weights.pair[0][0];
  const std::int64_t mismatch = 2 * (match - weights.pair[0][1]);
  const std::int64_t space = match + 2 * weights.space;
  const std::int64_t gap = 2 * weights.gap;
  if (mismatch <= 0 || space <= 0 || gap < 0) return std::nullopt;
  const std::int64_t unit = std::gcd(mismatch, std::gcd(space, gap));
  const auto [shorter, longer] = std::minmax({pair.query.size(), pair.target.size()});
  const std::size_t most_cells = affordable_cells(pair);
  if (std::max({mismatch, space, gap}) / unit > penalties::largest || longer > INT32_MAX / 4 ||
      (longer - shorter) * (longer - shorter) > most_cells)
    return std::nullopt;
  if (!rules.is_plain(~letter_set{0}) &&
      !rules.is_plain(letters_in(pair.query) | letters_in(pair.target)))
    return std::nullopt;

  thread_local furthest_reach reused;
  furthest_reach passing;
  furthest_reach& swept = most_cells <= kept_cells ? reused : passing;
  swept.codes.assign(pair);
  swept.height = static_cast<int>(pair.query.size());
  swept.width = static_cast<int>(pair.target.size());
  swept.costs = {static_cast<int>(mismatch / unit), static_cast<int>(space / unit),
                 static_cast<int>(gap / unit)};
  const std::optional<int> penalty = swept.sweep(most_cells);
  if (!penalty) return std::nullopt;
  return alignment{.runs = front_walker(swept, *penalty).walk(),
                   .score = (match * (swept.height + swept.width) - unit * *penalty) / 2};
}

}  // namespace dnadice::align
