#include "dnadice/sequence/intervals/interval_matcher.hpp"

#include <algorithm>
#include <map>

namespace dnadice {

interval_matcher::interval_matcher(std::span<const region> lines)
    : lines_(lines), selector_(lines, /*merge_overlaps=*/false), used_(lines.size()) {
  // An empty interval holds no base to be left out.
  for (std::size_t index = 0; index < lines.size(); ++index)
    used_[index] = lines[index].start == lines[index].end;
}

std::vector<region> interval_matcher::match(const genome& batch) {
  std::vector<region> found;
  if (lines_.empty()) return found;
  for (auto next = batch.records.begin(); next != batch.records.end();) {
    // The regions of one record follow each other.
    const record& first = *next;
    std::vector<selected_part> read;
    std::uint64_t length = 0;
    for (; next != batch.records.end() && next->name == first.name; ++next) {
      read.push_back({{next->start, next->start + next->length}});
      length = std::max(length, next->start + next->length + next->remaining);
    }
    read = merged(std::move(read));
    seen_.add(first.name);
    for (const auto& [part, index] :
         selector_.select(first.name, first.alias, length, first.circular)) {
      const auto after = std::ranges::upper_bound(
          read, part.start, {}, [](const selected_part& each) { return each.part.end; });
      if (after == read.end() || after->part.start >= part.end) continue;
      used_[index] = true;
      found.push_back(lines_[index]);
      found.back().name = first.name;
      found.back().start = part.start;
      found.back().end = part.end;
    }
  }
  return found;
}

void interval_matcher::finish(bool each_file_must_match) const {
  selector_.check_unmatched(seen_, each_file_must_match);
  note_left_out(lines_, used_);
}

std::vector<region> match_intervals(std::span<const region> lines, const genome& whole) {
  interval_matcher matcher(lines);
  std::vector<region> found = matcher.match(whole);
  matcher.finish(/*each_file_must_match=*/true);
  return found;
}

std::vector<record_part> select_parts(std::span<const genome> files,
                                      std::span<const region> regions) {
  region_selector selector(regions, /*merge_overlaps=*/false);
  name_set seen;
  std::map<std::pair<std::size_t, std::size_t>, record_part> by_region_and_file;
  for (std::size_t file = 0; file < files.size() && !regions.empty(); ++file) {
    for (std::size_t index = 0; index < files[file].records.size(); ++index) {
      const record& each = files[file].records[index];
      seen.add(each.name);
      for (const auto& [part, asked_by] : selector.select(each.name, each.alias, each.length))
        by_region_and_file.try_emplace({asked_by, file},
                                       record_part{file, index, part.start, part.end});
    }
  }
  selector.check_unmatched(seen, /*each_file_must_match=*/true);
  note_left_out(regions, selector.matched());
  std::vector<record_part> parts;
  parts.reserve(by_region_and_file.size());
  for (const auto& [key, part] : by_region_and_file) parts.push_back(part);
  return parts;
}

}  // namespace dnadice
