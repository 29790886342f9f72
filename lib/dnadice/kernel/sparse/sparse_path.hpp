#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "dnadice/kernel/blocks/path_ends.hpp"
#include "dnadice/kernel/sparse/sparse_trellis.hpp"

namespace dnadice {

/// The best path of every chain of a tropical trellis. Of equal paths it is the one with the lowest
/// state at the last letter, then the lowest before that, and so on.
class sparse_path {
 public:
  /// Throws `impossible_letter`.
  explicit sparse_path(const sparse_trellis& graph);

  /// The state at each letter of a block.
  std::span<const std::uint16_t> states(std::size_t block) const {
    return std::span(states_).subspan(offsets_[block], graph_->blocks()[block].letters);
  }
  double log_total(std::size_t chain) const { return forward_.log_total(chain); }
  /// The number of uses of each weight.
  sparse_counts counts() const;

 private:
  struct silent_visit {
    std::uint16_t after;  ///< The letter of its block.
    std::uint16_t state;
  };

  void trace(const sparse_lanes& lanes);
  void count_block(std::size_t block, sparse_counts& counts) const;

  const sparse_trellis* graph_;
  std::vector<std::size_t> offsets_;
  aligned_vector<std::uint16_t> states_;
  std::vector<std::vector<silent_visit>> silent_visits_;  ///< Of each block, from last to first.
  path_ends ends_;
  checkpoints forward_;
};

sparse_expectation count_best_path(const sparse_trellis& graph);

/// Builds paths from the last letter of the chains [first, end) to the first. `choose(math,
/// weights)` picks a way back, given for each the weight of all that leads along it to the state
/// chosen before. `place(index, state)` hears each letter's state.
void walk_back(const sparse_trellis& graph, const checkpoints& forward, std::size_t first,
               std::size_t end,
               const std::function<std::size_t(arithmetic, std::span<double>)>& choose,
               const std::function<void(std::uint64_t, std::size_t)>& place);

}  // namespace dnadice
