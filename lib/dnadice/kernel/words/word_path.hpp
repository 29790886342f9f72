#pragma once

#include <cstdint>
#include <vector>

#include "dnadice/kernel/blocks/path_ends.hpp"
#include "dnadice/kernel/words/word_trellis.hpp"

namespace dnadice {

/// The best path of every chain of a tropical trellis, held as a byte a step. Of equal paths it is
/// the one with the lowest state at the last letter, then at the one before, and so on.
class word_path {
 public:
  /// Throws `impossible_letter`.
  explicit word_path(const word_trellis& graph);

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

  double log_total(std::size_t chain) const {
    return graph_->log_total(forward_, direction::forward, chain);
  }

 private:
  void trace(const word_lanes& lanes);

  const word_trellis* graph_;
  /// For each token, entry and exit: the states at the word's letters, the first in the lowest
  /// byte.
  aligned_vector<std::uint64_t> inner_paths_;
  /// For each block: the state before it, then the state after each of its steps.
  std::vector<std::size_t> offsets_;
  aligned_vector<std::uint8_t> states_;
  path_ends ends_;
  checkpoints forward_;
};

/// The number of uses of each weight along the best path.
dense_expectation count_best_path(const word_trellis& graph);

}  // namespace dnadice
