#pragma once

#include <functional>
#include <vector>

#include "dnadice/kernel/trellis.hpp"

namespace dnadice {

/// The vector at every block's edge, in one direction. From these, any block can be run alone.
///
/// A long chain is cut into stretches that run in parallel, each from a guess. A stretch is then
/// run again from its true entry until it meets its first run, which takes as long as the model
/// takes to forget its start (Maleki, Musuvathi and Mytkowicz 2014). A model that never forgets is
/// run from end to end.
class checkpoints {
 public:
  struct options {
    direction way = direction::forward;
    /// Leaves out the chains of one block, whose entry is known without running them.
    bool entries_only = false;
    /// Sees each bundle with its history. A block's last visit is the one from its true entry.
    std::function<void(bundle&)> visit = {};
  };

  checkpoints(const trellis& graph, options settings);

  const double* entry(std::size_t block) const;
  const double* exit(std::size_t block) const { return &exits_[block * graph_->plan().stride]; }
  /// Carries a bundle across its blocks from their true entries, and keeps the history.
  void replay(bundle& lanes) const;

  /// The most blocks that a stretch took to forget its guess.
  std::size_t longest_repair() const { return longest_repair_; }
  /// The logarithm of a chain's total weight.
  double log_total(std::size_t chain) const;
  /// Throws `impossible_letter` at the first letter that no path reads. Forward only.
  void require_possible() const;

 private:
  struct stretch;

  std::vector<stretch> cut_stretches() const;
  bool adopt_true_entry(stretch& part) const;
  void run(std::span<stretch* const> parts, bool until_met);
  void run_in_parallel(const std::vector<stretch*>& parts, bool until_met);
  bool forwards() const { return settings_.way == direction::forward; }

  const trellis* graph_;
  options settings_;
  std::vector<double> exits_;
  std::vector<double> gains_;
  std::size_t longest_repair_ = 0;
};

/// Throws `impossible_letter` if a lane's forward history dies out. Its entry must be true.
void require_possible(const trellis& graph, const bundle& lanes);

}  // namespace dnadice
