#pragma once

#include <vector>

#include "dnadice/sequence/genome.hpp"
#include "dnadice/sequence/intervals/region_selector.hpp"

namespace dnadice {

/// Finds where intervals lie in sequence that has been read, by the rule of `region_selector`.
class interval_matcher {
 public:
  /// `lines` must outlive the matcher.
  explicit interval_matcher(std::span<const region> lines);

  /// The lines that overlap the records of a batch, under the records' own names.
  std::vector<region> match(const genome& batch);
  /// After the last batch: checks the lines that named no record, and notes how many were left out.
  void finish(bool each_file_must_match) const;

 private:
  std::span<const region> lines_;
  region_selector selector_;
  name_set seen_;
  std::vector<bool> used_;
};

/// The same for a whole genome, which each file must match.
std::vector<region> match_intervals(std::span<const region> lines, const genome& whole);

/// The coordinates [start, end) of a record of one of several genomes.
struct record_part {
  std::size_t file = 0;
  std::size_t record = 0;
  std::uint64_t start = 0;
  std::uint64_t end = 0;
};

/// What each region selects of whole records, in the order of the regions. Where records of one
/// genome share a name, the first is meant.
std::vector<record_part> select_parts(std::span<const genome> files,
                                      std::span<const region> regions);

}  // namespace dnadice
