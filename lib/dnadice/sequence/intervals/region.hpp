#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace dnadice {

/// The coordinates [start, end) of a named record, from 0.
struct region {
  std::string name;
  std::uint64_t start = 0;
  std::uint64_t end = UINT64_MAX;  ///< By default, the record's end.
  std::string label = {};          ///< BED's fourth column, or a feature's type.
  std::uint64_t line = 0;          ///< Its line in a file of intervals.
  /// The text that it was parsed from, if a record could be so named: `HLA-A*01:01`.
  std::string whole_name = {};
  std::shared_ptr<const std::string> file = {};  ///< The name of that file, for messages.
};

/// Parses samtools' syntax: `chr1`, `chr1:1,000-2,000` (1-based, inclusive), `chr1:5k`,
/// `chr1:-500`, `{HLA-A*01:01}:1-100`. Throws `usage_error` for a range that runs backwards.
region parse_region(std::string_view text);

}  // namespace dnadice
