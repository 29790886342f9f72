#include "dnadice/align/aligner.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>

#include "dnadice/align/sweep/blocks.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/parallel.hpp"
#include "dnadice/support/wavefront.hpp"

namespace dnadice::align {
namespace {

constexpr std::size_t longest_in_lanes = 400;

tile& workspace() {
  thread_local tile reused;
  return reused;
}

void check_scoring(letter_pair pair, const scoring& rules) {
  const scores& weights = rules.weights;
  if (rules.ends != mode::global && (weights.gap < 0 || weights.space < 0))
    throw usage_error("only global alignments can reward spaces or gaps");
  if (rules.ends == mode::local && weights.pair[ambiguous][ambiguous] > 0)
    throw usage_error("local alignments cannot reward mismatches");
  double column = 0;
  for (const std::int64_t score :
       {weights.best_pair(), weights.worst_pair(), weights.space, weights.gap})
    column += std::abs(static_cast<double>(score));
  const std::size_t letters = pair.query.size() + pair.target.size();
  if (column * static_cast<double>(letters + 2 * tile::row_multiple) > 0x1p61)
    throw error("with these scores, a pair of {} letters could overflow 64 bits; scale them down",
                letters);
}

/// Row 0 and column 0 of the grid.
class outer_borders {
 public:
  outer_borders(const scoring& rules, const rectangle& area)
      : top_(area.width + 1), left_(area.height) {
    for (std::size_t j = 0; j <= area.width; ++j) top_[j] = rules.border(0, j);
    for (std::size_t i = 1; i <= area.height; ++i) left_[i - 1] = rules.border(i, 0);
  }
  borders get() const { return {top_, left_}; }

 private:
  border_line top_;
  border_line left_;
};

/// Sweeps an area keeping only the borders of its blocks, then does the same within each block
/// that the tracer enters, until one tile holds it.
class pair_solver {
 public:
  pair_solver(letter_pair pair, const scoring& rules, tracer& walker, const progress& on_progress)
      : pair_(pair),
        rules_(rules),
        kept_(rules, pair),
        walker_(walker),
        on_progress_(on_progress) {}

  void solve() {
    check_scoring(pair_, rules_);
    ends_ = best_ends::on_border(rules_, pair_);
    const rectangle whole{0, 0, pair_.query.size(), pair_.target.size()};
    if (whole.height == 0 || whole.width == 0) return walker_.start(ends_);
    trace(whole, outer_borders(rules_, whole).get());
  }

 private:
  void trace(const rectangle& area, borders entering) {
    if (area.height <= 2 * tile_height && area.width <= tile_width) {
      const tile::pair_view cells(sweep(area, entering, true), pair_);
      if (seeking_ends_) ends_.add(cells);
      start_walking();
      return walker_.walk(cells);
    }
    block_grid blocks(area, entering, kept_);
    fill(blocks);
    while (seeking_ends_ && kept_.widen(ends_.score)) fill(blocks);
    start_walking();
    for (std::size_t a = blocks.rows(); a-- > 0;) {
      for (std::size_t b = blocks.columns(); b-- > 0;) {
        if (const auto part = walker_.wanted(blocks.block(a, b)))
          trace_kept(*part, blocks.entering(a, b));
      }
    }
  }

  void trace_kept(const rectangle& area, borders entering) {
    const std::size_t idle = idle_columns(area, entering, kept_);
    if (idle == 0) return trace(area, entering);
    trace({area.top, area.left + idle, area.height, area.width - idle},
          {entering.top.subspan(idle), border_line(area.height, pruned_edge)});
  }

  void start_walking() {
    if (std::exchange(seeking_ends_, false)) walker_.start(ends_);
  }

  void fill(block_grid& blocks) {
    std::atomic<std::size_t> done = 0;
    const tile_sweeper each_tile = std::bind_front(&pair_solver::fill_tile, this);
    parallel_wavefront(blocks.rows(), blocks.columns(), [&](std::size_t a, std::size_t b) {
      blocks.fill(a, b, each_tile);
      if (seeking_ends_ && on_progress_)
        on_progress_(
            fmt::format("aligning: {}%", 100 * ++done / (blocks.rows() * blocks.columns())));
    });
  }

