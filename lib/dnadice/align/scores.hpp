#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace dnadice::align {

/// A, C, G and T are 0 to 3. Any other letter is `ambiguous`, and matches nothing.
inline constexpr std::uint8_t ambiguous = 4;

inline constexpr std::array<std::uint8_t, 256> letter_codes = [] {
  std::array<std::uint8_t, 256> codes{};
  codes.fill(ambiguous);
  for (std::uint8_t base = 0; base < 4; ++base) codes["ACGT"[base]] = codes["acgt"[base]] = base;
  return codes;
}();

inline std::uint8_t code_of(char letter) {
  return letter_codes[static_cast<unsigned char>(letter)];
}

enum class substitution { match, transition, transversion };

inline substitution substitution_of(unsigned a, unsigned b) {
  if (a == ambiguous || b == ambiguous || (a ^ b) % 2 == 1) return substitution::transversion;
  return a == b ? substitution::match : substitution::transition;
}

enum class mode {
  global,
  semiglobal,  ///< The target's ends are free.
  local
};

/// A pair of letters earns `pair[query][target]`; a gap of k spaces costs `gap` + k·`space`.
struct scores {
  std::array<std::array<std::int64_t, 5>, 5> pair{};
  std::int64_t space = 0;
  std::int64_t gap = 0;

  /// All but `match` are costs.
  static scores of(std::int64_t match, std::int64_t transition, std::int64_t transversion,
                   std::int64_t space, std::int64_t gap);

  std::int64_t operator()(char query, char target) const {
    return pair[code_of(query)][code_of(target)];
  }
  std::int64_t best_pair() const;
  std::int64_t worst_pair() const;
  /// Gives ambiguous letters the lowest score of any two bases.
  void complete_from_bases();
};

/// The largest magnitude of a score.
inline constexpr std::int64_t largest_score = 1'000'000'000'000'000;

/// Reads a substitution matrix in NCBI's or LASTZ's layout: a line of letters, then a row of whole
/// numbers for each, with or without its letter. Rows are the query's. The file may also set
/// `gap_open_penalty` and `gap_extend_penalty`; if not, they are those of `defaults`.
scores read_matrix(const std::string& path, const scores& defaults);
std::string format_matrix(const scores& weights);

}  // namespace dnadice::align
