#pragma once

#include <cstddef>
#include <cstdint>

namespace dnadice {

enum class chain_job : std::uint8_t {
  likelihood,
  best_path,
  counts,
  marginals,
  letter_by_letter,  ///< Needs the vector at every letter, so has no use for words.
};

/// What is known of a job before any weight is.
struct chain_demand {
  chain_job job;
  std::size_t states;
  std::size_t context;  ///< Letters before its own that a letter's weights depend on.
  std::size_t classes;  ///< Kinds of constraint, the absence of one included.
  std::size_t edges;    ///< Possible transitions.
  std::uint64_t letters;
};

/// How a job is laid out in memory. It depends on the demand alone, never on the processor or the
/// thread count, so neither can change a result's rounding.
struct chain_plan {
  static constexpr std::size_t most_lanes = 8;
  static constexpr std::size_t most_steps = 2048;

  std::size_t states;
  std::size_t context;
  std::size_t classes;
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

chain_plan plan_chain(const chain_demand& demand);

}  // namespace dnadice
