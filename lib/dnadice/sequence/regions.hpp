#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "dnadice/support/input_file.hpp"

namespace dnadice {

/// The coordinates [start, end) of a named record, from 0.
struct region {
  std::string name;
  std::uint64_t start = 0;
  std::uint64_t end = UINT64_MAX;  ///< By default, the record's end.
  std::string label = {};          ///< The fourth column of a BED line, if it has one.
  std::uint64_t line = 0;          ///< Its line in a BED file.
  /// The text that it was parsed from, if a record could be so named: `HLA-A*01:01`.
  std::string whole_name = {};
  std::shared_ptr<const std::string> file = {};  ///< The name of its BED file, for messages.
};

/// Parses samtools' syntax: `chr1`, `chr1:1,000-2,000` (1-based, inclusive), `chr1:5k`,
/// `chr1:-500`, `{HLA-A*01:01}:1-100`. Throws `usage_error` for a range that runs backwards.
region parse_region(std::string_view text);

/// The lines of a BED file or of `-`, in their order, without headers, comments and blank lines.
std::vector<region> read_bed(const std::string& path);
std::vector<region> read_bed(const block_source& blocks, const std::string& source);

/// Looks among names for the one that the user probably meant: `chr20` for `20`.
class near_miss {
 public:
  explicit near_miss(std::string wanted);
  void consider(std::string_view name);
  /// "did you mean 'chr20'?", or else some of the names that there are.
  std::string advice() const;

 private:
  std::string wanted_;
  std::string best_;
  std::size_t best_distance_ = SIZE_MAX;
  std::vector<std::string> first_names_;
  std::size_t count_ = 0;
};

}  // namespace dnadice
