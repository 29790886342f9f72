#pragma once

#include <cstdint>
#include <vector>

#include "dnadice/kernel/checkpoints.hpp"

namespace dnadice {

/// The best path of every chain of a tropical trellis, held as a byte a step. Of equal paths it is
/// the one with the lowest state at the last letter, then at the one before, and so on.
class best_path {
 public:
  /// Throws `impossible_letter`.
  explicit best_path(const trellis& graph);

  /// Writes the state at each letter of a block, and up to `slack` more bytes.
  void states(std::size_t block, std::uint8_t* letters) const;
  static constexpr std::size_t slack = 8;

  /// The state before a block, and after each of its steps.
  std::span<const std::uint8_t> step_states(std::size_t block) const {
    return std::span(states_).subspan(offsets_[block], offsets_[block + 1] - offsets_[block]);
  }
  /// The state at a letter of a word, on the best path for this entry of the table of matrices.
  std::uint8_t inner_state(std::size_t entry, std::size_t letter) const {
    return inner_paths_[entry] >> (8 * letter);
  }

  double log_total(std::size_t chain) const { return forward_.log_total(chain); }

 private:
  void trace(const bundle& lanes, const auto& exit_state);
  bool joins_next(std::size_t block) const;
  void retrace(std::span<const std::size_t> blocks, std::span<const std::uint8_t> exits);

  const trellis* graph_;
  /// For each token, entry and exit: the states at the word's letters, the first in the lowest
  /// byte.
  aligned_vector<std::uint64_t> inner_paths_;
  /// For each block: the state before it, then the state after each of its steps.
  std::vector<std::size_t> offsets_;
  aligned_vector<std::uint8_t> states_;
  checkpoints forward_;
};

/// The number of uses of each weight along the best path.
expectation count_best_path(const trellis& graph);

}  // namespace dnadice
