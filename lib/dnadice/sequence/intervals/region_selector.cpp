#include "dnadice/sequence/intervals/region_selector.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "dnadice/sequence/intervals/near_miss.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice {
namespace {

std::string describe_region(const region& asked) {
  if (asked.file) return fmt::format("line {} of {}", asked.line, *asked.file);
  return fmt::format("region '{}'", asked.whole_name.empty() ? asked.name : asked.whole_name);
}

[[noreturn]] void refuse_unknown_name(const region& asked, const name_set& seen) {
  near_miss search(asked.name);
  for (std::size_t index = 0; index < seen.size(); ++index) {
    if (!asked.file && asked.name.starts_with(std::string(seen[index]) + ':'))
      throw usage_error("{} is not of the form NAME:FROM-TO", describe_region(asked));
    search.consider(seen[index]);
  }
  throw error("{}: no record is named '{}'; {}", describe_region(asked), asked.name,
              search.advice());
}

}  // namespace

std::vector<selected_part> merged(std::vector<selected_part> parts) {
  std::ranges::sort(parts, {}, &selected_part::part);
  std::vector<selected_part> joined;
  for (const selected_part& each : parts) {
    if (joined.empty() || each.part.start >= joined.back().part.end) joined.push_back(each);
    joined.back().part.end = std::max(joined.back().part.end, each.part.end);
    joined.back().region = std::min(joined.back().region, each.region);
  }
  return joined;
}

region_selector::region_selector(std::span<const region> regions, bool merge_overlaps)
    : regions_(regions), merge_overlaps_(merge_overlaps), matched_name_(regions.size()) {
  for (std::size_t index = 0; index < regions.size(); ++index) {
    const region& each = regions[index];
    by_name_[each.name].push_back({{each.start, each.end}, index});
    if (!each.whole_name.empty()) by_name_[each.whole_name].push_back({{}, index});
  }
}

std::vector<region_selector::request_table::const_iterator> region_selector::requests(
    std::string_view name, std::string_view alias) const {
  std::vector<request_table::const_iterator> found;
  if (const auto named = by_name_.find(name); named != by_name_.end()) found.push_back(named);
  if (alias.empty() || alias == name) return found;
  if (const auto named = by_name_.find(alias); named != by_name_.end()) found.push_back(named);
  return found;
}

std::optional<interval> region_selector::hull(std::string_view name, std::string_view alias) const {
  std::optional<interval> all;
  for (const auto entry : requests(name, alias)) {
    for (const auto& [part, index] : entry->second) {
      const interval so_far = all.value_or(part);
      all = {std::min(so_far.start, part.start), std::max(so_far.end, part.end)};
    }
  }
  return all;
}

bool region_selector::wants_only_whole(std::string_view name, std::string_view alias) const {
  const auto found = requests(name, alias);
  return found.size() == 1 && found[0]->second.size() == 1 &&
         found[0]->second[0].part == interval{};
}

std::vector<selected_part> region_selector::select(std::string_view name, std::string_view alias,
                                                   std::uint64_t length, bool is_ring) {
  std::vector<selected_part> parts;
  for (const auto entry : requests(name, alias)) {
    for (const auto& [part, index] : entry->second) {
      const region& asked = regions_[index];
      if (!matched_name_[index].empty() && matched_name_[index] != entry->first) {
        throw error(
            "{} is ambiguous, since records are named both '{}' and '{}'; put the name in {{}}",
            describe_region(asked), asked.name, asked.whole_name);
      }
      matched_name_[index] = entry->first;
      if (part.start == part.end && part.start <= length) continue;
      if (part.start >= length && part != interval{}) {
        throw error("{} starts at base {}, past the end of record {}, which has {} bases",
                    describe_region(asked), part.start + 1, name, length);
      }
      parts.push_back({{part.start, std::min(part.end, length)}, index});
      if (is_ring && asked.file && part.end > length && part.start > 0)
        parts.push_back({{0, std::min(part.end - length, part.start)}, index});
    }
  }
  if (merge_overlaps_) return merged(std::move(parts));
  std::ranges::stable_sort(parts, {}, &selected_part::part);
  return parts;
}

void region_selector::check_unmatched(const name_set& seen, bool each_file_must_match) const {
  std::set<const std::string*> matching_files;
  for (std::size_t index = 0; index < regions_.size(); ++index) {
    if (!matched_name_[index].empty()) matching_files.insert(regions_[index].file.get());
  }
  std::unordered_map<std::string, const region*> by_bare_name;
  for (std::size_t index = 0; index < regions_.size(); ++index) {
    if (!matched_name_[index].empty()) continue;
    const region& asked = regions_[index];
    if (each_file_must_match && (asked.line == 0 || !matching_files.contains(asked.file.get())))
      refuse_unknown_name(asked, seen);
    by_bare_name.emplace(bare_name(asked.name), &asked);
  }
  for (std::size_t index = 0; !by_bare_name.empty() && index < seen.size(); ++index) {
    const auto misspelt = by_bare_name.find(bare_name(seen[index]));
    if (misspelt != by_bare_name.end()) refuse_unknown_name(*misspelt->second, seen);
  }
}

std::vector<bool> region_selector::matched() const {
  std::vector<bool> found;
  found.reserve(matched_name_.size());
  for (const std::string_view name : matched_name_) found.push_back(!name.empty());
  return found;
}

void note_left_out(std::span<const region> lines, const std::vector<bool>& used) {
  for (std::size_t first = 0, end = 0; first < lines.size(); first = end) {
    std::size_t left_out = 0;
    const region* example = nullptr;
    for (; end < lines.size() && lines[end].file == lines[first].file; ++end) {
      if (!used[end] && left_out++ == 0) example = &lines[end];
    }
    if (example == nullptr || !example->file) continue;
    report_note(fmt::format("{}: left out {} of {} lines as outside the input, first line {} ({})",
                            *example->file, left_out, end - first, example->line, example->name));
  }
}

}  // namespace dnadice
