#include "dnadice/align/optimal/long_target.hpp"

#include "dnadice/align/optimal/pair_solver.hpp"
#include "dnadice/align/sweep/row_scan.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice::align {
namespace {

constexpr std::size_t longest_scanned_query = 512;

/// Scans each part of the target but the last, and keeps the edges between them. Only the parts
/// in which the alignment ends or turns are swept again, as tiles.
class scanned_grid {
 public:
  scanned_grid(letter_pair pair, const grid_rules& rules)
      : pair_(pair),
        rules_(rules),
        height_(pair.query.size()),
        last_((pair.target.size() - 1) / scan_width),
        sides_(height_ * (last_ + 1)),
        opened_(height_ * (last_ + 1), 1) {}

  best_ends find_ends() {
    for (std::size_t i = 0; i < height_; ++i) sides_[i] = rules_.border(i + 1, 0);
    const letter_set query_letters = letters_in(pair_.query);
    best_ends ends = best_ends::on_border(rules_, pair_);
    std::int64_t best = ends.score;
    std::size_t best_part = last_;
    for (std::size_t part = 0; part < last_; ++part) {
      check_stop();
      const std::int64_t reached = row_scan{rules_,
                                            pair_,
                                            query_letters,
                                            part * scan_width,
                                            side(part),
                                            side(part + 1),
                                            std::span(opened_).subspan(part * height_, height_)}
                                       .run();
      if (rules_.ends == mode::global || reached <= best) continue;
      best = reached;
      best_part = part;
    }
    if (best_part != last_) ends.add(sweep(best_part, area_of(best_part)));
    ends.add(sweep(last_, area_of(last_)));
    return ends;
  }

  void trace(path_tracer& walker) {
    for (std::size_t part = last_ + 1; part-- > 0;) {
      walker.skip_deletion(area_of(part), rules_.weights,
                           [&](std::size_t i) { return opened_[part * height_ + i - 1] != 0; });
      if (const auto area = walker.wanted(area_of(part))) walker.walk(sweep(part, *area));
    }
  }

 private:
  std::span<score_edge> side(std::size_t part) {
    return std::span(sides_).subspan(part * height_, height_);
  }

  rectangle area_of(std::size_t part) const {
    const std::size_t left = part * scan_width;
    return {0, left, height_, std::min(scan_width, pair_.target.size() - left)};
  }

  tile::pair_view sweep(std::size_t part, const rectangle& area) {
    border_line top(area.width + 1);
    for (std::size_t j = 0; j <= area.width; ++j) top[j] = rules_.border(0, area.left + j);
    workspace().sweep(rules_, pair_, area, {top, side(part)}, true);
    return {workspace(), pair_};
  }

  letter_pair pair_;
  const grid_rules& rules_;
  std::size_t height_;
  std::size_t last_;
  border_line sides_;
  std::vector<char> opened_;
};

}  // namespace

bool has_long_target(letter_pair pair, const grid_rules& rules) {
  const std::size_t height = pair.query.size();
  return height > 0 && height <= longest_scanned_query && pair.target.size() > 3 * scan_width &&
         rules.penalises_gaps() && rules.score_bytes(height, scan_width) < 8;
}

alignment align_long_target(letter_pair pair, const grid_rules& rules, bool traced) {
  rules.check_range(pair);
  scanned_grid scanned(pair, rules);
  const best_ends ends = scanned.find_ends();
  if (!traced) return {.score = ends.score};
  path_tracer walker;
  walker.start(ends);
  scanned.trace(walker);
  return walker.finish(rules);
}

}  // namespace dnadice::align
