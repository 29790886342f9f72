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

/// The cells where the best alignments seen so far end.
struct best_ends {
  std::int64_t score = INT64_MIN;
  std::vector<waypoint> cells = {};

  /// Starts with those in row or column 0.
  static best_ends on_border(const scoring& rules, letter_pair pair);
  /// Whether any alignment may end in the area.
  static bool possible_in(const rectangle& area, const scoring& rules, letter_pair pair);

  void add(const waypoint& end);
  void add(const tile::pair_view& cells_of_tile);

 private:
  void add_last_row(const tile::pair_view& cells_of_tile);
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

/// One best alignment. It ends earliest in the target, then in the query. Read backwards, it
/// takes a pair before an insertion, and that before a deletion, so its gaps lie leftmost.
class path_tracer final : public tracer {
 public:
  void start(const best_ends& ends) override;
  std::optional<rectangle> wanted(const rectangle& area) const override;
  void walk(const tile::pair_view& cells) override;
  alignment finish(mode ends);

 private:
  bool skip_diagonal(const tile::pair_view& cells);

  waypoint at_{};
  bool started_afresh_ = false;
  alignment backwards_;
};

/// What all the best alignments of a pair have in common.
struct ties {
  static constexpr std::int64_t with_space = -1;
  static constexpr std::int64_t varies = -2;
  static constexpr std::int64_t unseen = -3;

  /// For each letter: the index of the other sequence's letter that it faces, or one of the above.
  std::vector<std::int64_t> query_faces;
  std::vector<std::int64_t> target_faces;
  /// For each column of the grid, rows that hold every best alignment. They never move up.
  std::vector<grid::rows> corridor;

  static void merge(std::int64_t& known, std::int64_t seen) {
    known = known == unseen || known == seen ? seen : varies;
  }
};

class tie_tracer final : public tracer {
 public:
  explicit tie_tracer(letter_pair pair);
  void start(const best_ends& ends) override { pending_ = ends.cells; }
  std::optional<rectangle> wanted(const rectangle& area) const override;
  void walk(const tile::pair_view& cells) override;
  ties finish(mode ends);

 private:
  void note_cell(std::size_t i, std::size_t j);
  void note_column(std::size_t i, std::size_t j, grid::state kind);

  std::vector<waypoint> pending_;
  ties found_;
};

}  // namespace dnadice::align
