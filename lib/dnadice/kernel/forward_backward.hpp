#pragma once

#include <vector>

#include "dnadice/kernel/checkpoints.hpp"

namespace dnadice {

/// The checkpoints of both directions. Throws `impossible_letter`, here or when a block is run.
class forward_backward {
 public:
  explicit forward_backward(const trellis& graph);

  /// Runs a bundle both ways. Where a block is a whole chain, stores that chain's log total.
  histories run(bundle& lanes);
  /// The logarithm of each chain's total weight, once every block has been run.
  const std::vector<double>& log_totals() const { return log_totals_; }

 private:
  const trellis* graph_;
  checkpoints forward_;
  checkpoints backward_;
  std::vector<double> log_totals_;
};

/// The logarithm of each chain's total weight: its likelihood, or the score of its best path.
std::vector<double> log_totals(const trellis& graph);

/// The expected number of uses of each weight.
expectation expect(const trellis& graph);

}  // namespace dnadice
