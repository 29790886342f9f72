#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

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

inline constexpr std::size_t most_symbols = 65'536;
/// The code of missing data, which may be any symbol.
inline constexpr std::uint32_t missing_symbol = UINT32_MAX;

/// The symbols of a sequence. A symbol's code is its index.
struct alphabet {
  std::vector<std::string> symbols = {"A", "C", "G", "T"};
  /// What input writes for missing data. DNA has its IUPAC letters instead.
  std::vector<std::string> missing = {};

  std::size_t size() const { return symbols.size(); }
  bool is_dna() const { return *this == alphabet{}; }
  /// Whether white space parts its symbols, since some have more than one character.
  bool has_words() const;
  bool operator==(const alphabet&) const = default;
};

/// The characters of UTF-8 text, each as a string: the symbols of `alphabet = "123456"`.
std::vector<std::string> characters_of(std::string_view text);

/// Throws unless there are 1 to `most_symbols` symbols, and all can be told apart in a FASTA file.
void check_alphabet(const alphabet& letters);

/// Codes as text: end to end, or with a space between words.
std::string spell(const alphabet& letters, std::span<const std::uint32_t> codes);

}  // namespace dnadice
