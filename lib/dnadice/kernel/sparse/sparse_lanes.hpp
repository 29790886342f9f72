#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <span>
#include <vector>

#include "dnadice/kernel/sparse/sparse_trellis.hpp"

namespace dnadice {

/// Blocks that run side by side, with their buffers. Steps count in the direction of travel.
class sparse_lanes {
 public:
  enum keeping : std::uint8_t { nothing, choices, history };

  /// Starts on `blocks`, at most one for each lane, in buffers that belong to the calling thread.
  /// With `lead_in`, a lane takes that many letters before its block instead, or as many as there
  /// are.
  static sparse_lanes& load(const sparse_trellis& graph, direction way,
                            std::span<const std::size_t> blocks, std::size_t lead_in = 0);

  std::size_t size() const { return size_; }
  std::size_t block(std::size_t lane) const { return blocks_[lane]; }
  /// Of a lane, which has none if it is unused, and of the longest.
  std::size_t steps(std::size_t lane) const { return steps_[lane]; }
  std::size_t steps() const { return std::ranges::max(steps_); }
  bool ends_chain(std::size_t lane) const { return ending_[lane]; }
  lane_letters letters() const {
    return {graph_->tables(), symbols_.data(), pitch_, starting_.data(),
            few_.empty() ? nullptr : few_.data()};
  }
  /// Leaves the first lane only its first steps.
  void cut_short(std::size_t steps);

  /// Carries the logarithms `entry(lane)` across each block. A history is kept for the last
  /// `window` of steps, counting in whole windows from the first.
  void advance(const std::function<const double*(std::size_t)>& entry, keeping keep,
               std::size_t window = SIZE_MAX);
  /// Makes the history that of the window which starts at this step.
  void replay_window(std::size_t from);

  /// Where `advance` left a lane: logarithms of which the largest is 0, and what was taken from
  /// them. At the end of a chain, the gain includes the weight of finishing.
  std::span<const double> exit(std::size_t lane) const {
    return std::span(exits_).subspan(lane * graph_->moves().size(), graph_->moves().size());
  }
  double gain(std::size_t lane) const { return gains_[lane]; }

  /// The arithmetic that `advance` came to use, which is that of the history.
  arithmetic math() const { return math_; }
  /// The kept states after so many of the window's steps.
  const double* history_row(std::size_t steps) const {
    return history_.data() + steps * walk_->kept.size() * most_lanes;
  }
  /// Eight more bytes may be read.
  const std::uint8_t* choices_at(std::size_t step) const {
    return choices_.data() + step * walk_->choice_count();
  }

 private:
  void interleave_few_symbols();
  bool enter(const std::function<const double*(std::size_t)>& entry);
  bool try_windows(keeping keep);
  void run(std::size_t from, std::size_t to, bool keep_history);
  void leave();

  const sparse_trellis* graph_ = nullptr;
  const edge_walk* walk_ = nullptr;
  direction way_ = direction::forward;
  arithmetic math_{};
  std::size_t size_ = 0;
  std::size_t width_ = 0;  ///< Of a vector of all lanes.
  std::size_t pitch_ = 0;
  std::size_t window_ = 0;
  std::array<std::size_t, most_lanes> blocks_{}, steps_{};
  std::array<bool, most_lanes> ending_{};
  std::array<double, most_lanes> starting_{}, scales_{}, gains_{};
  walk_state state_{};
  std::vector<std::uint32_t> symbols_;
  std::vector<std::int32_t> few_;
  aligned_doubles vectors_, history_, window_entries_;
  std::vector<double> exits_, terms_;
  std::vector<std::uint8_t> choices_;
};

}  // namespace dnadice
