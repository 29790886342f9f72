#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "dnadice/kernel/blocks/block_list.hpp"
#include "dnadice/kernel/words/word_plan.hpp"

namespace dnadice {

/// The number of a step's matrix: the blank, a word of plain letters, or one symbol.
using token = std::uint32_t;

/// Numbers the tokens: the blank, the words from longest to shortest, then the other symbols. A
/// word is a kind and the bits of its context and letters, as they lie in the source.
class vocabulary {
 public:
  /// Stands for no letter. It pads a short block that runs beside longer ones.
  static constexpr token blank = 0;

  explicit vocabulary(const word_plan& plan);

  token word(std::size_t letters, std::size_t kind, std::uint64_t bits) const {
    return first_[letters] + (kind << width(letters)) + (bits & mask(letters));
  }
  /// The tokens of the words of this length are first(letters) … first(letters - 1) - 1.
  token first(std::size_t letters) const { return first_[letters]; }
  std::uint64_t mask(std::size_t letters) const { return (1U << width(letters)) - 1; }

  /// The `count` letters from `offset` on, out of a token of `letters`.
  token part(token whole, std::size_t letters, std::size_t offset, std::size_t count) const {
    if (count == letters) return whole;
    const token index = whole - first_[letters];
    return word(count, index >> width(letters), (index & mask(letters)) >> (bits_ * offset));
  }
  std::size_t symbol_of(token letter) const { return letter - first_[1]; }

 private:
  std::size_t width(std::size_t letters) const { return bits_ * (context_ + letters); }

  std::size_t context_;
  std::size_t bits_;
  std::array<token, 9> first_{};
};

/// Consecutive steps of equal length.
struct step_run {
  /// Plain steps add their bits to `base`. A lone step is that token. Listed steps have their
  /// tokens in a list, from that place on.
  enum kind : std::uint8_t { plain, lone, listed };

  std::uint64_t first;  ///< Index of its first letter in the source.
  token base;
  std::uint16_t steps;
  std::uint8_t letters;
  kind tokens;

  std::uint64_t end() const { return first + std::uint64_t{steps} * letters; }
};

/// Chains of packed letters, cut into steps and blocks. It serves any weights.
class step_list : public block_list {
 public:
  /// `letters` has the plan's bits for each, the first in the lowest, and 16 more readable bytes.
  /// It begins with the letter of index `origin`.
  step_list(const std::uint8_t* letters, const word_plan& plan, std::size_t expected_runs = 0,
            std::uint64_t origin = 0);

  /// Appends *plain* letters to the last chain: those whose kind, bits and context are their
  /// symbol.
  void add_words(std::uint64_t first, std::uint64_t length, std::size_t kind);
  /// Appends any other letter. Such symbols are numbered after the plain ones.
  void add_symbol(std::uint64_t index, std::size_t symbol);
  /// The same for consecutive letters, which then take less room and time.
  void add_symbols(std::uint64_t first, std::span<const std::uint32_t> symbols);

  const word_plan& plan() const { return plan_; }
  const vocabulary& words() const { return words_; }
  std::size_t token_count() const { return token_count_; }
  std::size_t symbol_count() const { return words_.symbol_of(token_count_); }

  std::span<const step_run> runs(std::size_t index) const {
    return {runs_.data() + first_runs_[index], runs_.data() + first_runs_[index + 1]};
  }

  /// Writes a block's tokens, and up to `slack` more entries after them.
  void read(std::size_t index, token* tokens) const;
  static constexpr std::size_t slack = 16;
  /// Starts to bring a block's letters into the cache, if there is such a block and it is full.
  void prefetch(std::size_t index) const;

 private:
  void add_steps(std::uint64_t first, std::uint64_t steps, std::uint8_t letters, token base,
                 step_run::kind tokens);

  const std::uint8_t* letters_;
  std::uint64_t origin_;
  word_plan plan_;
  vocabulary words_;
  std::size_t token_count_;
  std::vector<step_run> runs_;
  std::vector<token> listed_;
  std::vector<std::size_t> first_runs_ = {0};  ///< Of each block, and one more to end the last.
};

}  // namespace dnadice
