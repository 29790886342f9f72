#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "dnadice/kernel/blocks/checkpoints.hpp"
#include "dnadice/kernel/words/word_table.hpp"

namespace dnadice {

/// Scaled probabilities have lost a state that could matter later. `with_log_fallback` catches it.
struct range_exceeded {};

/// Calls `work` with probabilities, and if they prove too narrow, again with logarithms, which a
/// table holds as extended weights.
auto with_log_fallback(const auto& work) {
  try {
    return work(arithmetic{arithmetic::probability});
  } catch (const range_exceeded&) {
    return work(arithmetic{arithmetic::log_probability});
  }
}

class word_lanes;

/// Steps with weights on them.
class word_trellis : public word_table {
 public:
  word_trellis(const step_list& steps, arithmetic math,
               const std::function<dense_automaton(arithmetic)>& weigh);

  const word_plan& plan() const { return steps().plan(); }
  const block_list& blocks() const { return steps(); }
  /// The vector that a chain starts from in this direction. The backward one favours no state.
  const double* origin(direction way) const { return origins_[static_cast<int>(way)].data(); }
  /// The logarithm of the sum of a vector's weights.
  double log_total(const double* vector) const;
  /// A model that needs extended weights has states far behind the others, and so a long memory.
  bool may_forget() const { return !format().extended(); }
  /// Whether two exits differ by rounding at most.
  bool agree(const double* a, const double* b) const;

  /// `visit` sees the lanes after each run, with their history.
  block_recurrence recurrence(direction way, std::function<void(word_lanes&)> visit = {}) const;
  /// The logarithm of a chain's total weight.
  double log_total(const checkpoints& run, direction way, std::size_t chain) const;
  /// Throws `impossible_letter` at the first letter that no path reads.
  void require_possible(const checkpoints& forward) const;

 private:
  friend class word_lanes;

  bool underflowed_;
  std::size_t interval_;
  aligned_doubles origins_[2];
  aligned_doubles unused_;
};

/// Blocks that run side by side, with their buffers.
class word_lanes {
 public:
  /// Starts on `blocks`, at most one for each lane, in buffers that belong to the calling thread.
  static word_lanes& load(const word_trellis& graph, std::span<const std::size_t> blocks);

  std::size_t size() const { return run_.lanes; }
  std::size_t block(std::size_t lane) const { return blocks_[lane]; }
  const lane_steps& run() const { return run_; }
  const token* tokens(std::size_t lane) const {
    return run_.tokens + lane * lane_steps::token_pitch;
  }

  /// Carries `entry(lane)` across each block.
  void advance(direction way, bool keep_history, const auto& entry) {
    for (std::size_t lane = 0; lane < size(); ++lane)
      std::copy_n(entry(lane), width_, &vectors_[lane * width_]);
    advance(way, keep_history);
  }
  /// Carries the true entries across, and keeps the history.
  void replay(const checkpoints& entries, direction way) {
    advance(way, true, [&](std::size_t lane) { return entries.entry(block(lane)); });
  }
  /// Throws `impossible_letter` if a lane's forward history dies out. Its entry must be true.
  void require_possible() const;

  /// Where the last `advance` left a lane: a vector whose largest weight is about one, and the
  /// logarithm of what it was divided by.
  const double* exit(std::size_t lane) const { return &vectors_[lane * width_]; }
  double gain(std::size_t lane) const { return gains_[lane]; }

  const double* history(direction way) const { return histories_[static_cast<int>(way)].data(); }
  const double* before(direction way, std::size_t lane, std::size_t step) const {
    return history(way) + (run_.row_before(step) * lanes_ + lane) * width_;
  }
  const double* after(direction way, std::size_t lane, std::size_t step) const {
    return before(way, lane, step) + lanes_ * width_;
  }

  /// Joins the two histories, which must both have been kept.
  histories join();
  const double* inverse_total(std::size_t lane, std::size_t step) const {
    return &inverses_[(step / run_.interval * lanes_ + lane) * graph_->format().planes()];
  }
  /// Writes each state's posterior after `read` of a word's `length` letters, for which `prefix`
  /// is the matrix.
  void split_word(std::size_t lane, std::size_t step, std::size_t length, std::size_t read,
                  const double* prefix, double* posteriors) const;

 private:
  void advance(direction way, bool keep_history);

  const word_trellis* graph_ = nullptr;
  std::size_t lanes_ = 0;
  std::size_t width_ = 0;
  lane_steps run_;
  std::array<std::size_t, most_lanes> blocks_{};
  std::array<double, most_lanes> gains_{};
  std::vector<token> tokens_ = std::vector<token>(most_lanes * lane_steps::token_pitch);
  aligned_doubles vectors_;
  aligned_doubles histories_[2];
  std::vector<double> inverses_;
};

/// Calls `visit(lanes)` on `blocks`, as many at a time as there are lanes.
void for_lane_groups(const word_trellis& graph, std::span<const std::size_t> blocks,
                     const auto& visit) {
  const std::size_t lanes = graph.plan().lanes();
  for (std::size_t first = 0; first < blocks.size(); first += lanes) {
    visit(word_lanes::load(graph, blocks.subspan(first, std::min(lanes, blocks.size() - first))));
  }
}

}  // namespace dnadice
