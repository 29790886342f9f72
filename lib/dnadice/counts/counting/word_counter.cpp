#include "dnadice/counts/counting/word_counter.hpp"

#include <algorithm>
#include <utility>

#include "dnadice/support/error.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::counts {
namespace {

constexpr std::uint64_t words_with(std::size_t letters) {
  return std::uint64_t{1} << (2 * letters);
}

std::uint32_t reversed_word(std::uint32_t word, std::size_t letters) {
  word = (word & 0x33333333) << 2 | (word >> 2 & 0x33333333);
  word = (word & 0x0f0f0f0f) << 4 | (word >> 4 & 0x0f0f0f0f);
  return __builtin_bswap32(word) >> (32 - 2 * letters);
}

}  // namespace

word_counter::word_counter(const tally& what) : what_(what) {
  if (letters() > most_letters) throw usage_error("words have at most {} letters", most_letters);
  counts_.resize(words_with(letters()));
}

void word_counter::add(const genome& sequences, std::size_t record, std::uint64_t start,
                       std::uint64_t end) {
  const std::uint64_t step = what_.step;
  const std::uint64_t to_next_letter = what_.of == tally::unit::pairs ? what_.length : 1;
  for (const contig& whole : contigs_of(sequences, record, start, end)) {
    const contig piece = whole.within(start, end);
    if (piece.length < span()) continue;
    // Words start every `step` bases from the start of the record.
    std::uint64_t next =
        piece.first + (step - (piece.start - sequences.records[record].start) % step) % step;
    const std::uint64_t last = piece.first + piece.length - span();
    std::vector<std::uint64_t> spoiled;
    for (const ambiguous_letter& letter : ambiguous_in(sequences, piece.first, piece.length)) {
      for (std::uint64_t back = 0; back < span() && back <= letter.index; back += to_next_letter)
        spoiled.push_back(letter.index - back);
    }
    std::ranges::sort(spoiled);
    for (const std::uint64_t word : spoiled) {
      if (word < next || word > last) continue;
      add_run(sequences.bases, next, word);
      next += ((word - next) / step + 1) * step;
    }
    if (next <= last) add_run(sequences.bases, next, last + 1);
  }
}

void word_counter::add(const genome& sequences) {
  // Each thread takes an equal share of the starts, and counts in a table of its own.
  const std::uint64_t size = sequences.bases.size();
  const std::uint64_t worth_a_thread = std::max<std::uint64_t>(64 * counts_.size(), 1 << 20);
  const std::size_t shares =
      std::clamp<std::uint64_t>(span() > 1 ? size / worth_a_thread : 1, 1, thread_count());
  std::vector<word_counter> others;
  while (others.size() + 1 < shares) others.emplace_back(what_);
  parallel_for(shares, [&](std::size_t share) {
    const std::uint64_t first = size * share / shares;
    const std::uint64_t end = size * (share + 1) / shares;
    for (const contig& each : sequences.contigs) {
      if (each.first >= end || each.first + each.length <= first) continue;
      const std::uint64_t from = std::max(first, each.first) - each.first;
      const std::uint64_t to = std::min(end + span() - 1 - each.first, each.length);
      (share == 0 ? *this : others[share - 1])
          .add(sequences, each.record, each.start + from, each.start + to);
    }
  });
  for (const word_counter& other : others)
    std::ranges::transform(counts_, other.counts_, counts_.begin(), std::plus());
}

void word_counter::take(std::span<std::uint64_t> counts) {
  for (std::uint32_t word = 0; word < counts_.size(); ++word)
    counts[reversed_word(word, letters())] = std::exchange(counts_[word], 0);
}

void word_counter::add_run(const packed_bases& bases, std::uint64_t first, std::uint64_t end) {
  const std::uint64_t step = what_.step;
  const std::uint64_t distance = what_.length;
  const std::uint64_t mask = counts_.size() - 1;
  std::uint64_t* const counts = counts_.data();
  if (step == 1 && span() == 1) return count_letters(bases, first, end, counts_);
  if (step == 1) first = add_by_fours(bases, first, end);
  if (what_.of == tally::unit::pairs) {
    for (; first < end; first += step) ++counts[bases[first] | bases[first + distance] << 2];
    return;
  }
  constexpr std::uint64_t per_window = 29 - most_letters;
  for (; step == 1 && first + per_window <= end; first += per_window) {
    std::uint64_t window = bases.window(first);
    for (std::uint64_t k = 0; k < per_window; ++k, window >>= 2) ++counts[window & mask];
  }
  for (; first < end; first += step) ++counts[bases.window(first) & mask];
}

// Four words in a row lie in a word of three more letters, and four pairs in two words of four. So
// count those at every fourth base, and share their counts out afterwards.
std::uint64_t word_counter::add_by_fours(const packed_bases& bases, std::uint64_t first,
                                         std::uint64_t end) {
  const bool pairs = what_.of == tally::unit::pairs;
  const std::uint64_t size = words_with(pairs ? 8 : letters() + 3);
  if (size > words_with(9) || end - first < 16 * size) return first;
  const std::uint64_t distance = what_.length;
  const std::uint64_t rounds = std::min<std::uint64_t>((end - first) / 16, UINT32_MAX / 4);
  std::vector<std::uint32_t> wide(size);
  for (std::uint64_t round = 0; round < rounds; ++round, first += 16) {
    const std::uint64_t near = bases.window(first);
    if (pairs) {
      const std::uint64_t far = bases.window(first + distance);
      for (int shift = 0; shift < 32; shift += 8)
        ++wide[(near >> shift & 255) | (far >> shift & 255) << 8];
    } else {
      for (int shift = 0; shift < 32; shift += 8) ++wide[near >> shift & (size - 1)];
    }
  }
  for (std::uint64_t key = 0; key < size; ++key) {
    for (int shift = 0; shift < 8; shift += 2) {
      const std::uint64_t word = key >> shift;
      counts_[pairs ? (word & 3) | (word >> 6 & 12) : word & (counts_.size() - 1)] += wide[key];
    }
  }
  return first;
}

}  // namespace dnadice::counts
