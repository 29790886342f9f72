#pragma once

#include <array>
#include <functional>
#include <mutex>
#include <span>
#include <vector>

#include "dnadice/kernel/blocks/checkpoints.hpp"
#include "dnadice/kernel/job.hpp"
#include "dnadice/kernel/sparse/sparse_kernels.hpp"
#include "dnadice/kernel/symbol_source.hpp"
#include "dnadice/support/simd/aligned.hpp"

namespace dnadice {

class sparse_lanes;

/// An automaton and its weights, laid over the chains of a source. A step is one letter, and costs
/// as much as the automaton has edges.
///
/// Checkpoints hold logarithms. Sums run on scaled probabilities, and blocks in which these
/// underflow run again on logarithms, so no state is lost, however far it falls behind.
class sparse_trellis {
 public:
  /// `math` is `probability` or `tropical`. The source must outlive it. Throws `error` for an
  /// automaton that is too large. `outputs` is how many numbers the caller holds for each letter.
  sparse_trellis(automaton moves, std::vector<weight_table> tables, const symbol_source& source,
                 arithmetic math, chain_job job, std::size_t outputs = 0);

  const automaton& moves() const { return moves_; }
  const symbol_source& source() const { return *source_; }
  arithmetic math() const { return math_; }
  const block_list& blocks() const { return blocks_; }
  std::size_t block_letters() const { return block_letters_; }

  const std::vector<table_layout>& tables() const { return layouts_; }
  /// The place of each column in a row of emissions, and the size of that row.
  const std::vector<std::uint32_t>& places() const { return places_; }
  std::size_t row_size() const { return row_size_; }
  std::size_t table_entries() const;
  /// A table of zeros with the layout of each table of weights.
  std::vector<aligned_doubles> zero_tables() const;
  /// Puts the columns of such tables in the order in which they were given.
  void restore_columns(std::vector<aligned_doubles>& tables) const;

  const edge_walk& walk(direction way) const { return walks_[static_cast<int>(way)]; }
  /// The logarithm of the weight of leaving each state after a chain's last letter.
  const std::vector<double>& log_finish(direction way) const {
    return log_finish_[static_cast<int>(way)];
  }
  walk_weights weights(direction way, arithmetic in) const;

  /// Whether two vectors of logarithms differ by rounding at most.
  bool agree(const double* a, const double* b) const;
  /// The vector that a chain starts from, and one that favours no state.
  const double* origin() const { return origin_.data(); }
  const double* guess() const { return guess_.data(); }
  /// With `traced`, the lanes note their choices, and it sees them after each run.
  block_recurrence recurrence(direction way, std::function<void(sparse_lanes&)> traced = {}) const;
  /// The logarithm of a chain's total weight. Its gains hold all of that.
  static double log_total(const checkpoints& run, direction /*way*/, std::size_t chain) {
    return run.log_total(chain);
  }
  /// Throws `impossible_letter` at the first letter that no path reads.
  void require_possible(const checkpoints& forward) const;

 private:
  struct converted {
    std::once_flag once;
    std::array<std::vector<double>, 2> arcs, start, finish;
    std::vector<aligned_doubles> tables;
    std::vector<const double*> table_data;
    std::array<aligned_doubles, 2> picks;
  };

  void lay_out_tables(chain_job job);
  void cut_blocks(chain_job job, std::size_t outputs);
  void convert(arithmetic in, converted& result) const;

  automaton moves_;
  std::vector<weight_table> given_;
  const symbol_source* source_;
  arithmetic math_;
  std::vector<table_layout> layouts_;
  std::size_t row_size_ = 0;
  std::vector<std::uint32_t> places_;
  std::array<edge_walk, 2> walks_;
  std::array<std::vector<double>, 2> log_finish_;
  std::vector<double> origin_, guess_;
  block_list blocks_;
  std::size_t block_letters_ = 0;
  mutable std::array<converted, 2> converted_;  ///< To probabilities, and to logarithms.
};

/// The logarithm of each chain's total weight: its likelihood, or the score of its best path.
std::vector<double> log_totals(const sparse_trellis& graph);

/// The uses of each edge and of each weight of the tables, whose rows are `pitch_for` apart.
struct sparse_counts {
  std::vector<double> edges;
  std::vector<aligned_doubles> tables;
};

struct sparse_expectation {
  std::vector<double> log_totals;  ///< Of each chain.
  double log_total;                ///< Of all together.
  sparse_counts counts;

  /// `run` has the `log_total` of each chain.
  sparse_expectation(const sparse_trellis& graph, const auto& run, sparse_counts found)
      : log_totals(graph.blocks().chain_count()), counts(std::move(found)) {
    long double sum = 0;
    for (std::size_t chain = 0; chain < log_totals.size(); ++chain)
      sum += log_totals[chain] = run.log_total(chain);
    log_total = static_cast<double>(sum);
  }
};

/// The room that a row of a table takes.
std::size_t pitch_for(std::size_t columns);

/// All blocks in order, cut into tasks that do not depend on the threads. If there are more than
/// two, each has about `least_blocks` or more.
std::vector<std::vector<std::size_t>> counting_tasks(const sparse_trellis& graph,
                                                     std::size_t least_blocks = 1);

/// Sums what `count(a task's blocks, counts)` finds.
sparse_counts count_in_tasks(
    const sparse_trellis& graph, const std::vector<std::vector<std::size_t>>& tasks,
    const std::function<void(std::span<const std::size_t>, sparse_counts&)>& count);

}  // namespace dnadice
