#pragma once

#include <cstdint>
#include <functional>
#include <memory>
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

  /// The choices of the last steps of blocks that ran side by side. A wrong exit mostly meets the
  /// right path within them.
  struct last_choices {
    std::shared_ptr<const std::vector<std::uint8_t>> rows;
    std::size_t first_step = 0;
    std::size_t lane = 0;
  };

  void trace(const sparse_lanes& lanes);
  void keep_last_choices(const sparse_lanes& lanes);
  bool mend(std::size_t block);
  void count_block(std::size_t block, sparse_counts& counts) const;

  const sparse_trellis* graph_;
  std::vector<std::size_t> offsets_;
  aligned_vector<std::uint16_t> states_;
  std::vector<std::vector<silent_visit>> silent_visits_;  ///< Of each block, from last to first.
  std::vector<last_choices> last_choices_;
  path_ends ends_;
  checkpoints forward_;
};

sparse_expectation count_best_path(const sparse_trellis& graph);

/// Builds a path back through `blocks`, as for word tables (words/walk_back.hpp).
void walk_back(const sparse_trellis& graph, const checkpoints& forward,
               std::span<const std::size_t> blocks, std::size_t& carried,
               const std::function<void(std::size_t)>& enter,
               const std::function<std::size_t(arithmetic, std::span<double>)>& choose,
               const std::function<void(std::uint64_t, std::size_t)>& place);

}  // namespace dnadice
