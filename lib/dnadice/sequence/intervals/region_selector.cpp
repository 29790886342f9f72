#include "dnadice/sequence/intervals/region_selector.hpp"

#include <algorithm>

#include "dnadice/sequence/intervals/interval_file.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice {
namespace {

std::string describe_region(const region& asked) {
  if (asked.file) return fmt::format("line {} of {}", asked.line, *asked.file);
  return fmt::format("region '{}'", asked.whole_name.empty() ? asked.name : asked.whole_name);
}

}  // namespace

region_selector::region_selector(const std::vector<region>& regions, bool merge_overlaps)
    : regions_(regions), merge_overlaps_(merge_overlaps), matched_name_(regions.size()) {
  for (std::size_t index = 0; index < regions.size(); ++index) {
    const region& each = regions[index];
    by_name_[each.name].push_back({index, {each.start, each.end}});
    if (!each.whole_name.empty()) by_name_[each.whole_name].push_back({index, {}});
  }
}

std::optional<interval> region_selector::hull(std::string_view name) const {
  const auto found = by_name_.find(name);
  if (found == by_name_.end()) return std::nullopt;
  interval all{UINT64_MAX, 0};
  for (const auto& [index, part] : found->second) {
    all = {std::min(all.start, part.start), std::max(all.end, part.end)};
  }
  return all;
}

bool region_selector::wants_only_whole(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found != by_name_.end() && found->second.size() == 1 &&
         found->second.front().part == interval{};
}

std::vector<interval> region_selector::select(std::string_view name, std::uint64_t length) {
  const auto found = by_name_.find(name);
  if (found == by_name_.end()) return {};
  std::vector<interval> parts;
  for (const auto& [index, part] : found->second) {
    const region& asked = regions_[index];
    if (!matched_name_[index].empty() && matched_name_[index] != name) {
      throw error(
          "{} is ambiguous, since records are named both '{}' and '{}'; put the name in {{}}",
          describe_region(asked), asked.name, asked.whole_name);
    }
    matched_name_[index] = found->first;
    if (part.start == part.end) continue;
    if (part.start >= length && part != interval{}) {
      throw error("{} starts at base {}, past the end of record {}, which has {} bases",
                  describe_region(asked), part.start + 1, name, length);
    }
    parts.push_back({part.start, std::min(part.end, length)});
  }
  std::ranges::sort(parts);
  if (!merge_overlaps_) return parts;
  std::vector<interval> merged;
  for (const interval& part : parts) {
    if (merged.empty() || part.start >= merged.back().end) merged.push_back(part);
    merged.back().end = std::max(merged.back().end, part.end);
  }
  return merged;
}

void region_selector::check_all_found(const name_set& seen) const {
  const auto missing = std::ranges::find(matched_name_, std::string_view());
  if (missing == matched_name_.end()) return;
  const region& asked = regions_[missing - matched_name_.begin()];
  near_miss search(asked.name);
  for (std::size_t index = 0; index < seen.size(); ++index) {
    if (asked.line == 0 && asked.name.starts_with(std::string(seen[index]) + ':')) {
      throw usage_error("{} is not of the form NAME:FROM-TO", describe_region(asked));
    }
    search.consider(seen[index]);
  }
  throw error("{}: no record is named '{}'; {}", describe_region(asked), asked.name,
              search.advice());
}

}  // namespace dnadice
