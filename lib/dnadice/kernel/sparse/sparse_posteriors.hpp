#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "dnadice/kernel/sparse/lead_ins.hpp"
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

  /// State j is in the set `set_of[j]`, if that is below `count`.
  state_sets sets(std::span<const std::uint32_t> set_of, std::size_t count) const {
    return {graph_->walk(direction::backward), set_of, count};
  }
  /// Runs `blocks` on the calling thread. The rows of each come in order; the blocks do not.
  /// Adds the expected uses of the edges to `edge_uses`, unless that is empty.
  void run(std::span<const std::size_t> blocks, const state_sets& sets,
           const std::function<void(const posterior_rows&)>& visit,
           std::span<double> edge_uses = {});

  /// The logarithm of a chain's total weight, once all of its blocks have been run.
  double log_total(std::size_t chain) const;

 private:
  class task;
  friend sparse_expectation expect(const sparse_trellis& graph);

  /// Takes guesses at the entries, and finds checkpoints in each direction that has none.
  sparse_posteriors(const sparse_trellis& graph, block_entries forward, block_entries backward);
  sparse_expectation count(const std::vector<std::vector<std::size_t>>& tasks);
  void report_impossible_letter() const;

  const sparse_trellis* graph_;
  std::array<bool, 2> guessed_;  ///< In each direction.
  std::array<block_entries, 2> entries_;
  std::vector<double> gains_;  ///< Of each block.
};

/// The expected number of uses of each weight.
///
/// Counts can be thrown away, so they are first tried without checkpoints. A lane takes a stretch
/// of blocks, each of which hands its last posteriors to the next. What else they need is guessed
/// from lead-ins, and checked against what the neighbouring block finds.
sparse_expectation expect(const sparse_trellis& graph);

}  // namespace dnadice
