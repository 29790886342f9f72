#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "dnadice/kernel/words/word_trellis.hpp"

namespace dnadice {

/// Finds the set of states with the greatest posterior at each letter; the first, of equals.
///
/// The paths that stay in one state all through a word give each set a least posterior at each of
/// its letters, and all other paths together could add only so much. That settles most words of a
/// model whose states last long. The rest are taken letter by letter.
class likeliest_sets {
 public:
  /// The trellis is not factored, and a slot is a state.
  likeliest_sets(const word_trellis& graph, std::span<const std::uint16_t> set_of,
                 std::size_t sets);

  /// Takes a lane whose histories are joined, and writes up to `slack` entries after its letters.
  void find(const word_lanes& lanes, std::size_t lane, std::uint8_t* letters) const;
  static constexpr std::size_t slack = 8;

 private:
  void look_into(const word_lanes& lanes, std::size_t lane, std::size_t step, std::size_t length,
                 std::uint8_t* letters) const;

  const word_trellis* graph_;
  std::span<const std::uint16_t> set_of_;
  std::size_t sets_;
  std::vector<double> stays_;  ///< For each token and state, the weight of never leaving it.
};

}  // namespace dnadice
