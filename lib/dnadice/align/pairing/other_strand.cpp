#include "dnadice/align/pairing/other_strand.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <vector>

#include "dnadice/align/aligner.hpp"

namespace dnadice::align {
namespace {

double cells_of(letter_pair pair) {
  return static_cast<double>(pair.query.size()) * static_cast<double>(pair.target.size());
}

/// Whether aligning every pair so far once more would take only a moment.
bool is_early(const sequence_pair& pair) {
  constexpr double first_cells = 3e7;
  constexpr double least_cells = 1e5;  // A smaller pair costs about as much.
  return static_cast<double>(pair.number - 1) * std::max(cells_of(pair.letters()), least_cells) <
         first_cells;
}

/// The words of one length in a sequence, by their hashes. Of two that collide, one is lost.
class word_table {
 public:
  static constexpr std::size_t shortest = sizeof(std::uint64_t);
  static constexpr std::size_t longest = 2 * shortest;

  word_table(std::string_view letters, std::size_t length)
      : length_(length), slots_(std::bit_ceil(4 * letters.size())) {
    for (std::size_t k = 0; k + length <= letters.size(); ++k) {
      const std::uint32_t hash = hash_of(letters.data() + k);
      slots_[slot_of(hash)] = hash;
    }
  }

  std::size_t length() const { return length_; }

  /// How many it holds, of every fourth word of `letters`.
  std::size_t shared_with(std::string_view letters) const {
    std::size_t count = 0;
    for (std::size_t k = 0; k + length_ <= letters.size(); k += 4) {
      const std::uint32_t hash = hash_of(letters.data() + k);
      count += slots_[slot_of(hash)] == hash ? 1 : 0;
    }
    return count;
  }

 private:
  std::uint32_t hash_of(const char* word) const {
    constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;
    std::uint64_t head = 0;
    std::uint64_t tail = 0;
    std::memcpy(&head, word, shortest);
    std::memcpy(&tail, word + length_ - shortest, shortest);
    return static_cast<std::uint32_t>((std::rotl(head * golden, 32) ^ tail) * golden >> 32);
  }
  std::size_t slot_of(std::uint32_t hash) const {
    return std::uint64_t{hash} * slots_.size() >> 32;
  }

  std::size_t length_;
  std::vector<std::uint32_t> slots_;
};

/// Picks, in time linear in their lengths, the pairs that are worth aligning in reverse.
class word_screen {
 public:
  bool favours_reverse(letter_pair pair) {
    // About one unrelated pair in a hundred shares a word of this length.
    const std::size_t bits = std::bit_width(32 * pair.query.size() * pair.target.size());
    const std::size_t length =
        std::clamp((bits + 1) / 2, word_table::shortest, word_table::longest);
    if (pair.query.size() > 4 * pair.target.size()) std::swap(pair.query, pair.target);
    if (pair.query.size() < length) return false;
    if (!reversed_ || reversed_->length() != length || query_ != pair.query)
      reversed_.emplace(reverse_complement(query_ = pair.query), length);
    const std::size_t shared = reversed_->shared_with(pair.target);
    return shared > 0 && shared > word_table(pair.query, length).shared_with(pair.target);
  }

 private:
  std::string_view query_;
  std::optional<word_table> reversed_;  ///< Of the reverse complement of `query_`.
};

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
  word_screen words;
  for (std::size_t k = 0; k < pairs.size(); ++k) {
    const letter_pair pair = pairs[k].letters();
    const std::int64_t forward = results[k].path.score;
    const std::int64_t shorter = std::min(std::ssize(pair.query), std::ssize(pair.target));
    const bool nearly_perfect = forward / match >= shorter - std::max(shorter / 3, margin);
    if (nearly_perfect || !(is_early(pairs[k]) || words.favours_reverse(pair)) ||
        !is_alike_in_reverse(pair, pairs[k].number))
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
