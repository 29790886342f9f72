#pragma once

#include <functional>
#include <span>

#include "dnadice/kernel/words/forward_backward.hpp"

namespace dnadice {

/// For each token, its matrix with every path weighed by how many of its letters are in marked
/// states: the derivative of the word's matrix by a bonus for those states.
class marked_table {
 public:
  marked_table(const word_trellis& graph,
               const std::function<bool(std::size_t symbol, std::size_t state)>& marked);

  step_matrices reading() const;
  const double* matrix(token word) const {
    return &weights_[word * graph_->format().matrix_size()];
  }

 private:
  const word_trellis* graph_;
  aligned_doubles weights_;  ///< Matrices; or when factored, masks of states.
};

/// The posterior probabilities within one block.
class block_marginals {
 public:
  block_marginals(const word_trellis& graph, const word_lanes& lanes, std::size_t lane,
                  std::span<const marked_table> marks, const double* sums)
      : graph_(&graph), lanes_(&lanes), lane_(lane), marks_(marks), sums_(sums + lane) {}

  const word_lanes& lanes() const { return *lanes_; }
  std::size_t lane() const { return lane_; }
  std::size_t block() const { return lanes_->block(lane_); }
  token word(std::size_t step) const { return lanes_->tokens(lane_)[step]; }

  /// The expected number of marked letters in the block's first `steps` steps.
  double marked_in_steps(std::size_t steps, std::size_t mark = 0) const {
    return sums_[mark * sums_pitch + steps * graph_->plan().lanes()];
  }
  /// The same for the letters of the block before this index of the source.
  double marked_before(std::uint64_t index, std::size_t mark = 0) const;
  /// Adds the probability of each state after each step to its set, if that is below `sets`.
  void add_states(std::span<const std::size_t> set_of, std::size_t sets,
                  std::span<double> rows) const;

  static constexpr std::size_t sums_pitch = (word_plan::most_steps + 1) * most_lanes;

 private:
  const word_trellis* graph_;
  const word_lanes* lanes_;
  std::size_t lane_;
  std::span<const marked_table> marks_;
  const double* sums_;
};

/// Shows each lane's blocks to `visit`, in order. Without `marks`, only `add_states` is available.
void for_marginals(const word_trellis& graph, forward_backward::task& blocks,
                   std::span<const marked_table> marks,
                   const std::function<void(const block_marginals&)>& visit);

}  // namespace dnadice
