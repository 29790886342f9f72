#include "dnadice/sequence/cpg.hpp"

#include <algorithm>
#include <bit>

namespace dnadice {
namespace {

/// Calls `visit(offset, c, g, cpg)` for each 28 letters, with an even bit for each that is such.
void for_windows(const genome& source, const contig& letters, const auto& visit) {
  constexpr std::uint64_t window = 28;
  constexpr std::uint64_t even_bits = 0x5555555555555555U;
  const auto first_letters = [](std::uint64_t count) { return even_bits >> (64 - 2 * count); };
  std::span<const ambiguous_letter> ambiguous = ambiguous_in(source, letters.first, letters.length);
  for (std::uint64_t offset = 0; offset < letters.length; offset += window) {
    const std::uint64_t first = letters.first + offset;
    std::uint64_t known = first_letters(std::min(window + 1, letters.length - offset));
    while (!ambiguous.empty() && ambiguous.front().index < first) ambiguous = ambiguous.subspan(1);
    for (auto letter = ambiguous.begin();
         letter != ambiguous.end() && letter->index <= first + window; ++letter) {
      known &= ~(std::uint64_t{1} << (2 * (letter->index - first)));
    }
    const std::uint64_t bits = source.bases.window(first);
    const std::uint64_t c = bits & ~(bits >> 1) & known & first_letters(window);
    const std::uint64_t g = ~bits & bits >> 1 & known;
    visit(offset, c, g & first_letters(window), c & g >> 2);
  }
}

}  // namespace

cpg_counts& cpg_counts::operator+=(const cpg_counts& more) {
  return *this = {length + more.length, c + more.c, g + more.g, cpg + more.cpg};
}

cpg_counts count_cpg(const genome& source, const contig& letters) {
  cpg_counts counts{letters.length};
  for_windows(source, letters,
              [&](std::uint64_t, std::uint64_t c, std::uint64_t g, std::uint64_t cpg) {
                counts.c += std::popcount(c);
                counts.g += std::popcount(g);
                counts.cpg += std::popcount(cpg);
              });
  return counts;
}

cpg_counts count_cpg(const genome& source, std::size_t record, std::uint64_t start,
                     std::uint64_t end) {
  cpg_counts counts;
  for (const contig& chain : contigs_of(source, record, start, end))
    counts += count_cpg(source, chain.within(start, end));
  counts.length = end - start;
  return counts;
}

std::vector<std::uint64_t> cpg_positions(const genome& source, std::size_t record) {
  std::vector<std::uint64_t> positions;
  for (const contig& chain : contigs_of(source, record)) {
    for_windows(source, chain,
                [&](std::uint64_t offset, std::uint64_t, std::uint64_t, std::uint64_t cpg) {
                  for (; cpg != 0; cpg &= cpg - 1)
                    positions.push_back(chain.start + offset + std::countr_zero(cpg) / 2);
                });
  }
  return positions;
}

}  // namespace dnadice
