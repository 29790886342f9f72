#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "dnadice/kernel/word_table.hpp"

namespace dnadice {

/// Scaled probabilities have lost a state that could matter later. `with_enough_range` catches it.
struct range_exceeded {};

/// Calls `work` with probabilities, and again with logarithms if they prove too narrow.
auto with_enough_range(const auto& work) {
  try {
    return work(arithmetic{arithmetic::probability});
  } catch (const range_exceeded&) {
    return work(arithmetic{arithmetic::log_probability});
  }
}

/// No path reads the letter at this index of `genome::bases`.
struct impossible_letter {
  std::uint64_t index;
};

/// A tape with weights on it.
class trellis : public word_table {
 public:
  trellis(const tape& steps, arithmetic math, const std::function<automaton(arithmetic)>& weigh);

  const chain_plan& plan() const { return steps().plan(); }
  /// The vector that a chain starts from in this direction. The backward one favours no state.
  const double* origin(direction way) const { return origins_[static_cast<int>(way)].data(); }
  /// The logarithm of the sum of a vector's weights.
  double log_total(const double* vector) const;
  /// A model that needs logarithms has states far behind the others, and so a long memory.
  bool may_forget() const { return math().kind != arithmetic::log_probability; }
  /// Whether two exits differ by rounding at most.
  bool agree(const double* a, const double* b) const;

 private:
  friend class bundle;

  bool underflowed_;
  std::size_t interval_;
  aligned_doubles origins_[2];
  aligned_doubles unused_;
};

/// Blocks that run side by side, with their buffers.
class bundle {
 public:
  /// Starts on `blocks`, at most one for each lane, in buffers that belong to the calling thread.
  static bundle& load(const trellis& graph, std::span<const std::size_t> blocks);

  std::size_t size() const { return run_.lanes; }
  std::size_t block(std::size_t lane) const { return blocks_[lane]; }
  const lane_steps& run() const { return run_; }
  const token* tokens(std::size_t lane) const {
    return run_.tokens + lane * lane_steps::token_pitch;
  }

  /// Carries `entry(lane)` across each block.
  void advance(direction way, bool keep_history, const auto& entry) {
    for (std::size_t lane = 0; lane < size(); ++lane)
      std::copy_n(entry(lane), stride_, &vectors_[lane * stride_]);
    advance(way, keep_history);
  }
  /// Where the last `advance` left a lane: a vector whose largest weight is one, and the logarithm
  /// of what it was divided by.
  const double* exit(std::size_t lane) const { return &vectors_[lane * stride_]; }
  double gain(std::size_t lane) const { return gains_[lane]; }

  const double* history(direction way) const { return histories_[static_cast<int>(way)].data(); }
  const double* before(direction way, std::size_t lane, std::size_t step) const {
    return history(way) + (run_.row_before(step) * lanes_ + lane) * stride_;
  }
  const double* after(direction way, std::size_t lane, std::size_t step) const {
    return before(way, lane, step) + lanes_ * stride_;
  }

  /// Joins the two histories, which must both have been kept.
  histories join();
  double inverse_total(std::size_t lane, std::size_t step) const {
    return inverses_[step / run_.interval * lanes_ + lane];
  }

 private:
  void advance(direction way, bool keep_history);

  const trellis* graph_ = nullptr;
  std::size_t lanes_ = 0;
  std::size_t stride_ = 0;
  lane_steps run_;
  std::array<std::size_t, chain_plan::most_lanes> blocks_{};
  std::array<double, chain_plan::most_lanes> gains_{};
  std::vector<token> tokens_ = std::vector<token>(chain_plan::most_lanes * lane_steps::token_pitch);
  aligned_doubles vectors_;
  aligned_doubles histories_[2];
  std::vector<double> inverses_;
};

/// Calls `visit(bundle)` on `blocks`, a bundle at a time.
void for_bundles(const trellis& graph, std::span<const std::size_t> blocks, const auto& visit) {
  const std::size_t lanes = graph.plan().lanes();
  for (std::size_t first = 0; first < blocks.size(); first += lanes) {
    visit(bundle::load(graph, blocks.subspan(first, std::min(lanes, blocks.size() - first))));
  }
}

}  // namespace dnadice
