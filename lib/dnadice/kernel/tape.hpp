#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "dnadice/kernel/plan.hpp"
#include "dnadice/sequence/genome.hpp"

namespace dnadice {

/// All that the weights of one letter may depend on.
struct symbol {
  std::uint32_t sets = 0;  ///< A `base_set` in each four bits: the letter's own, then those before.
  std::uint16_t constraint = 0;
  bool first = false;  ///< Of its chain.
  bool last = false;

  /// The letter `back` places earlier. Before the start of a chain, it may be any base.
  base_set letter(std::size_t back = 0) const { return (sets >> (4 * back)) & 15U; }
};

/// Letters of `genome::bases` whose symbols carry a constraint other than 0.
struct constrained_span {
  std::uint64_t first;
  std::uint64_t length;
  std::uint16_t constraint;
  double violation =
      0;  ///< What a letter that breaks the constraint weighs. Not the tape's concern.
};

/// The number of a step's matrix: the blank, a word of plain letters, or one symbol.
using token = std::uint32_t;

/// Numbers the tokens: the blank, the words from longest to shortest, then the other symbols. A
/// word is a constraint and the bits of its context and letters, as they lie in `packed_bases`.
class vocabulary {
 public:
  /// Stands for no letter. It pads a short block that runs beside longer ones.
  static constexpr token blank = 0;

  explicit vocabulary(const chain_plan& plan);

  token word(std::size_t letters, std::size_t constraint, std::uint64_t bits) const {
    return first_[letters] + (constraint << width(letters)) + (bits & mask(letters));
  }
  /// The tokens of the words of this length are first(letters) … first(letters - 1) - 1.
  token first(std::size_t letters) const { return first_[letters]; }
  std::uint64_t mask(std::size_t letters) const { return (1U << width(letters)) - 1; }

  /// The `count` letters from `offset` on, out of a token of `letters`.
  token part(token whole, std::size_t letters, std::size_t offset, std::size_t count) const {
    if (count == letters) return whole;
    const token index = whole - first_[letters];
    return word(count, index >> width(letters), (index & mask(letters)) >> (2 * offset));
  }
  std::size_t symbol_of(token letter) const { return letter - first_[1]; }

 private:
  std::size_t width(std::size_t letters) const { return 2 * (context_ + letters); }

  std::size_t context_;
  std::array<token, 9> first_{};
};

/// Consecutive steps of equal length.
struct piece {
  std::uint64_t first;  ///< Index of its first letter in `genome::bases`.
  token base;           ///< Plain steps add their bits to this; any other step is this token.
  std::uint16_t steps;
  std::uint8_t letters;
  bool plain;

  std::uint64_t end() const { return first + std::uint64_t{steps} * letters; }
};

/// The steps between two checkpoints. No block holds letters of two chains.
struct block {
  std::size_t first_piece;
  std::uint32_t chain;
  std::uint32_t steps;
};

/// Contigs cut into steps and blocks. It refers to the genome, and serves any weights.
class tape {
 public:
  /// `chains` are contigs of `source` or parts of them, in order; `constraints` are sorted and do
  /// not overlap. Last letters have symbols of their own only if `mark_last`.
  tape(const genome& source, std::span<const contig> chains, const chain_plan& plan,
       std::span<const constrained_span> constraints, bool mark_last);

  const chain_plan& plan() const { return plan_; }
  const vocabulary& words() const { return words_; }
  const std::vector<symbol>& symbols() const { return symbols_; }
  std::size_t token_count() const { return words_.first(1) + symbols_.size(); }
  const packed_bases& bases() const { return source_->bases; }
  std::span<const contig> chains() const { return chains_; }

  std::size_t block_count() const { return blocks_.size() - 1; }
  std::vector<std::size_t> all_blocks() const;
  const block& operator[](std::size_t index) const { return blocks_[index]; }
  /// The blocks of a chain are first_block(chain) … first_block(chain + 1) - 1.
  std::size_t first_block(std::size_t chain) const { return first_blocks_[chain]; }
  bool starts_chain(std::size_t index) const { return first_block(blocks_[index].chain) == index; }
  bool ends_chain(std::size_t index) const {
    return first_block(blocks_[index].chain + 1) == index + 1;
  }

  std::span<const piece> pieces(std::size_t index) const {
    return {pieces_.data() + blocks_[index].first_piece,
            pieces_.data() + blocks_[index + 1].first_piece};
  }
  std::uint64_t first_letter(std::size_t index) const { return pieces(index).front().first; }
  std::uint64_t letter_count(std::size_t index) const {
    return pieces(index).back().end() - first_letter(index);
  }

  /// Writes a block's tokens, and up to `slack` more entries after them.
  void read(std::size_t index, token* tokens) const;
  static constexpr std::size_t slack = 16;
  /// Starts to bring a block's letters into the cache, if there is such a block and it is full.
  void prefetch(std::size_t index) const;

 private:
  class builder;

  const genome* source_;
  std::span<const contig> chains_;
  chain_plan plan_;
  vocabulary words_;
  std::vector<symbol> symbols_;
  std::vector<piece> pieces_;
  std::vector<block> blocks_;  ///< With one more, to end the last.
  std::vector<std::size_t> first_blocks_;
};

}  // namespace dnadice
