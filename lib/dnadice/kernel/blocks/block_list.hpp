#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

namespace dnadice {

/// Blocks run side by side in at most this many lanes.
inline constexpr std::size_t most_lanes = 8;

enum class direction : std::uint8_t { forward, backward };

/// The steps between two checkpoints. No block holds letters of two chains.
struct block {
  std::uint64_t first;  ///< The index of its first letter in the source.
  std::uint32_t chain;
  std::uint32_t steps;
  std::uint32_t letters;
};

/// Chains, cut into blocks.
class block_list {
 public:
  std::size_t chain_count() const { return first_blocks_.size() - 1; }
  std::size_t block_count() const { return blocks_.size(); }
  const block& operator[](std::size_t index) const { return blocks_[index]; }

  /// The blocks of a chain are first_block(chain) … first_block(chain + 1) - 1.
  std::size_t first_block(std::size_t chain) const { return first_blocks_[chain]; }
  /// Whether a block is the first, or the last, of its chain in a direction of travel.
  bool starts_chain(std::size_t index, direction way = direction::forward) const {
    const std::size_t chain = blocks_[index].chain;
    return way == direction::forward ? first_block(chain) == index
                                     : first_block(chain + 1) == index + 1;
  }
  bool ends_chain(std::size_t index, direction way = direction::forward) const {
    return starts_chain(index,
                        way == direction::forward ? direction::backward : direction::forward);
  }

  std::vector<std::size_t> all_blocks() const {
    std::vector<std::size_t> blocks(block_count());
    std::iota(blocks.begin(), blocks.end(), 0);
    return blocks;
  }

  void add_chain() { first_blocks_.push_back(blocks_.size()); }
  /// Appends a block to the last chain.
  void add_block(std::uint64_t first, std::uint32_t letters) {
    blocks_.push_back({first, static_cast<std::uint32_t>(chain_count() - 1), letters, letters});
    ++first_blocks_.back();
  }

 protected:
  std::vector<block> blocks_;
  std::vector<std::size_t> first_blocks_ = {0};
};

}  // namespace dnadice
