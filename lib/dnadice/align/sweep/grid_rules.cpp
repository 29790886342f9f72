#include "dnadice/align/sweep/grid_rules.hpp"

#include <algorithm>
#include <cmath>

#include "dnadice/align/sweep/tile.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::align {
namespace {

double magnitude(std::int64_t score) { return std::abs(static_cast<double>(score)); }

/// No column changes a score by more.
double column_bound(const grid_rules& rules) {
  return magnitude(rules.best_pair) + magnitude(rules.worst_pair) + magnitude(rules.weights.space) +
         magnitude(rules.weights.gap);
}

}  // namespace

letter_set letters_in(std::string_view letters) {
  std::uint8_t codes = 0;
  for (const char letter : letters) codes |= code_of(letter);
  letter_set found = four_bases;
  if (codes < ambiguous) return found;
  for (const char letter : letters) found |= 1U << letter_index(letter);
  return found;
}

grid_rules::grid_rules(const scoring& given)
    : weights(given.weights), ends(given.ends), filling(weights.pair[ambiguous][ambiguous]) {
  const auto& pair = weights.pair;
  if (ends == mode::local) filling = std::min<std::int64_t>(filling, 0);
  std::int64_t differences = 0;
  for (std::size_t a = 0; a < pair.size(); ++a) {
    for (std::size_t b = a < ambiguous ? ambiguous : 0; b < pair.size(); ++b)
      differences |= pair[a][b] ^ filling;
  }
  ambiguous_is_filling = differences == 0;
  const std::size_t letters = ambiguous_is_filling ? ambiguous + 1 : pair.size();
  for (std::size_t a = 0; a < letters; ++a) {
    for (std::size_t b = 0; b < letters; ++b) {
      best_pair = std::max(best_pair, pair[a][b]);
      worst_pair = std::min(worst_pair, pair[a][b]);
      if (std::max(a, b) < ambiguous) plain_bases &= pair[a][b] == pair[0][a == b ? 0 : 1];
    }
  }
  if (ends != mode::global && !penalises_gaps())
    throw usage_error("only global alignments can reward spaces or gaps");
  if (ends == mode::local && plain_bases && pair[0][1] > 0)
    throw usage_error("local alignments cannot reward mismatches");
}

// One more letter changes the best score by at most a pair and a space, or by a few gaps too if
// those are rewarded. That bounds every score in the tile against the one at its corner.
std::size_t grid_rules::score_bytes(std::size_t height, std::size_t width) const {
  const auto letters = static_cast<double>(height + width + tile::row_multiple + step_columns);
  const double column = column_bound(*this);
  const double climb = magnitude(best_pair) + magnitude(weights.space);
  if (penalises_gaps() && letters * climb + 4 * column < INT16_MAX) return 2;
  return 4 * letters * column < INT32_MAX ? 4 : 8;
}

void grid_rules::check_range(letter_pair pair) const {
  const std::size_t letters = pair.query.size() + pair.target.size();
  if (column_bound(*this) * static_cast<double>(letters + 2 * tile::row_multiple) > 0x1p61)
    throw error("with these scores, a pair of {} letters could overflow 64 bits; scale them down",
                letters);
}

}  // namespace dnadice::align
