#include "dnadice/align/parametric/count_set.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "dnadice/support/error.hpp"

namespace dnadice::align {

count_set count_set::named(std::span<const std::string> names, mode ends) {
  const bool names_matches = !names.empty() && names.front() == "match";
  if (names_matches && ends == mode::global)
    throw usage_error(remedy{"mode"},
                      "in a global alignment, the matches follow from the other counts");
  for (count_set counts : {count_set{false, false}, {false, true}, {true, false}, {true, true}}) {
    if (!std::ranges::equal(counts.names(), names.subspan(names_matches ? 1 : 0))) continue;
    counts.ends = ends;
    return counts;
  }
  throw usage_error(remedy{"counts"},
                    "the counts are mismatch, or transition,transversion; then space; then perhaps "
                    "gap. '{}' is none of these",
                    fmt::join(names, ","));
}

std::vector<std::string> count_set::names() const {
  std::vector<std::string> all{"mismatch", "space"};
  if (splits_mismatches) all = {"transition", "transversion", "space"};
  if (has_matches()) all.insert(all.begin(), "match");
  if (has_gaps) all.emplace_back("gap");
  return all;
}

geometry::point count_set::point_of(const alignment& path, letter_pair letters) const {
  const column_counts counts = count_columns(path, letters);
  geometry::point x{has_matches() ? -counts.matches : 0};
  x[mismatch_axis()] = counts.transitions;
  x[space_axis() - 1] += counts.transversions;
  x[space_axis()] = counts.spaces;
  if (has_gaps) x[space_axis() + 1] = counts.gaps;
  return x;
}

geometry::point count_set::counted(geometry::point x) const {
  if (has_matches()) x[0] = -x[0];
  return x;
}

scoring count_set::scoring_for(const geometry::vector& costs) const {
  if (geometry::total_magnitude(costs) > largest_score) geometry::report_overflow();
  const auto cost = [&](std::size_t axis) { return static_cast<std::int64_t>(costs[axis]); };
  return {scores::of(has_matches() ? cost(0) : 0, cost(mismatch_axis()), cost(space_axis() - 1),
                     cost(space_axis()), cost(space_axis() + 1)),
          ends};
}

geometry::range count_set::range_of(std::span<const std::string> texts, bool positive) const {
  geometry::range costs =
      positive ? geometry::range::positive(dimension()) : geometry::range{dimension()};
  for (const std::string& text : texts) {
    for (const geometry::inequality& limit : geometry::parse_inequalities(text, names()))
      costs.limits.push_back(limit);
  }
  if (!costs.has_interior())
    throw usage_error(remedy{"range"}, "the range leaves no volume of {}costs",
                      positive ? "positive " : "");
  return costs;
}

}  // namespace dnadice::align
