#pragma once

#include <array>
#include <cstdint>

namespace dnadice {

/// A set of bases: bit 0 is A, then C, G and T. An IUPAC letter stands for one such set.
using base_set = std::uint8_t;
inline constexpr base_set any_base = 15;

extern const std::array<base_set, 256> bases_of_character;
extern const std::array<char, 16> letter_of_bases;

/// The bases that an IUPAC letter of either case stands for (U is T); none for anything else.
inline base_set bases_of(char letter) {
  return bases_of_character[static_cast<unsigned char>(letter)];
}

/// The upper-case IUPAC letter of a non-empty set.
inline char letter_of(base_set bases) { return letter_of_bases[bases]; }

}  // namespace dnadice
