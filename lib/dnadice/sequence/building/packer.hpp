#pragma once

// The two vector loops that turn lines of text into packed bases.

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace dnadice {

/// Letters that differ in their low four bits, so that one table look-up recognises them.
struct letter_class {
  constexpr letter_class(std::string_view members, bool either_case)
      : case_bit(either_case ? 0x20 : 0) {
    for (std::uint8_t low = 0; low < 16; ++low) by_low_bits[low] = low ^ 1U;  // Matches nothing.
    for (const char letter : members) by_low_bits[letter & 15] = letter | case_bit;
  }
  constexpr bool contains(char letter) const {
    return by_low_bits[letter & 15] == (static_cast<std::uint8_t>(letter) | case_bit);
  }

  std::array<std::uint8_t, 16> by_low_bits{};
  std::uint8_t case_bit;
};

struct scanned_run {
  std::size_t characters = 0;  ///< Taken from the text.
  std::size_t letters = 0;
  std::size_t lines = 0;  ///< Line ends among the characters.
};

/// The vector loops may write this far past the end of their result.
inline constexpr std::size_t packer_slack = 64;

/// Takes the members of `wanted` from the front of `text`, across LF and CRLF line ends, and
/// writes for each its base, 0 to 3, to `codes`.
scanned_run scan_run(std::string_view text, const letter_class& wanted, std::uint8_t* codes);

/// Packs `count` codes, a multiple of 64, four to a byte.
void pack_codes(const std::uint8_t* codes, std::size_t count, std::uint8_t* packed);

}  // namespace dnadice
