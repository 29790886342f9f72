#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace dnadice::genes {

/// NCBI's translation tables, by their numbers.
enum class genetic_code : std::uint8_t {
  mycoplasma = 4,  ///< TGA is tryptophan.
  bacterial = 11,  ///< Of nearly all bacteria and archaea.
};

/// Throws a `usage_error` for any other table.
genetic_code code_of_table(std::int64_t number);
inline int table_of(genetic_code code) { return static_cast<int>(code); }

/// The amino acid of three IUPAC letters: `*` for a stop, and X unless all their readings agree.
char amino_acid(std::string_view codon, genetic_code code);

/// The amino acids of the whole codons.
std::string translate(std::string_view letters, genetic_code code);

}  // namespace dnadice::genes
