#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace dnadice::align {

/// The rows and columns of a table of scores, in order.
inline constexpr std::string_view scored_letters = "ACGTNRYSWKMBDHV";

/// A, C, G and T (or U) are 0 to 3. Any other letter is `ambiguous`, and matches nothing.
inline constexpr std::uint8_t ambiguous = 4;

/// Has neither a branch nor a table, so that loops over it become SIMD code.
inline std::uint8_t code_of(char letter) {
  const std::uint8_t small = letter | 0x20;
  const auto is = [&](std::uint8_t base) { return static_cast<std::uint8_t>(-(small == base)); };
  return ambiguous ^ (is('a') & 4) ^ (is('c') & 5) ^ (is('g') & 6) ^ ((is('t') | is('u')) & 7);
}

/// A letter's place in `scored_letters`. What is no IUPAC letter is N.
inline std::uint8_t letter_index(char letter) {
  static constexpr std::array<std::uint8_t, 256> indices = [] {
    std::array<std::uint8_t, 256> all{};
    all.fill(ambiguous);
    for (std::size_t k = 0; k < scored_letters.size(); ++k)
      all[scored_letters[k]] = all[scored_letters[k] | 0x20] = static_cast<std::uint8_t>(k);
    all['U'] = all['u'] = all['T'];
    return all;
  }();
  return indices[static_cast<unsigned char>(letter)];
}

enum class substitution { match, transition, transversion };

inline substitution substitution_of(unsigned a, unsigned b) {
  if (a >= ambiguous || b >= ambiguous || (a ^ b) % 2 == 1) return substitution::transversion;
  return a == b ? substitution::match : substitution::transition;
}

/// Overlap and local alignments are empty unless something scores above 0.
enum class mode {
  global,
  semiglobal,  ///< The target's ends are free.
  local,
  overlap  ///< End gaps are free in both sequences, and are left out of the alignment.
};

template <class Score>
using letter_table = std::array<std::array<Score, scored_letters.size()>, scored_letters.size()>;

/// A pair of letters earns `pair[query][target]`; a gap of k spaces costs `gap` + k·`space`.
struct scores {
  letter_table<std::int64_t> pair{};
  std::int64_t space = 0;
  std::int64_t gap = 0;
  /// These scores, and those of alignments, are in units of 1/`denominator`, which divides 10⁹.
  std::int64_t denominator = 1;

  /// All but `match` are costs.
  static scores of(std::int64_t match, std::int64_t transition, std::int64_t transversion,
                   std::int64_t space, std::int64_t gap);

  std::int64_t operator()(char query, char target) const {
    return pair[letter_index(query)][letter_index(target)];
  }
  std::int64_t best_pair() const;
  std::int64_t worst_pair() const;
  /// With the query and the target swapped.
  scores transposed() const;
  /// Gives ambiguous letters the lowest score of any two bases.
  void complete_from_bases();
};

struct scoring {
  scores weights;
  mode ends = mode::global;
};

/// The largest magnitude of a score, in its units.
inline constexpr std::int64_t largest_score = 1'000'000'000'000'000;
inline constexpr std::int64_t finest_denominator = 1'000'000'000;

/// A score in the units of `weights`, exactly, with decimals as needed.
std::string format_score(std::int64_t score, const scores& weights);

/// The text of a matrix file that gives these scores.
std::string format_matrix(const scores& weights);

}  // namespace dnadice::align
