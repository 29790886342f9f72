#pragma once

// The one rule by which regions and the lines of files meet records, whatever they are used for.

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "dnadice/sequence/building/name_set.hpp"
#include "dnadice/sequence/intervals/interval.hpp"
#include "dnadice/sequence/intervals/region.hpp"

namespace dnadice {

struct selected_part {
  interval part;
  std::size_t region = 0;  ///< The index of the first region that asks for it.
};

/// Sorts parts by their starts, and joins those that share letters.
std::vector<selected_part> merged(std::vector<selected_part> parts);

/// Matches regions with the records of an input as these go by, each by its name or its alias.
class region_selector {
 public:
  /// `regions` must outlive the selector.
  region_selector(std::span<const region> regions, bool merge_overlaps);

  /// The least interval that holds all that is asked of a record, if anything is.
  std::optional<interval> hull(std::string_view name, std::string_view alias = {}) const;
  /// Whether the whole record is asked for, and nothing else of it.
  bool wants_only_whole(std::string_view name, std::string_view alias) const;
  /// The parts asked of a record, cut to its length and sorted. A region that starts past its end,
  /// or whose text fits two records, is an error. A file's line that runs over the end of a ring
  /// goes on from its origin, as in GFF3, and so has two parts.
  std::vector<selected_part> select(std::string_view name, std::string_view alias,
                                    std::uint64_t length, bool is_ring = false);

  /// Throws for a region that matched none of the records, whose names are `seen`. A file may
  /// cover more records than the input has, so its line is an error only if it names one of them
  /// in another spelling, or if `each_file_must_match` and none of the file's lines did.
  void check_unmatched(const name_set& seen, bool each_file_must_match) const;
  /// For each region, whether it has named a record.
  std::vector<bool> matched() const;

 private:
  using request_table = std::map<std::string_view, std::vector<selected_part>>;

  /// The entries for a record's name and for its alias.
  std::vector<request_table::const_iterator> requests(std::string_view name,
                                                      std::string_view alias) const;

  std::span<const region> regions_;
  bool merge_overlaps_;
  request_table by_name_;
  std::vector<std::string_view> matched_name_;  ///< For each region; empty until it is found.
};

/// Reports, for each file, how many of its lines were not `used`.
void note_left_out(std::span<const region> lines, const std::vector<bool>& used);

}  // namespace dnadice
