#include "dnadice/align/optimal/narrow_grid.hpp"

#include <algorithm>

#include "dnadice/align/optimal/pair_solver.hpp"
#include "dnadice/align/sweep/row_scan.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice::align {
namespace {

/// Cuts the long sequence into parts, scans all but the last, and keeps the edges between them.
/// Only the parts in which the alignment ends or turns are swept again, as tiles.
class narrow_grid {
 public:
  narrow_grid(letter_pair pair, const grid_rules& rules)
      : pair_(pair),
        rules_(rules),
        long_query_(pair.query.size() > pair.target.size()),
        scanned_(long_query_ ? letter_pair{pair.target, pair.query} : pair),
        across_(scanned_.query.size()),
        last_((scanned_.target.size() - 1) / scan_width),
        sides_(across_ * (last_ + 1)),
        opened_(across_ * (last_ + 1), 1) {}

  best_ends find_ends() {
    best_ends ends = best_ends::on_border(rules_, pair_);
    for (const std::size_t part : scan(ends.score)) ends.add(sweep(part, area_of(part)));
    ends.add(sweep(last_, area_of(last_)));
    return ends;
  }

  void trace(path_tracer& walker) {
    for (std::size_t part = last_ + 1; part-- > 0;) {
      walker.skip_gap(long_query_ ? grid::insertion : grid::deletion, area_of(part), rules_.weights,
                      [&](std::size_t k) { return opened_[part * across_ + k - 1] != 0; });
      if (const auto area = walker.wanted(area_of(part))) walker.walk(sweep(part, *area));
    }
  }

 private:
  /// Returns the parts that may hold the first of the best ends, if those score above `floor`.
  std::vector<std::size_t> scan(std::int64_t floor) {
    // To the scan, a long query is a target whose ends are not free.
    const mode ends = long_query_ && rules_.ends == mode::semiglobal ? mode::global : rules_.ends;
    const scoring given{long_query_ ? rules_.weights.transposed() : rules_.weights, ends};
    const grid_rules rules(given);
    const letter_set letters = letters_in(scanned_.query);
    for (std::size_t k = 1; k <= across_; ++k)
      sides_[k - 1] = long_query_ ? rules_.border(0, k) : rules_.border(k, 0);
    std::vector<std::size_t> best_parts;
    for (std::size_t part = 0; part < last_; ++part) {
      check_stop();
      const std::span opened = std::span(opened_).subspan(part * across_, across_);
      const std::int64_t reached =
          row_scan{rules, scanned_, letters, part * scan_width, side(part), side(part + 1), opened}
              .run();
      if (ends == mode::global || reached < floor) continue;
      if (reached > floor) {
        best_parts = {part};
      } else if (long_query_ && !best_parts.empty()) {
        best_parts.push_back(part);
      }
      floor = reached;
    }
    return best_parts;
  }

  std::span<score_edge> side(std::size_t part) {
    return std::span(sides_).subspan(part * across_, across_);
  }

  rectangle area_of(std::size_t part) const {
    const std::size_t first = part * scan_width;
    const std::size_t length = std::min(scan_width, scanned_.target.size() - first);
    return long_query_ ? rectangle{first, 0, length, across_}
                       : rectangle{0, first, across_, length};
  }

  tile::pair_view sweep(std::size_t part, const rectangle& area) {
    border_line top(area.width + 1);
    border_line left(area.height);
    for (std::size_t j = 0; j <= area.width; ++j)
      top[j] = long_query_ && j > 0 ? side(part)[j - 1] : rules_.border(area.top, area.left + j);
    for (std::size_t i = 0; i < area.height; ++i)
      left[i] = long_query_ ? rules_.border(area.top + i + 1, 0) : side(part)[i];
    workspace().sweep(rules_, pair_, area, {top, left}, true);
    return {workspace(), pair_};
  }

  letter_pair pair_;
  const grid_rules& rules_;
  bool long_query_;
  letter_pair scanned_;  ///< With the short sequence as the query.
  std::size_t across_;   ///< Its length.
  std::size_t last_;
  border_line sides_;
  std::vector<char> opened_;
};

}  // namespace

bool is_narrow(letter_pair pair, const grid_rules& rules) {
  constexpr std::size_t widest = 512;
  const auto [shorter, longer] = std::minmax({pair.query.size(), pair.target.size()});
  return shorter > 0 && shorter <= widest && longer > 3 * scan_width && rules.penalises_gaps() &&
         rules.score_bytes(shorter, scan_width) < 8;
}

alignment align_narrow(letter_pair pair, const grid_rules& rules, bool traced) {
  rules.check_range(pair);
  narrow_grid scanned(pair, rules);
  const best_ends ends = scanned.find_ends();
  if (!traced) return {.score = ends.score};
  path_tracer walker;
  walker.start(ends);
  scanned.trace(walker);
  return walker.finish(rules);
}

}  // namespace dnadice::align
