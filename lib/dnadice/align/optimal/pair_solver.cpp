#include "dnadice/align/optimal/pair_solver.hpp"

#include <fmt/core.h>

#include <atomic>
#include <mutex>

#include "dnadice/support/progress.hpp"
#include "dnadice/support/wavefront.hpp"

namespace dnadice::align {
namespace {

/// Sweeps an area keeping only the borders of its blocks, then does the same within each block
/// that the tracer enters, until one tile holds it.
class pair_solver {
 public:
  pair_solver(letter_pair pair, const grid_rules& rules, tracer& walker)
      : pair_(pair), rules_(rules), kept_(rules, pair), walker_(walker) {}

  void solve() {
    rules_.check_range(pair_);
    ends_ = best_ends::on_border(rules_, pair_);
    const rectangle whole{0, 0, pair_.query.size(), pair_.target.size()};
    if (whole.height == 0 || whole.width == 0) return walker_.start(ends_);
    trace(whole, outer_borders(rules_, whole.height, whole.width).get());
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
    const bool is_long = pair_.query.size() * pair_.target.size() > 1'000'000'000;
    std::atomic<std::size_t> done = 0;
    const tile_sweeper each_tile = std::bind_front(&pair_solver::fill_tile, this);
    parallel_wavefront(blocks.rows(), blocks.columns(), [&](std::size_t a, std::size_t b) {
      blocks.fill(a, b, each_tile);
      if (seeking_ends_ && is_long)
        report_progress(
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
    check_stop();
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
  const grid_rules& rules_;
  pruning kept_;
  tracer& walker_;
  bool seeking_ends_ = true;
  best_ends ends_;
  std::mutex ends_mutex_;
};

}  // namespace

void solve_pair(letter_pair pair, const grid_rules& rules, tracer& walker) {
  pair_solver(pair, rules, walker).solve();
}

tile& workspace() {
  thread_local tile reused;
  return reused;
}

outer_borders::outer_borders(const grid_rules& rules, std::size_t height, std::size_t width)
    : top_(width + 1), left_(height) {
  for (std::size_t j = 0; j <= width; ++j) top_[j] = rules.border(0, j);
  for (std::size_t i = 1; i <= height; ++i) left_[i - 1] = rules.border(i, 0);
}

}  // namespace dnadice::align
