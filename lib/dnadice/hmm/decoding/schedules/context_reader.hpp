#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "dnadice/hmm/decoding/fitting_emissions.hpp"
#include "dnadice/hmm/decoding/schedules/layout.hpp"

namespace dnadice::hmm {

/// Numbers each letter of a genome together with its context, for the tables of one order and
/// direction. Plain letters come first, and then the kinds of letter that are ambiguous or missing,
/// or whose context is.
class context_reader {
 public:
  context_reader(const layout& job, std::size_t order, bool looks_ahead);

  std::size_t symbol_count() const { return plain_count_ + odd_keys_.size(); }
  /// The letters lie in one chain.
  void read(std::uint64_t first, std::span<std::uint32_t> symbols) const;
  /// Finds the entries of a table that a symbol stands for.
  void find(std::size_t symbol, fitting_emissions& fitting) const;

 private:
  class finder;

  void read_bases(std::uint64_t first, std::span<std::uint32_t> symbols) const;
  void read_codes(std::uint64_t first, std::span<std::uint32_t> symbols) const;

  const genome* source_;
  std::size_t order_;
  bool looks_ahead_;
  bool is_dna_;
  std::size_t size_;  ///< Of the alphabet.
  /// A key has a digit for the letter, the lowest, and for each of its context: a `base_set`, or a
  /// code that is `size_` for missing data.
  std::size_t radix_;
  std::size_t plain_count_ = 1;
  std::vector<std::uint64_t> odd_keys_;
  std::vector<std::uint64_t> odd_letters_;
  std::vector<std::uint32_t> odd_symbols_;
};

}  // namespace dnadice::hmm
