#include <tuple>
#include <utility>

#include "dnadice/hmm/islands.hpp"

namespace dnadice::hmm {
namespace {

/// The last CpG of the first highest peak of the running score that starts at CpG `first`. Each
/// position scores 17 at the C of a CpG, and −1 otherwise.
std::size_t highest_peak(std::span<const std::uint64_t> cpgs, std::size_t first) {
  constexpr std::int64_t reward = 17;
  std::size_t peak = first;
  std::int64_t best = reward;
  std::int64_t score = reward;
  for (std::size_t k = first + 1; k < cpgs.size(); ++k) {
    score -= static_cast<std::int64_t>(cpgs[k] - cpgs[k - 1] - 1);
    if (score <= 0) break;
    score += reward;
    if (score > best) std::tie(best, peak) = std::pair(score, k);
  }
  return peak;
}

}  // namespace

std::vector<island> ucsc_islands(const genome& source, std::uint64_t min_length) {
  std::vector<island> islands;
  for (std::size_t record = 0; record < source.records.size(); ++record) {
    const std::vector<std::uint64_t> cpgs = cpg_positions(source, record);
    for (std::size_t first = 0, peak = 0; first < cpgs.size(); first = peak + 1) {
      peak = highest_peak(cpgs, first);
      const std::uint64_t start = cpgs[first];
      const std::uint64_t end = cpgs[peak] + 2;
      if (end - start <= 200 || end - start < min_length) continue;
      const cpg_counts counts = count_cpg(source, record, start, end);
      if (counts.gc_share() > 0.5 && counts.cpg_ratio() > 0.6)
        islands.push_back({record, start, end, std::nullopt, counts});
    }
  }
  return islands;
}

}  // namespace dnadice::hmm