  const tile& fill_tile(const rectangle& area, borders entering) {
    const bool has_ends = seeking_ends_ && best_ends::possible_in(area, rules_, pair_);
    const tile& swept = sweep(area, entering, has_ends);
    if (!has_ends) return swept;
    std::unique_lock lock(ends_mutex_);
    best_ends found{ends_.score};
    lock.unlock();
    found.add(tile::pair_view(swept, pair_));
    lock.lock();
    for (const waypoint& end : found.cells) ends_.add(end);
    return swept;
  }

  const tile& sweep(const rectangle& area, borders entering, bool checkpoints) const {
    border_line top;
    border_line left;
    if (kept_.active()) {
      top.assign(entering.top.begin(), entering.top.begin() + area.width + 1);
      left.assign(entering.left.begin(), entering.left.begin() + area.height);
      kept_.mend(top, left);
      entering = {top, left};
    }
    workspace().sweep(rules_, pair_, area, entering, checkpoints);
    return workspace();
  }

  letter_pair pair_;
  const scoring& rules_;
  pruning kept_;
  tracer& walker_;
  const progress& on_progress_;
  bool seeking_ends_ = true;
  best_ends ends_;
  std::mutex ends_mutex_;
};

void align_in_lanes(std::span<const letter_pair> pairs, std::span<const std::size_t> chosen,
                    const scoring& rules, std::span<alignment> results) {
  std::vector<letter_pair> lanes;
  rectangle area{0, 0, 0, 0};
  for (const std::size_t k : chosen) {
    check_scoring(pairs[k], rules);
    lanes.push_back(pairs[k]);
    area.height = std::max(area.height, pairs[k].query.size());
    area.width = std::max(area.width, pairs[k].target.size());
  }
  workspace().sweep(rules, lanes, area, outer_borders(rules, area).get());
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
    const tile::pair_view cells(workspace(), lanes[lane], lane);
    best_ends ends = best_ends::on_border(rules, lanes[lane]);
    ends.add(cells);
    path_tracer walker;
    walker.start(ends);
    walker.walk(cells);
    results[chosen[lane]] = walker.finish(rules.ends);
  }
}

}  // namespace

alignment best_alignment(letter_pair pair, const scoring& rules, const progress& on_progress) {
  path_tracer walker;
  pair_solver(pair, rules, walker, on_progress).solve();
  return walker.finish(rules.ends);
}

std::vector<alignment> best_alignments(std::span<const letter_pair> pairs, const scoring& rules,
                                       const progress& on_progress) {
  const auto sides = [&](std::size_t k) {
    return std::pair(pairs[k].query.size(), pairs[k].target.size());
  };
  std::vector<std::size_t> short_pairs;
  std::vector<std::size_t> alone;
  for (std::size_t k = 0; k < pairs.size(); ++k) {
    const auto [n, m] = sides(k);
    (std::min(n, m) > 0 && std::max(n, m) <= longest_in_lanes ? short_pairs : alone).push_back(k);
  }
  // Pairs of like size share a sweep. Lanes that would be mostly empty lose to a wavefront.
  std::ranges::sort(short_pairs, {},
                    [&](std::size_t k) { return std::pair(sides(k).first / 16, sides(k).second); });
  const std::size_t lanes = lane_count(rules.score_bytes(longest_in_lanes, longest_in_lanes));
  for (std::size_t spare = short_pairs.size() % lanes; spare > 0 && spare <= lanes / 2; --spare) {
    alone.push_back(short_pairs.back());
    short_pairs.pop_back();
  }
  std::vector<alignment> results(pairs.size());
  const std::size_t sweeps = (short_pairs.size() + lanes - 1) / lanes;
  parallel_for(sweeps + alone.size(), [&](std::size_t job) {
    if (job >= sweeps) {
      const std::size_t k = alone[job - sweeps];
      results[k] = best_alignment(pairs[k], rules, pairs.size() == 1 ? on_progress : progress());
      return;
    }
    const auto chosen =
        std::span(short_pairs)
            .subspan(job * lanes, std::min(lanes, short_pairs.size() - job * lanes));

    align_in_lanes(pairs, chosen, rules, results);
  });
  return results;
}

ties trace_ties(letter_pair pair, const scoring& rules) {
  tie_tracer walker(pair);
  pair_solver(pair, rules, walker, {}).solve();
  return walker.finish(rules.ends);
}

}  // namespace dnadice::align
