#include <algorithm>
#include <iterator>
#include <map>
#include <string_view>

#include "dnadice/hmm/islands.hpp"

namespace dnadice::hmm {

void exclude(std::vector<island>& islands, const genome& source,
             std::span<const region> intervals) {
  // For each record and start, the furthest end of the intervals that start there or before.
  std::map<std::string_view, std::map<std::uint64_t, std::uint64_t>> reach;
  for (const region& each : intervals) {
    std::uint64_t& end = reach[each.name][each.start];
    if (each.end > each.start) end = std::max(end, each.end);
  }
  for (auto& [name, ends] : reach) {
    std::uint64_t furthest = 0;
    for (auto& [start, end] : ends) end = furthest = std::max(furthest, end);
  }
  std::erase_if(islands, [&](const island& each) {
    const auto own = reach.find(source.records[each.record].name);
    if (own == reach.end()) return false;
    const auto beyond = own->second.lower_bound(each.end);
    return beyond != own->second.begin() && std::prev(beyond)->second > each.start;
  });
}

std::vector<island> with_shores(const genome& source, const std::vector<island>& islands,
                                const shore_widths& widths) {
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
    const std::uint64_t left_shore = own.start - std::min(widths.shore, own.start - left);
    const std::uint64_t right_shore = own.end + std::min(widths.shore, right - own.end);
    const auto add = [&](std::uint64_t start, std::uint64_t end, island::part kind) {
      if (start < end)
        all.push_back({own.record, start, end, std::nullopt,
                       count_cpg(source, own.record, start, end), kind, k});
    };
    add(left_shore - std::min(widths.shelf, left_shore - left), left_shore, island::shelf);
    add(left_shore, own.start, island::shore);
    all.push_back(own);
    add(own.end, right_shore, island::shore);
    add(right_shore, right_shore + std::min(widths.shelf, right - right_shore), island::shelf);
  }
  return all;
}

}  // namespace dnadice::hmm
