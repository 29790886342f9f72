#pragma once

#include <span>
#include <vector>

#include "dnadice/hmm/decoding/fitting_emissions.hpp"
#include "dnadice/hmm/decoding/schedules/layout.hpp"
#include "dnadice/hmm/viterbi.hpp"
#include "dnadice/kernel/words/word_path.hpp"

namespace dnadice::hmm {

/// A small model of DNA laid over a genome as words, ready for any weights of its structure.
///
/// Where each letter leaves few states alive, the kernel carries only those, in *slots*: the eight
/// states of a model with one for each label and letter run as two.
class word_model {
 public:
  using path = word_path;
  static bool suits(const model& hmm, const layout& job);

  word_model(const model& hmm, const layout& job);
  word_model(const word_model&) = delete;

  const layout& job() const { return job_; }
  const step_list& steps() const { return steps_; }
  word_trellis weigh(const model& hmm, arithmetic math, const log_bias& bias = {}) const;
  /// Calls `work` on a trellis that sums over paths, and again if that proves too narrow.
  auto with_sums(const model& hmm, const auto& work) const {
    return with_log_fallback([&](arithmetic math) { return work(weigh(hmm, math)); });
  }
  /// Adds the kernel's counts to the uses of `model::weights`.
  void add_uses(const model& hmm, const dense_automaton& counts, std::span<double> uses) const;

  /// The state in each slot after a symbol. Some symbols may leave slots empty.
  const std::vector<std::size_t>& states_after(std::size_t symbol) const;
  /// The state in a slot at a letter.
  std::size_t state_at(std::uint64_t index, std::size_t slot) const {
    return alive_.size() == 1 ? slot : alive_[job_.source->bases[index]][slot];
  }
  /// Replaces the slots at the letters from `first` on by their states' `values`, which are below
  /// 256.
  void translate(std::uint64_t first, std::span<std::uint8_t> slots,
                 std::span<const std::uint16_t> values) const;

 private:
  class cutter;

  dense_automaton to_matrices(const model& hmm, arithmetic math, const log_bias& bias) const;
  void for_transitions(const model& hmm, const auto& visit) const;
  void for_emissions(const model& hmm, const auto& visit) const;

  layout job_;
  std::vector<std::vector<std::size_t>> alive_;  ///< One list, or one for each base.
  constraint_kinds constraints_;
  std::vector<symbol> symbols_;
  /// Where ambiguous letters are common, words are made of these `base_set`s, two to a byte.
  aligned_vector<std::uint8_t> sets_;
  step_list steps_;
};

}  // namespace dnadice::hmm
