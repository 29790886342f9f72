#pragma once

#include <cstddef>
#include <cstdint>

#include "dnadice/kernel/blocks/block_list.hpp"
#include "dnadice/kernel/job.hpp"

namespace dnadice {

/// What is known of a job before any weight is.
struct word_demand {
  chain_job job;
  std::size_t states;
  std::size_t context;  ///< Letters before its own that a letter's weights depend on.
  std::size_t classes;  ///< Kinds of letter that weigh differently for some other reason.
  std::uint64_t letters;
  std::size_t bits = 2;     ///< Of a packed letter: 2 or 4.
  bool banded = false;      ///< Most moves are impossible, so most tiles can be skipped.
  bool triangular = false;  ///< No move leads back, so half of them can be, in words too.
};

/// How a job is laid out in memory. It depends on the demand and the size of the cache, never on
/// the thread count.
struct word_plan {
  static constexpr std::size_t most_states = 256;  ///< A path holds a state in a byte.
  static constexpr std::size_t most_steps = 2048;

  std::size_t states;
  std::size_t context;
  std::size_t classes;
  std::size_t bits;
  std::size_t tile;         ///< States that one SIMD operation serves.
  std::size_t stride;       ///< `states`, rounded up to whole tiles.
  bool unrolled;            ///< One tile holds all states, and its size is compiled in.
  bool factored;            ///< Letters share transition matrices, rather than having one each.
  std::size_t word;         ///< Letters that one step consumes.
  std::size_t block_steps;  ///< Steps between checkpoints.

  /// Blocks run side by side, to hide the latency of each step.
  static constexpr std::size_t lanes_for(std::size_t tile, bool unrolled) {
    return unrolled && tile <= 8 ? most_lanes : 4;
  }
  std::size_t lanes() const { return lanes_for(tile, unrolled); }
  std::size_t matrix_size() const { return stride * stride; }
};

/// Throws `error` for more than `word_plan::most_states`.
word_plan plan_words(const word_demand& demand);

}  // namespace dnadice
