#include "dnadice/align/aligner.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "dnadice/support/error.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::align {
namespace {

constexpr std::size_t tile_height = 1024;
constexpr std::size_t tile_width = 2048;
constexpr std::size_t most_blocks = 16;  // Along a side: their borders are all the memory.
constexpr std::size_t longest_in_lanes = 400;
static_assert(tile_height % tile::row_multiple == 0 && tile_width % step_columns == 0);

using border_line = std::vector<score_edge>;

tile& workspace() {
  thread_local tile reused;
  return reused;
}

constexpr std::size_t parts_of(std::size_t size, std::size_t part) {
  return (size + part - 1) / part;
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

/// An area cut into blocks of whole tiles, with the edges into each block.
class block_grid {
 public:
  block_grid(const rectangle& area, borders entering)
      : area_(area),
        height_(tile_height * parts_of(area.height, tile_height * most_blocks)),
        width_(tile_width * parts_of(area.width, tile_width * most_blocks)),
        tops_(parts_of(area.height, height_), border_line(area.width + 1)),
        lefts_(parts_of(area.width, width_), border_line(area.height)) {
    std::copy_n(entering.top.begin(), area.width + 1, tops_[0].begin());
    std::copy_n(entering.left.begin(), area.height, lefts_[0].begin());
    for (std::size_t a = 1; a < rows(); ++a) tops_[a][0] = entering.left[a * height_ - 1];
  }

  std::size_t rows() const { return tops_.size(); }
  std::size_t columns() const { return lefts_.size(); }

  rectangle block(std::size_t a, std::size_t b) const {
    return {area_.top + a * height_, area_.left + b * width_,
            std::min(height_, area_.height - a * height_),
            std::min(width_, area_.width - b * width_)};
  }
  borders entering(std::size_t a, std::size_t b) const {
    return {std::span(tops_[a]).subspan(b * width_, block(a, b).width + 1),
            std::span(lefts_[b]).subspan(a * height_, block(a, b).height)};
  }
  /// Where a block's edges go; nowhere at the area's own bottom and right.
  std::span<score_edge> bottom(std::size_t a, std::size_t b) {
    if (a + 1 == rows()) return {};
    return std::span(tops_[a + 1]).subspan(b * width_ + 1, block(a, b).width);
  }
  std::span<score_edge> right(std::size_t a, std::size_t b) {
    if (b + 1 == columns()) return {};
    return std::span(lefts_[b + 1]).subspan(a * height_, block(a, b).height);
  }

 private:
  rectangle area_;
  std::size_t height_;
  std::size_t width_;
  std::vector<border_line> tops_;
  std::vector<border_line> lefts_;
};

/// Sweeps an area keeping only the borders of its blocks, then does the same within each block
/// that the tracer enters, until one tile holds it.
class pair_solver {
 public:
  pair_solver(letter_pair pair, const scoring& rules, tracer& walker, const progress& on_progress)
      : pair_(pair), rules_(rules), walker_(walker), on_progress_(on_progress) {}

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
      workspace().sweep(rules_, pair_, area, entering, true);
      const tile::pair_view cells(workspace(), pair_);
      if (seeking_ends_) ends_.add(cells);
      start_walking();
      return walker_.walk(cells);
    }
    block_grid blocks(area, entering);
    fill(blocks);
    start_walking();
    for (std::size_t a = blocks.rows(); a-- > 0;) {
      for (std::size_t b = blocks.columns(); b-- > 0;) {
        if (const auto part = walker_.wanted(blocks.block(a, b)))
          trace(*part, blocks.entering(a, b));
      }
    }
  }

  void start_walking() {
    if (std::exchange(seeking_ends_, false)) walker_.start(ends_);
  }

  void fill(block_grid& blocks) {
    const std::size_t waves = blocks.rows() + blocks.columns() - 1;
    std::size_t done = 0;
    for (std::size_t wave = 0; wave < waves; ++wave) {
      const std::size_t first = wave < blocks.columns() ? 0 : wave + 1 - blocks.columns();
      const std::size_t count = std::min(wave + 1, blocks.rows()) - first;
      parallel_for(count, [&](std::size_t k) {
        const std::size_t a = first + k;
        const std::size_t b = wave - a;
        fill(blocks.block(a, b), blocks.entering(a, b), blocks.bottom(a, b), blocks.right(a, b));
      });
      done += count;
      if (seeking_ends_ && on_progress_)
        on_progress_(fmt::format("aligning: {}%", 100 * done / (blocks.rows() * blocks.columns())));
    }
  }

  void fill(const rectangle& block, borders entering, std::span<score_edge> bottom,
            std::span<score_edge> right) {
    border_line above(entering.top.begin(), entering.top.end());
    border_line below(above.size());
    for (std::size_t i = 0; i < block.height; i += tile_height) {
      const std::size_t height = std::min(tile_height, block.height - i);
      border_line side(entering.left.begin() + i, entering.left.begin() + i + height);
      below[0] = side.back();
      for (std::size_t j = 0; j < block.width; j += tile_width) {
        const rectangle area{block.top + i, block.left + j, height,
                             std::min(tile_width, block.width - j)};
        fill_tile(area, {std::span(above).subspan(j, area.width + 1), side});
        if (height == tile_height)
          workspace().copy_bottom(std::span(below).subspan(j + 1, area.width));
        if (area.width == tile_width) workspace().copy_right(side);
      }
      if (!right.empty()) std::ranges::copy(side, right.begin() + i);
      above.swap(below);
    }
    std::copy_n(above.begin() + 1, bottom.size(), bottom.begin());
  }

  void fill_tile(const rectangle& area, borders entering) {
    const bool has_ends = seeking_ends_ && best_ends::possible_in(area, rules_, pair_);
    workspace().sweep(rules_, pair_, area, entering, has_ends);
    if (!has_ends) return;
    best_ends found;
    found.add(tile::pair_view(workspace(), pair_));
    const std::scoped_lock lock(ends_mutex_);
    for (const waypoint& end : found.cells) ends_.add(end);
  }

  letter_pair pair_;
  const scoring& rules_;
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
  const std::size_t sweeps = parts_of(short_pairs.size(), lanes);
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
