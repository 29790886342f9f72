#pragma once

#include <cstdint>

namespace dnadice {

/// What is asked of the chains. A schedule lays its work out to suit.
enum class chain_job : std::uint8_t {
  likelihood,
  best_path,
  counts,
  marginals,         ///< Posteriors, summed over runs of letters.
  letter_by_letter,  ///< Posteriors at every letter.
  walk_back,         ///< Paths other than the best.
};

/// No path reads the letter at this index of the source.
struct impossible_letter {
  std::uint64_t index;
};

}  // namespace dnadice
