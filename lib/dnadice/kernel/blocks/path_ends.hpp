#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "dnadice/kernel/blocks/block_list.hpp"

namespace dnadice {

/// The states of a best path at the edges of each block.
///
/// A block is traced while its history is at hand, from the state that is best at its end. That is
/// right for a chain's last block and for most others; `join` has the rest traced again.
struct path_ends {
  std::vector<std::uint16_t> entries;  ///< Before each block.
  std::vector<std::uint16_t> exits;

  explicit path_ends(const block_list& blocks)
      : entries(blocks.block_count()), exits(blocks.block_count()) {}

  /// `retrace` takes at most `lanes` blocks, follows each back from its exit, and sets its entry.
  /// `mend` may spare a block that, if it can join the new exit to the old path. Wrong blocks
  /// are taken together in rounds, and what these leave is taken one by one.
  void join(const block_list& blocks, std::size_t lanes, std::size_t most_rounds,
            const std::function<void(std::span<const std::size_t>)>& retrace,
            const std::function<bool(std::size_t)>& mend = {});
};

}  // namespace dnadice
