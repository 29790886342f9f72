// Chooses a schedule for each pair. All of them give the same alignment.

#include "dnadice/align/aligner.hpp"

#include <algorithm>
#include <functional>

#include "dnadice/align/optimal/narrow_grid.hpp"
#include "dnadice/align/optimal/pair_solver.hpp"
#include "dnadice/align/optimal/similar_pair.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::align {
namespace {

/// With longer sides, the lanes' checkpoints would leave the cache.
constexpr std::size_t longest_in_lanes = 400;
constexpr std::size_t longest_without_checkpoints = 4096;

alignment align_on_grid(letter_pair pair, const grid_rules& rules, bool traced) {
  if (is_narrow(pair, rules)) return align_narrow(pair, rules, traced);
  if (!traced) {
    score_tracer walker;
    solve_pair(pair, rules, walker);
    return {.score = walker.score};
  }
  path_tracer walker;
  solve_pair(pair, rules, walker);
  return walker.finish(rules);
}

/// Unless they are `traced`, its results have only their scores.
class batch_solver {
 public:
  batch_solver(std::span<const letter_pair> pairs, const scoring& rules, bool traced)
      : pairs_(pairs), rules_(rules), traced_(traced), results_(pairs.size()) {}

  std::vector<alignment> solve() && {
    plan(solve_similar());
    parallel_for(sweeps_.size() + alone_.size(), [&](std::size_t job) {
      if (job < sweeps_.size()) return solve_in_lanes(sweeps_[job]);
      const std::size_t k = alone_[job - sweeps_.size()];
      results_[k] = align_on_grid(pairs_[k], rules_, traced_);
    });
    return std::move(results_);
  }

 private:
  using indices = std::vector<std::size_t>;

  struct lane_job {
    indices chosen;
    bool checkpoints;
  };

  /// Returns the pairs that are left.
  indices solve_similar() {
    constexpr std::size_t few_cells = 1 << 22;
    const std::size_t count = pairs_.size();
    const bool possible = rules_.ends == mode::global && rules_.plain_bases;
    // Each part learns anew that tries fail, so a small batch is one.
    std::size_t cells = 0;
    for (const letter_pair& pair : pairs_) cells += pair.query.size() * pair.target.size();
    const std::size_t parts =
        possible ? std::min({count, 4 * thread_count() - 3, 1 + cells / (16 * few_cells)}) : 0;
    std::vector<char> solved(count);
    parallel_for(parts, [&](std::size_t part) {
      // A failed try is a good part of a small pair's time, so a run of failures thins them out.
      std::size_t failures = 0;
      for (std::size_t k = count * part / parts, skipped = 0; k < count * (part + 1) / parts; ++k) {
        const bool small = pairs_[k].query.size() * pairs_[k].target.size() < few_cells;
        if (small && skipped++ < failures * failures / 2) continue;
        std::optional<alignment> found = align_if_similar(pairs_[k], rules_);
        skipped = 0;
        failures = found ? 0 : failures + 1;
        if (!found) continue;
        results_[k] = std::move(*found);
        solved[k] = 1;
      }
    });
    indices left;
    for (std::size_t k = 0; k < count; ++k) {
      if (solved[k] == 0) left.push_back(k);
    }
    return left;
  }

  /// Takes the pairs query by query.
  void plan(const indices& left) {
    const std::size_t lanes = lane_count(rules_.score_bytes(longest_in_lanes, longest_in_lanes));
    indices mixed;
    for (auto first = left.begin(); first != left.end();) {
      const std::string_view query = pairs_[*first].query;
      const auto end = std::find_if(first + 1, left.end(),
                                    [&](std::size_t k) { return pairs_[k].query != query; });
      const bool many = static_cast<std::size_t>(end - first) >= (traced_ ? 4 * lanes : lanes);
      const bool checkpoints =
          traced_ || !many ||
          rules_.score_bytes(longest_without_checkpoints, longest_without_checkpoints) == 8;
      indices own;
      for (; first != end; ++first) {
        const auto [shorter, longer] = std::minmax({query.size(), pairs_[*first].target.size()});
        const bool fits =
            shorter > 0 && longer <= (checkpoints ? longest_in_lanes : longest_without_checkpoints);
        (!fits ? alone_ : many ? own : mixed).push_back(*first);
      }
      if (!own.empty()) share_sweeps(own, checkpoints);
    }
    if (!mixed.empty()) share_sweeps(mixed, true);
  }

