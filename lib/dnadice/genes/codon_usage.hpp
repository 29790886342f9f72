#pragma once

#include <array>
#include <vector>

#include "dnadice/genes/genetic_code.hpp"
#include "dnadice/hmm/model.hpp"
#include "dnadice/sequence/genome.hpp"

namespace dnadice::genes {

/// The probability of each codon, numbered as by `codon_of`.
using codon_usage = std::array<double, 64>;

/// That of the states `typical1` to `typical3`. Where TGA is tryptophan, it starts as common as
/// TGG.
codon_usage usage_in(const hmm::model& hmm, genetic_code code);
/// Of independent letters.
codon_usage random_usage(double gc_share);

/// Multiplies the odds of C and G until they have about this share. As in real genomes, the third
/// letter of a codon follows the most, and the second the least.
codon_usage with_gc_share(const codon_usage& usage, double gc_share);

/// For each place in a codon, the counts of the words of `hmm::highest_order + 1` letters that end
/// there, with the first letter as the highest digit.
struct word_counts {
  static constexpr std::size_t words = std::size_t{4} << 2 * hmm::highest_order;

  /// The expected counts in so many independent codons.
  word_counts(const codon_usage& usage, double codons);

  /// Adds the words that end at the indices [first, end). A codon begins at `first`.
  void add(const genome& strand, std::uint64_t first, std::uint64_t end);

  std::array<std::vector<double>, 3> ending_at;
};

}  // namespace dnadice::genes
