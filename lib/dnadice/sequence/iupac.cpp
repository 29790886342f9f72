#include <seqan3/alphabet/nucleotide/dna16sam.hpp>

#include "dnadice/sequence/alphabet.hpp"

namespace dnadice {

// The rank of a letter in SAM's alphabet is its set of bases, with '=' for the empty set.

constinit const std::array<base_set, 256> bases_of_character = [] {
  std::array<base_set, 256> sets{};
  for (char letter = 'A'; letter <= 'z'; ++letter) {
    if (seqan3::dna16sam::char_is_valid(letter)) {
      sets[static_cast<unsigned char>(letter)] = seqan3::dna16sam{}.assign_char(letter).to_rank();
    }
  }
  return sets;
}();

constinit const std::array<char, 16> letter_of_bases = [] {
  std::array<char, 16> letters{};
  for (base_set bases = 0; bases <= any_base; ++bases) {
    letters[bases] = seqan3::dna16sam{}.assign_rank(bases).to_char();
  }
  return letters;
}();

}  // namespace dnadice
