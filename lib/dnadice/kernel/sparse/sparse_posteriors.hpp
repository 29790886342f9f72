#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "dnadice/kernel/sparse/sparse_trellis.hpp"

namespace dnadice {

/// The posterior of each set of states at some consecutive letters of a block.
struct posterior_rows {
  std::size_t block;
  std::uint64_t first;  ///< The index of the first letter in the source.
  std::size_t letters;
  std::size_t sets;
  const double* sums;

  /// Writes the rows without the other lanes' between them.
  void copy_to(double* rows) const {
    for (std::size_t at = 0; at < letters * sets; ++at) rows[at] = sums[at * most_lanes];
  }
};

/// Forward–backward on a sparse trellis. Throws `impossible_letter`, here or in a run.
///
/// Checkpoints in both directions give the posteriors at the start of any block. The block then
/// runs backward with a history, along which those posteriors are shared out from letter to letter.
class sparse_posteriors {
 public:
  explicit sparse_posteriors(const sparse_trellis& graph);

  /// Runs `blocks` on the calling thread. The rows of each come in order; the blocks do not.
  /// Adds the expected uses of the edges to `edge_uses`, unless that is empty.
  void run(std::span<const std::size_t> blocks, const state_sets& sets,
           const std::function<void(const posterior_rows&)>& visit,
           std::span<double> edge_uses = {});
  /// Runs all blocks, for the expected number of uses of each weight.
  sparse_counts counts();

  /// The logarithm of each chain's total weight, once every block has been run.
  const std::vector<double>& log_totals() const { return log_totals_; }

 private:
  class task;

  void report_impossible_letter() const;

  const sparse_trellis* graph_;
  std::array<std::optional<checkpoints>, 2> checkpoints_;  ///< In each direction.
  std::vector<double> log_totals_;
};

/// The expected number of uses of each weight.
sparse_expectation expect(const sparse_trellis& graph);

}  // namespace dnadice
