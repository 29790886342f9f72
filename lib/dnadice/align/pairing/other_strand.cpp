#include "dnadice/align/pairing/other_strand.hpp"

#include <algorithm>
#include <cmath>

#include "dnadice/align/aligner.hpp"

namespace dnadice::align {
namespace {

double cells_of(letter_pair pair) {
  return static_cast<double>(pair.query.size()) * static_cast<double>(pair.target.size());
}

bool is_sampled(const sequence_pair& pair) {
  constexpr double first_cells = 3e7;
  constexpr double least_cells = 1e5;  // A smaller pair costs about as much.
  constexpr std::size_t interval = 127;
  const std::size_t before = pair.number - 1;
  return before % interval == 0 ||
         static_cast<double>(before) * std::max(cells_of(pair.letters()), least_cells) <
             first_cells;
}

/// A small pair's shorter sequence, or evenly spaced pieces of a large one's.
std::string probe_of(std::string_view shorter, double cells) {
  constexpr double most_cells = 1e8;
  constexpr std::size_t piece = 128;
  const std::size_t pieces = std::max<std::size_t>(4, shorter.size() / (64 * piece));
  if (cells <= most_cells || shorter.size() <= pieces * piece) return std::string(shorter);
  std::string probe;
  for (std::size_t k = 0; k < pieces; ++k)
    probe += shorter.substr((shorter.size() - piece) * (2 * k + 1) / (2 * pieces), piece);
  return probe;
}

/// Whether the reverse strand has a local alignment that is no chance, and is well above the
/// forward one's. Its scores are blastn's, for which chance is known (Karlin and Altschul 1990).
bool is_alike_in_reverse(letter_pair pair, std::size_t pairs_so_far) {
  constexpr double lambda = 0.625;
  constexpr double k = 0.41;
  const double chance_alignments = 1e-3 / static_cast<double>(pairs_so_far);
  static const scoring local{scores::of(2, 3, 3, 2, 5), mode::local};
  if (pair.query.size() > pair.target.size()) std::swap(pair.query, pair.target);
  const std::string probe = probe_of(pair.query, cells_of(pair));
  const auto score = [&](std::string_view query) {
    const letter_pair probed{query, pair.target};
    return static_cast<double>(best_scores({&probed, 1}, local)[0]);
  };
  const double reverse = score(reverse_complement(probe));
  return k * cells_of({probe, pair.target}) * std::exp(-lambda * reverse) < chance_alignments &&
         reverse > 1.2 * score(probe);
}

}  // namespace

std::optional<overlooked_strand> find_overlooked_strand(std::span<const sequence_pair> pairs,
                                                        std::span<const aligned_pair> results,
                                                        const scoring& rules) {
  constexpr std::int64_t margin = 4;  // In matches.
  const std::int64_t match = std::max<std::int64_t>(rules.weights.best_pair(), 1);
  for (std::size_t k = 0; k < pairs.size(); ++k) {
    const letter_pair pair = pairs[k].letters();
    const std::int64_t forward = results[k].path.score;
    const std::int64_t shorter = std::min(std::ssize(pair.query), std::ssize(pair.target));
    const bool nearly_perfect = forward / match >= shorter - std::max(shorter / 3, margin);
    if (!is_sampled(pairs[k]) || nearly_perfect || !is_alike_in_reverse(pair, pairs[k].number))
      continue;
    const std::string turned = reverse_complement(pair.query);
    const letter_pair other{turned, pair.target};
    const std::int64_t reverse = best_scores({&other, 1}, rules)[0];
    if (reverse - forward >= margin * match)
      return overlooked_strand{pairs[k].query.name, pairs[k].target.name, forward, reverse};
  }
  return std::nullopt;
}

}  // namespace dnadice::align
