#pragma once

#include <array>
#include <span>
#include <vector>

#include "dnadice/hmm/model.hpp"
#include "dnadice/kernel/trellis.hpp"

namespace dnadice::hmm {

/// Additions to the natural logarithms of a model's weights. Either may be empty.
struct log_bias {
  std::vector<double> next;   ///< For each transition, row by row.
  std::vector<double> state;  ///< For each letter that a state emits.
};

/// A model's structure laid over a genome, ready for any probabilities of that structure.
///
/// Where each letter leaves few states alive, the kernel carries only those, in *slots*: the eight
/// states of a model with one for each label and letter run as two.
class compiled_model {
 public:
  struct options {
    chain_job job;
    /// Constraint c allows only the states of label c - 1.
    std::span<const constrained_span> constraints = {};
    /// Makes each slot one state, whatever the letter.
    bool all_states = false;
  };

  compiled_model(const model& hmm, const genome& source, std::span<const contig> chains,
                 const options& settings);
  compiled_model(const model& hmm, const genome& source, const options& settings)
      : compiled_model(hmm, source, source.contigs, settings) {}
  compiled_model(const compiled_model&) = delete;

  const tape& steps() const { return tape_; }
  trellis weigh(const model& hmm, arithmetic math, const log_bias& bias = {}) const;
  /// Adds the kernel's counts to counts in the layout of `model::probabilities`.
  void add_counts(const model& hmm, const automaton& uses, std::span<double> counts) const;

  /// The state in each slot after a base. Some bases may leave slots empty.
  const std::vector<std::size_t>& states_after(unsigned base) const {
    return alive_[base % alive_.size()];
  }
  const std::vector<std::size_t>& states_after(const symbol& letter) const;
  /// Replaces the slots at the letters from `first` on by the labels of their states.
  void slots_to_labels(std::uint64_t first, std::span<std::uint8_t> slots) const;

  /// Calls `work`, and turns an impossible letter into an error with its record and position.
  auto naming_impossible_letters(const auto& work) const {
    try {
      return work();
    } catch (const impossible_letter& letter) {
      fail_at(letter.index);
    }
  }

 private:
  automaton to_automaton(const model& hmm, arithmetic math, const log_bias& bias) const;
  void for_transitions(const model& hmm, const auto& visit) const;
  [[noreturn]] void fail_at(std::uint64_t index) const;

  const genome* source_;
  bool constrained_;
  std::vector<std::size_t> labels_;
  std::vector<std::vector<std::size_t>> alive_;  ///< One list, or one for each base.
  /// Each constraint that occurs with the weight of its violation, as the tape numbers them.
  std::vector<std::pair<std::size_t, double>> classes_;
  tape tape_;
};

}  // namespace dnadice::hmm
