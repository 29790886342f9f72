#pragma once

#include <functional>
#include <span>

#include "dnadice/kernel/sparse/sparse_trellis.hpp"

namespace dnadice {

/// The vector of logarithms that each block is entered with, or null where it is not known.
using block_entries = std::function<const double*(std::size_t block)>;

/// Guesses the entries of `blocks` from the letters before each, which costs less than checkpoints
/// if the automaton forgets quickly. A lead-in is lengthened until that changes nothing. Even so it
/// may be wrong, and the caller must check it.
///
/// The blocks ascend, and none starts a chain. The result is empty if the lead-ins would need more
/// than about `longest` letters each.
block_entries guess_entries(const sparse_trellis& graph, direction way,
                            std::span<const std::size_t> blocks, std::size_t longest);

}  // namespace dnadice
