// Walks back from the best ends through the tiles of a pair, which come last first.
#pragma once

#include <optional>
#include <vector>

#include "dnadice/align/sweep/tile.hpp"

namespace dnadice::align {

/// A point on a best alignment: it has this score on leaving cell (i, j) for a column `onward`.
struct waypoint {
  std::size_t i;
  std::size_t j;
  grid::state onward;
  std::int64_t score;
};

/// Whether a best alignment reaches the waypoint by a column of this kind.
bool arrives_by(grid::state kind, const waypoint& at, const patch& near, const scores& weights);
/// The waypoint before that column.
waypoint before(grid::state kind, const waypoint& at, const patch& near,
                const tile::pair_view& cells);

/// The cells where the best alignments seen so far end.
struct best_ends {
  std::int64_t score = INT64_MIN;
  std::vector<waypoint> cells = {};

  /// Starts with those in row or column 0.
  static best_ends on_border(const grid_rules& rules, letter_pair pair);
  /// Whether any alignment may end in the area.
  static bool possible_in(const rectangle& area, const grid_rules& rules, letter_pair pair);

  void add(const waypoint& end);
  void add(const tile::pair_view& cells_of_tile);

 private:
  void add_last_row(const tile::pair_view& cells_of_tile);
  void add_last_column(const tile::pair_view& cells_of_tile);
  void add_peaks(const tile::pair_view& cells_of_tile);
};

class tracer {
 public:
  virtual ~tracer() = default;
  virtual void start(const best_ends& ends) = 0;
  /// The part of `area`, from its top left, that the walk needs next; nothing if it needs none.
  virtual std::optional<rectangle> wanted(const rectangle& area) const = 0;
  virtual void walk(const tile::pair_view& cells) = 0;
};

/// Walks nowhere.
struct score_tracer final : tracer {
  std::int64_t score = 0;

  void start(const best_ends& ends) override { score = ends.score; }
  std::optional<rectangle> wanted(const rectangle&) const override { return std::nullopt; }
  void walk(const tile::pair_view&) override {}
};

/// One best alignment. It ends earliest in the target, then in the query. Read backwards, it
/// takes a pair before an insertion, and that before a deletion, so its gaps lie leftmost.
class path_tracer final : public tracer {
 public:
  void start(const best_ends& ends) override;
  std::optional<rectangle> wanted(const rectangle& area) const override;
  void walk(const tile::pair_view& cells) override;
  /// If it is in a gap of this kind that opened before `area`, follows that through the area.
  /// `opened(k)` tells whether such a gap along row or column k may have opened in it.
  void skip_gap(grid::state kind, const rectangle& area, const scores& weights,
                const auto& opened) {
    const bool down = kind == grid::insertion;
    if (at_.onward != kind || !wanted(area) || opened(down ? at_.j : at_.i)) return;
    const std::size_t length = down ? at_.i - area.top : at_.j - area.left;
    backwards_.append(kind, length);
    (down ? at_.i : at_.j) -= length;
    at_.score += weights.space * static_cast<std::int64_t>(length);
  }
  alignment finish(const grid_rules& rules);

 private:
  bool skip_diagonal(const tile::pair_view& cells);

  waypoint at_{};
  bool started_afresh_ = false;
  alignment backwards_;
};

}  // namespace dnadice::align
