#pragma once

#include <map>
#include <optional>

#include "dnadice/sequence/building/genome_builder.hpp"
#include "dnadice/sequence/building/name_set.hpp"
#include "dnadice/sequence/intervals/region.hpp"

namespace dnadice {

/// Matches regions with the records of an input as these go by.
class region_selector {
 public:
  /// `regions` must outlive the selector.
  region_selector(const std::vector<region>& regions, bool merge_overlaps);

  /// The least interval that holds all that is asked of a record, if anything is.
  std::optional<interval> hull(std::string_view name) const;
  /// Whether the whole record is asked for, and nothing else of it.
  bool wants_only_whole(std::string_view name) const;
  /// The parts asked of a record, cut to its length and sorted.
  std::vector<interval> select(std::string_view name, std::uint64_t length);
  /// Throws if a region has matched none of the records, whose names are `seen`.
  void check_all_found(const name_set& seen) const;

 private:
  struct request {
    std::size_t region;
    interval part;
  };

  const std::vector<region>& regions_;
  bool merge_overlaps_;
  std::map<std::string_view, std::vector<request>> by_name_;
  std::vector<std::string_view> matched_name_;  ///< For each region; empty until it is found.
};

}  // namespace dnadice
