#include "dnadice/sequence/genome.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <new>

#include "dnadice/sequence/building/genome_builder.hpp"
#include "dnadice/sequence/building/symbol_table.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice {
namespace {

void spell_bases(const packed_bases& bases, const contig& part, char* to) {
  static constexpr std::array<std::array<char, 4>, 256> words = [] {
    std::array<std::array<char, 4>, 256> all{};
    for (std::size_t k = 0; k < 4 * all.size(); ++k)
      all[k / 4][k % 4] = "ACGT"[k / 4 >> 2 * (k % 4) & 3];
    return all;
  }();
  constexpr std::uint64_t stride = 28;
  std::uint64_t done = 0;
  for (; done + stride <= part.length; done += stride) {
    std::uint64_t window = bases.window(part.first + done);
    for (std::uint64_t k = 0; k < stride; k += 4, window >>= 8)
      std::memcpy(to + done + k, words[window & 255].data(), 4);
  }
  for (; done < part.length; ++done) to[done] = "ACGT"[bases[part.first + done]];
}

}  // namespace

packed_bases::packed_bases(const packed_bases& other) {
  std::memcpy(extend(other.size_), other.data(), (other.size_ + 3) / 4);
}

packed_bases::~packed_bases() { std::free(bytes_); }

void packed_bases::swap(packed_bases& other) noexcept {
  std::swap(bytes_, other.bytes_);
  std::swap(size_, other.size_);
  std::swap(capacity_, other.capacity_);
}

void packed_bases::grow(std::size_t needed) {
  // With malloc's own header, a large block is a whole number of huge pages, and so aligned to
  // them.
  constexpr std::size_t header = 32;
  std::size_t block = 256;
  while (block - header < needed) block *= 2;
  // realloc moves a large block by remapping its pages, where a vector would hold two copies.
  void* const grown = std::realloc(bytes_, block - header);
  if (grown == nullptr) throw std::bad_alloc();
  bytes_ = static_cast<std::uint8_t*>(grown);
  capacity_ = block - header;
#ifdef MADV_HUGEPAGE
  // Faults of small pages would cost more than parsing and packing together.
  const std::size_t into_page = reinterpret_cast<std::uintptr_t>(grown) % getpagesize();
  if (block >= 2 << 20) madvise(bytes_ - into_page, capacity_ + into_page, MADV_HUGEPAGE);
#endif
}

std::uint8_t* packed_bases::extend(std::uint64_t count) {
  const std::size_t used = (size_ + count + 3) / 4;
  if (used + padding > capacity_) grow(used + padding);
  std::memset(bytes_ + used, 0, padding);
  return bytes_ + std::exchange(size_, size_ + count) / 4;
}

genome make_genome(const std::vector<std::pair<std::string, std::string>>& sequences,
                   bool skip_masked) {
  genome_builder builder(skip_masked, /*keep_dashes=*/true);
  for (const auto& [name, text] : sequences) {
    builder.begin_record(name);
    const std::size_t taken = builder.add_text(text).characters;
    if (taken < text.size()) throw error("{}", not_a_nucleotide(text[taken], name));
    builder.end_record();
  }
  return builder.take();
}

genome make_genome(const std::vector<std::pair<std::string, std::string>>& sequences,
                   const alphabet& symbols) {
  if (symbols.is_dna()) return make_genome(sequences);
  const symbol_table table(symbols);
  genome_builder builder;
  for (const auto& [name, text] : sequences) {
    builder.begin_record(name);
    if (const auto foreign = table.add_text(text, builder))
      throw error("{}", table.not_a_symbol(*foreign, name));
    builder.end_record();
  }
  genome made = builder.take();
  made.alphabet = symbols;
  return made;
}

std::span<const contig> contigs_of(const genome& sequences, std::size_t record, std::uint64_t start,
                                   std::uint64_t end) {
  const auto first = std::ranges::partition_point(sequences.contigs, [&](const contig& each) {
    return each.record < record || (each.record == record && each.start + each.length <= start);
  });
  const auto last = std::partition_point(first, sequences.contigs.end(), [&](const contig& each) {
    return each.record == record && each.start < end;
  });
  return {first, last};
}

std::span<const ambiguous_letter> ambiguous_in(const genome& sequences, std::uint64_t first,
                                               std::uint64_t length) {
  const auto from = [&](std::uint64_t index) {
    return std::ranges::partition_point(
        sequences.ambiguous, [&](const ambiguous_letter& each) { return each.index < index; });
  };
  return {from(first), from(first + length)};
}

std::span<const dash_run> dashes_of(const genome& sequences, std::size_t record) {
  return std::ranges::equal_range(sequences.dashes, record, {}, &dash_run::record);
}

std::string letters(const genome& sequences, std::size_t record, std::uint64_t start,
                    std::uint64_t end) {
  const auto& whole = sequences.records.at(record);
  start = std::max(start, whole.start);
  end = std::min(end, whole.start + whole.length);
  if (start >= end) return {};
  if (!sequences.symbols.empty()) {
    // Only DNA has gaps, so the record is one contig.
    const contig part = contigs_of(sequences, record).front().within(start, end);
    return spell(sequences.alphabet, std::span(sequences.symbols).subspan(part.first, part.length));
  }
  std::string text(end - start, 'N');
  for (const contig& each : contigs_of(sequences, record, start, end)) {
    const contig part = each.within(start, end);
    char* const to = text.data() + (part.start - start);
    spell_bases(sequences.bases, part, to);
    for (const ambiguous_letter& letter : ambiguous_in(sequences, part.first, part.length)) {
      to[letter.index - part.first] = letter_of(letter.bases);
    }
  }
  return text;
}

std::string aligned_letters(const genome& sequences, std::size_t record) {
  const std::string plain = letters(sequences, record);
  std::string row;
  std::size_t copied = 0;
  for (const dash_run& run : dashes_of(sequences, record)) {
    const std::size_t before = run.before - sequences.records[record].start;
    row.append(plain, copied, before - copied).append(run.length, '-');
    copied = before;
  }
  return row.append(plain, copied);
}

}  // namespace dnadice