  /// Pairs of like size share a sweep, the largest first so that memory grows once. Lanes that
  /// would be mostly empty lose to a wavefront.
  void share_sweeps(indices& chosen, bool checkpoints) {
    std::ranges::sort(chosen, std::greater(), [&](std::size_t k) {
      return std::pair(pairs_[k].query.size() / 16, pairs_[k].target.size());
    });
    const rectangle area = area_for(chosen);
    const std::size_t lanes = lane_count(rules_.score_bytes(area.height, area.width));
    for (auto first = chosen.begin(); first != chosen.end();) {
      const auto end = first + std::min<std::ptrdiff_t>(chosen.end() - first, lanes);
      if (static_cast<std::size_t>(end - first) > lanes / (checkpoints ? 2 : 4)) {
        sweeps_.push_back({{first, end}, checkpoints});
      } else {
        alone_.insert(alone_.end(), first, end);
      }
      first = end;
    }
  }

  rectangle area_for(const indices& chosen) const {
    rectangle area{0, 0, 0, 0};
    for (const std::size_t k : chosen) {
      area.height = std::max(area.height, pairs_[k].query.size());
      area.width = std::max(area.width, pairs_[k].target.size());
    }
    return area;
  }

  void solve_in_lanes(const lane_job& job) {
    std::vector<letter_pair> lanes;
    for (const std::size_t k : job.chosen) rules_.check_range(lanes.emplace_back(pairs_[k]));
    const rectangle area = area_for(job.chosen);
    tile& swept = workspace();
    swept.sweep(rules_, lanes, area, outer_borders(rules_, area.height, area.width).get(),
                job.checkpoints);
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
      alignment& result = results_[job.chosen[lane]];
      if (!job.checkpoints) {
        result.score = swept.best_score(lane, lanes[lane].target.size());
        continue;
      }
      const tile::pair_view cells(swept, lanes[lane], lane);
      best_ends ends = best_ends::on_border(rules_, lanes[lane]);
      ends.add(cells);
      result.score = ends.score;
      if (!traced_) continue;
      path_tracer walker;
      walker.start(ends);
      walker.walk(cells);
      result = walker.finish(rules_);
    }
  }

  std::span<const letter_pair> pairs_;
  grid_rules rules_;
  bool traced_;
  std::vector<alignment> results_;
  std::vector<lane_job> sweeps_;
  indices alone_;
};

/// Adds the pair. If it is local and its target long, it adds windows of that instead, which fill
/// the lanes as many targets do. They overlap by the most letters that an alignment with a positive
/// score can span.
void add_windows(std::vector<letter_pair>& windows, letter_pair pair, const grid_rules& rules) {
  constexpr std::size_t lanes = 32;
  constexpr std::size_t longest = longest_without_checkpoints;
  const std::size_t n = pair.query.size();
  const std::size_t m = pair.target.size();
  const bool is_bounded =
      rules.ends == mode::local && rules.weights.space > 0 && rules.best_pair > 0 && n < longest;
  const std::size_t overlap = is_bounded ? n + n * rules.best_pair / rules.weights.space : longest;
  if (4 * overlap >= longest || m < 4 * lanes * overlap + longest) return windows.push_back(pair);
  const std::size_t count = lanes * (m / (lanes * (longest - overlap - 1)) + 1);
  for (std::size_t k = 0; k < count; ++k)
    windows.push_back({pair.query, pair.target.substr(m * k / count, m / count + 1 + overlap)});
}

}  // namespace

alignment best_alignment(letter_pair pair, const scoring& rules) {
  const grid_rules prepared(rules);
  std::optional<alignment> found = align_if_similar(pair, prepared);
  return found ? std::move(*found) : align_on_grid(pair, prepared, true);
}

std::vector<alignment> best_alignments(std::span<const letter_pair> pairs, const scoring& rules) {
  return batch_solver(pairs, rules, true).solve();
}

std::vector<std::int64_t> best_scores(std::span<const letter_pair> pairs, const scoring& rules) {
  const grid_rules prepared(rules);
  std::vector<letter_pair> windows;
  std::vector<std::size_t> owners;
  for (std::size_t k = 0; k < pairs.size(); ++k) {
    add_windows(windows, pairs[k], prepared);
    owners.resize(windows.size(), k);
  }
  const std::vector<alignment> scored = batch_solver(windows, rules, false).solve();
  std::vector<std::int64_t> found(pairs.size(), INT64_MIN);
  for (std::size_t w = 0; w < windows.size(); ++w)
    found[owners[w]] = std::max(found[owners[w]], scored[w].score);
  return found;
}

}  // namespace dnadice::align
