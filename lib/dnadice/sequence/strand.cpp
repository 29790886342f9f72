#include "dnadice/sequence/strand.hpp"

#include <algorithm>

#include "dnadice/support/error.hpp"

namespace dnadice {
namespace {

unsigned complements_of(unsigned bases) {
  return (bases & 1U) << 3 | (bases & 2U) << 1 | (bases & 4U) >> 1 | (bases & 8U) >> 3;
}

}  // namespace

std::string reverse_complement(std::string_view letters) {
  std::string result(letters.rbegin(), letters.rend());
  for (char& letter : result) letter = letter_of(complements_of(bases_of(letter)));
  return result;
}

std::vector<contig> on_reverse_strand(const genome& source, std::span<const contig> chains) {
  std::vector<contig> mirrored(chains.rbegin(), chains.rend());
  for (contig& chain : mirrored) {
    const record& own = source.records[chain.record];
    chain = {source.records.size() - 1 - chain.record,
             own.start + own.length - chain.start - chain.length,
             source.bases.size() - chain.first - chain.length, chain.length};
  }
  return mirrored;
}

genome reverse_strand(const genome& source) {
  if (!source.alphabet.is_dna()) throw usage_error("only DNA has a reverse strand");
  const std::uint64_t size = source.bases.size();
  genome result;
  result.records.assign(source.records.rbegin(), source.records.rend());
  for (record& each : result.records)
    each = {each.name + " (reverse strand)", 0, each.length, each.circular};
  result.contigs = on_reverse_strand(source, source.contigs);
  result.ambiguous.assign(source.ambiguous.rbegin(), source.ambiguous.rend());
  for (ambiguous_letter& letter : result.ambiguous)
    letter = {size - 1 - letter.index, complements_of(letter.bases)};
  std::uint8_t* bytes = result.bases.extend(size);
  for (std::uint64_t done = 0; done < size; done += 4) {
    const std::uint64_t count = std::min<std::uint64_t>(4, size - done);
    const std::uint64_t four = ~source.bases.window(size - done - count) << (2 * (4 - count));
    *bytes++ = (four >> 6 & 3) | (four >> 2 & 12) | (four << 2 & 48) | (four << 6 & 192);
  }
  return result;
}

}  // namespace dnadice
