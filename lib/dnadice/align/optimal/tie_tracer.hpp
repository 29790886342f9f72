#pragma once

#include <optional>
#include <vector>

#include "dnadice/align/optimal/traceback.hpp"
#include "dnadice/align/ties.hpp"

namespace dnadice::align {

/// Follows every best alignment.
class tie_tracer final : public tracer {
 public:
  /// It gives up after `most_waypoints`.
  explicit tie_tracer(letter_pair pair, std::size_t most_waypoints = SIZE_MAX);

  void start(const best_ends& ends) override;
  std::optional<rectangle> wanted(const rectangle& area) const override;
  void walk(const tile::pair_view& cells) override;
  bool gave_up() const { return waypoints_left_ == 0; }
  ties finish(const grid_rules& rules);

 private:
  void note_start(const waypoint& at);
  void note_cell(std::size_t i, std::size_t j);
  void note_column(std::size_t i, std::size_t j, grid::state kind);

  std::vector<waypoint> pending_;
  std::size_t waypoints_left_;
  grid::rows common_query_{0, SIZE_MAX};  ///< The letters that every best alignment holds.
  grid::rows common_target_{0, SIZE_MAX};
  ties found_;
};

}  // namespace dnadice::align
