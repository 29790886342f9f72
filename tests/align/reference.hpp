// Plain ways to the answers, which share nothing with the grid kernel.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "dnadice/align/alignment.hpp"

namespace dnadice::testing {

inline constexpr std::array all_modes{align::mode::global, align::mode::semiglobal,
                                      align::mode::local, align::mode::overlap};

struct random_pair {
  std::string query;
  std::string target;

  /// A query of `length` letters, and a copy with one change in about `spacing` letters.
  random_pair(std::mt19937& random, std::size_t length, unsigned spacing,
              std::string_view letters = "ACGT") {
    const auto letter = [&] { return letters[random() % letters.size()]; };
    while (query.size() < length) query += letter();
    for (std::size_t k = 0; k <= length; ++k) {
      const unsigned change = random() % (3 * spacing);
      for (unsigned extra = change == 0 ? 1 + random() % (1 + spacing / 2) : 0; extra > 0; --extra)
        target += letter();
      if (k < length && change != 1) target += change == 2 ? letter() : query[k];
      if (change == 1) k += random() % (1 + spacing / 2);
    }
  }

  operator align::letter_pair() const { return {query, target}; }
};

/// Every alignment of `n` letters with `m`.
inline std::vector<align::alignment> all_alignments(std::size_t n, std::size_t m) {
  if (n + m == 0) return {{}};
  std::vector<align::alignment> all;
  for (const grid::state kind : grid::all_states) {
    const std::size_t down = kind != grid::deletion ? 1 : 0;
    const std::size_t across = kind != grid::insertion ? 1 : 0;
    if (n < down || m < across) continue;
    for (align::alignment& path : all_alignments(n - down, m - across)) {
      path.append(kind, 1);
      all.push_back(std::move(path));
    }
  }
  return all;
}

/// The textbook's three tables, a row at a time.
inline std::int64_t textbook_score(align::letter_pair pair, const align::scores& weights,
                                   align::mode ends) {
  constexpr std::int64_t never = INT64_MIN / 2;
  const std::int64_t open = weights.gap + weights.space;
  const std::size_t m = pair.target.size();
  std::vector<std::array<std::int64_t, 3>> above(m + 1, {never, never, never});
  auto row = above;
  std::int64_t best = ends == align::mode::local ? 0 : never;
  for (std::size_t i = 0; i <= pair.query.size(); ++i, row.swap(above)) {
    for (std::size_t j = 0; j <= m; ++j) {
      auto& [paired, inserted, deleted] = row[j] = {never, never, never};
      if (i > 0 && j > 0)
        paired = std::ranges::max(above[j - 1]) + weights(pair.query[i - 1], pair.target[j - 1]);
      if (i > 0)
        inserted = std::max(std::max(above[j][0], above[j][2]) - open, above[j][1] - weights.space);
      if (j > 0)
        deleted =
            std::max(std::max(row[j - 1][0], row[j - 1][1]) - open, row[j - 1][2] - weights.space);
      const bool local = ends == align::mode::local;
      const bool overlap = ends == align::mode::overlap;
      const bool free = ends == align::mode::semiglobal || overlap;
      if (local || (i == 0 && (free || j == 0)) || (overlap && j == 0))
        paired = std::max<std::int64_t>(paired, 0);
      if (local || (i == pair.query.size() && (free || j == m)) || (overlap && j == m))
        best = std::max(best, std::ranges::max(row[j]));
    }
  }
  return best;
}

}  // namespace dnadice::testing
