#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "dnadice/kernel/words/word_trellis.hpp"

namespace dnadice {

/// Gives blocks their histories in both directions. Throws `impossible_letter`, here or in a sweep.
///
/// Backward vectors come from checkpoints. The forward ones need none where the model soon forgets:
/// a lane warms up on the blocks before its own, and then carries its vector on. Each such guess is
/// checked against the lane before, and after a miss the forward checkpoints take over.
class forward_backward {
 public:
  /// Blocks for one thread. Each lane takes a consecutive share, in the order of the lanes.
  class task {
   public:
    std::size_t size() const { return blocks_.size(); }
    void run(const std::function<void(const word_lanes&, const histories&)>& visit);

   private:
    friend class forward_backward;
    task(forward_backward& passes, std::span<const std::size_t> blocks);

    std::span<const std::size_t> share(std::size_t lane) const;
    void carry(word_lanes& lanes, bool keep_history);
    void warm_up();
    bool follows(std::vector<double>& previous) const;

    forward_backward* passes_;
    std::span<const std::size_t> blocks_;
    std::size_t lanes_;
    std::vector<double> guesses_;
    std::vector<double> carried_;
  };

  explicit forward_backward(const word_trellis& graph);

  /// Cuts `blocks`, which ascend, into tasks. Calls `work` on them in parallel, and what it
  /// returns in order. After a miss, `work` sees a task again, and its first result is dropped.
  void sweep(std::span<const std::size_t> blocks, std::size_t tasks,
             const std::function<std::function<void()>(task&)>& work);

  /// The logarithm of each chain's total weight, once every block has been run.
  const std::vector<double>& log_totals() const { return log_totals_; }

 private:
  void report_impossible_letter() const;

  const word_trellis* graph_;
  std::optional<checkpoints> backward_;
  std::optional<checkpoints> forward_;
  std::size_t warm_up_blocks_ = 0;
  std::vector<double> log_totals_;
};

/// The logarithm of each chain's total weight: its likelihood, or the score of its best path.
std::vector<double> log_totals(const word_trellis& graph);

/// The expected number of uses of each weight.
dense_expectation expect(const word_trellis& graph);

}  // namespace dnadice
