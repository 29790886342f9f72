#include "dnadice/hmm/islands.hpp"

#include <algorithm>

#include "dnadice/hmm/posterior.hpp"
#include "dnadice/hmm/viterbi.hpp"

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

std::vector<island> call_islands(const model& hmm, const genome& source, std::size_t label,
                                 std::optional<double> threshold) {
  std::vector<segment> runs;
  if (threshold) {
    runs = likely_runs(hmm, source, label, *threshold);
  } else {
    decode_viterbi(hmm, source, [&](std::span<const segment> more) {
      std::ranges::copy_if(more, std::back_inserter(runs),
                           [&](const segment& run) { return run.label == label; });
    });
    weigh_segments(hmm, source, runs);
  }
  std::vector<island> islands(runs.size());
  std::ranges::transform(runs, islands.begin(), [&](const segment& run) {
    return island{run.record, run.start, run.end, run.mean_posterior(),
                  count_cpg(source, run.record, run.start, run.end)};
  });
  return islands;
}

std::vector<island> ucsc_islands(const genome& source) {
  std::vector<island> islands;
  for (std::size_t record = 0; record < source.records.size(); ++record) {
    const std::vector<std::uint64_t> cpgs = cpg_positions(source, record);
    for (std::size_t first = 0, peak = 0; first < cpgs.size(); first = peak + 1) {
      peak = highest_peak(cpgs, first);
      const std::uint64_t start = cpgs[first];
      const std::uint64_t end = cpgs[peak] + 2;
      if (end - start <= 200) continue;
      const cpg_counts counts = count_cpg(source, record, start, end);
      if (counts.gc_share() > 0.5 && counts.cpg_ratio() > 0.6)
        islands.push_back({record, start, end, std::nullopt, counts});
    }
  }
  return islands;
}

undepleted_records find_undepleted(const genome& source) {
  // Vertebrate genomes have ratios of 0.2 to 0.55, and hardly an island is as long as this.
  constexpr double lowest_ratio = 0.75;
  constexpr std::uint64_t long_record = 20'000;
  // A sample from all along a chromosome gives its ratio to three digits.
  constexpr std::uint64_t sample = 1 << 14;
  std::vector<cpg_counts> counts(source.records.size());
  for (const contig& chain : source.contigs) {
    const std::uint64_t pitch = std::max(sample, chain.length / 256);
    for (std::uint64_t at = chain.start; at < chain.start + chain.length; at += pitch)
      counts[chain.record] += count_cpg(source, chain.within(at, at + sample));
  }
  std::uint64_t long_bases = 0;
  cpg_counts pool;
  undepleted_records found{std::vector<bool>(counts.size()), {}};
  for (std::size_t record = 0; record < counts.size(); ++record) {
    if (counts[record].length < long_record) {
      pool += counts[record];
    } else if (counts[record].cpg_ratio() >= lowest_ratio) {
      found.records[record] = true;
      long_bases += source.records[record].length;
    }
  }
  // A file of islands is undepleted too, but is rich in GC and has no excess of CpG.
  const bool pool_undepleted =
      pool.length < 5000 ? 2 * long_bases > source.bases.size()
                         : pool.cpg_ratio() >= (pool.gc_share() < 0.55 ? lowest_ratio : 1.08);
  for (std::size_t record = 0; record < counts.size(); ++record) {
    if (counts[record].length < long_record) found.records[record] = pool_undepleted;
    if (found.records[record]) found.counts += counts[record];
  }
  return found;
}

interval_set::interval_set(const std::vector<region>& regions) {
  for (const region& each : regions) {
    std::uint64_t& end = reach_[each.name][each.start];
    if (each.end > each.start) end = std::max(end, each.end);
  }
  for (auto& [name, ends] : reach_) {
    std::uint64_t furthest = 0;
    for (auto& [start, end] : ends) end = furthest = std::max(furthest, end);
  }
}

bool interval_set::overlaps(std::string_view record, std::uint64_t start, std::uint64_t end) const {
  const auto own = reach_.find(record);
  if (own == reach_.end()) return false;
  const auto beyond = own->second.lower_bound(end);
  return beyond != own->second.begin() && std::prev(beyond)->second > start;
}

std::vector<island> with_shores(const genome& source, const std::vector<island>& islands) {
  constexpr std::uint64_t width = 2000;
  std::vector<island> all;
  for (std::size_t k = 0; k < islands.size(); ++k) {
    const island& own = islands[k];
    const std::span<const contig> chains = contigs_of(source, own.record, own.start, own.end);
    std::uint64_t left = chains.front().start;
    std::uint64_t right = chains.back().start + chains.back().length;
    if (k > 0 && islands[k - 1].record == own.record)
      left = std::max(left, (islands[k - 1].end + own.start) / 2);
    if (k + 1 < islands.size() && islands[k + 1].record == own.record)
      right = std::min(right, (own.end + islands[k + 1].start) / 2);
    const auto before = [&](std::uint64_t distance) {
      return own.start - std::min(distance, own.start - left);
    };
    const auto after = [&](std::uint64_t distance) { return std::min(own.end + distance, right); };
    const auto add = [&](std::uint64_t start, std::uint64_t end, island::part kind) {
      if (start < end)
        all.push_back({own.record, start, end, std::nullopt,
                       count_cpg(source, own.record, start, end), kind});
    };
    add(before(2 * width), before(width), island::shelf);
    add(before(width), own.start, island::shore);
    all.push_back(own);
    add(own.end, after(width), island::shore);
    add(after(width), after(2 * width), island::shelf);
  }
  return all;
}

}  // namespace dnadice::hmm
