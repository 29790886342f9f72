#pragma once

#include <functional>
#include <span>
#include <vector>

#include "dnadice/hmm/decoding/schedules/context_reader.hpp"
#include "dnadice/hmm/viterbi.hpp"
#include "dnadice/kernel/sparse/sparse_path.hpp"

namespace dnadice::hmm {

/// Any model laid over a genome as a list of edges, ready for any weights of its structure. The
/// model's tables of one order and direction are the columns of one table of the kernel.
class sparse_model {
 public:
  using path = sparse_path;

  /// Throws `error` if the alphabets differ.
  sparse_model(const model& hmm, const layout& job);
  sparse_model(const sparse_model&) = delete;

  const layout& job() const { return job_; }
  const symbol_source& source() const { return source_; }
  automaton moves(const model& hmm, const log_bias& bias = {}) const;
  std::vector<weight_table> tables(const model& hmm) const;

  /// `outputs` is how many numbers the caller holds for each letter.
  sparse_trellis weigh(const model& hmm, arithmetic math, const log_bias& bias = {},
                       std::size_t outputs = 0) const {
    return {moves(hmm, bias), tables(hmm), source_, math, job_.job, outputs};
  }
  /// Calls `work` on a trellis that sums over paths.
  auto with_sums(const model& hmm, const auto& work) const {
    return work(weigh(hmm, {arithmetic::probability}));
  }
  /// Adds the kernel's counts to the uses of `model::weights`.
  void add_uses(const model& hmm, const sparse_counts& counts, std::span<double> uses) const;

  static std::size_t state_at(std::uint64_t /*index*/, std::size_t state) { return state; }
  /// Shows `visit` a row for each of some letters of a chain, a few rows at a time. It has each
  /// state's entry of `tables`, and 1 for a silent state.
  void for_rows(std::span<const weight_table> tables, const contig& letters,
                const std::function<void(std::span<double>)>& visit) const;

 private:
  struct table_group {
    context_reader reader;
    std::vector<std::size_t> tables;
  };

  void read_constraints(std::uint64_t first, std::span<std::uint32_t> kinds) const;
  void for_entries(const model& hmm, std::size_t group, const auto& visit) const;

  layout job_;
  constraint_kinds constraints_;
  std::vector<table_group> groups_;
  std::vector<std::uint32_t> columns_;  ///< Of each state.
  symbol_source source_;
};

}  // namespace dnadice::hmm
