#include "dnadice/genes/seeds.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "dnadice/sequence/cpg.hpp"

namespace dnadice::genes {
namespace {

constexpr std::uint64_t shortest_seed = 150;
constexpr double least_seed_score = 3;

seed from_best_start(const genome& strand, const open_frame& frame, const codon_usage& log_odds) {
  constexpr std::uint64_t starts =
      1ULL << codon_of("ATG") | 1ULL << codon_of("GTG") | 1ULL << codon_of("TTG");
  seed best{frame, 0};
  double score = 0;
  for (std::uint64_t at = frame.end - 3; at > frame.first;) {
    at -= 3;
    const unsigned codon = codon_at(strand, at);
    score += log_odds[codon];
    if ((starts >> codon & 1U) != 0 && score > best.score)
      best = {{at, frame.end, frame.contig, frame.reverse, false, frame.lacks_stop}, score};
  }
  return frame.lacks_start && score > best.score ? seed{frame, score} : best;
}

std::vector<seed> without_overlaps(const strands& both, std::vector<seed> candidates) {
  std::ranges::stable_sort(candidates, std::greater(), &seed::score);
  // No seed lies within another, so their right ends are in the order of their left ends.
  std::map<std::uint64_t, const seed*> by_right_end;
  for (const seed& each : candidates) {
    const std::uint64_t left = each.left(both);
    const std::uint64_t right = left + each.length();
    bool clashes = false;
    std::uint64_t shared = 0;
    for (auto other = by_right_end.upper_bound(left);
         other != by_right_end.end() && other->second->left(both) < right; ++other) {
      const std::uint64_t overlap =
          std::min(right, other->first) - std::max(left, other->second->left(both));
      clashes |= overlap == other->second->length();
      shared += overlap;
    }
    if (!clashes && shared <= each.length() / 4) by_right_end.emplace(right, &each);
  }
  std::vector<seed> kept;
  kept.reserve(by_right_end.size());
  for (const auto& [right, each] : by_right_end) kept.push_back(*each);
  return kept;
}

}  // namespace

double genome_gc_share(const genome& source) {
  cpg_counts all;
  for (const contig& each : source.contigs) all += count_cpg(source, each);
  all.length -= source.ambiguous.size();
  return all.length == 0 ? 0.5 : std::clamp(all.gc_share(), 0.15, 0.8);
}

std::vector<seed> find_seeds(const strands& both, const codon_usage& usage, genetic_code code) {
  const double gc_share = genome_gc_share(both[false]);
  codon_usage log_odds = with_gc_share(usage, gc_share);
  // A frame holds a stop only where ambiguous letters stand in for other bases.
  std::ranges::transform(log_odds, random_usage(gc_share), log_odds.begin(),
                         [](double p, double q) { return p > 0 ? std::log(p / q) : 0; });
  std::vector<seed> candidates;
  for (const open_frame& frame : open_frames(both, code, shortest_seed)) {
    const seed best = from_best_start(both[frame.reverse], frame, log_odds);
    if (best.length() >= shortest_seed && best.score > least_seed_score) candidates.push_back(best);
  }
  return without_overlaps(both, std::move(candidates));
}

}  // namespace dnadice::genes
