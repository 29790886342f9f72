#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "dnadice/hmm/model.hpp"
#include "dnadice/hmm/segment.hpp"
#include "dnadice/sequence/cpg.hpp"
#include "dnadice/sequence/intervals/region.hpp"

namespace dnadice::hmm {

struct island {
  enum part : std::uint8_t { core, shore, shelf };

  std::size_t record;
  std::uint64_t start;
  std::uint64_t end;
  std::optional<double> confidence;  ///< The mean posterior, for an island that a model called.
  cpg_counts counts;
  part kind = core;
};

/// The runs of a label where its posterior exceeds `threshold`, or without one on the best path.
std::vector<island> call_islands(const model& hmm, const genome& source, std::size_t label,
                                 std::optional<double> threshold);

/// The islands of the UCSC Genome Browser's rule. Like its program, the rule reads through gaps.
std::vector<island> ucsc_islands(const genome& source);

/// Records in which CpG is about as common as C and G predict, so that no island can stand out.
struct undepleted_records {
  std::vector<bool> records;
  cpg_counts counts;  ///< Of them all.
};
/// A short record may be one island, so the short ones are judged together.
undepleted_records find_undepleted(const genome& source);

/// Intervals by record, to test for overlap.
class interval_set {
 public:
  explicit interval_set(const std::vector<region>& regions);
  bool overlaps(std::string_view record, std::uint64_t start, std::uint64_t end) const;
  bool mentions(std::string_view record) const { return reach_.contains(record); }

 private:
  /// For each start, the furthest end of the intervals that start there or before.
  std::map<std::string, std::map<std::uint64_t, std::uint64_t>, std::less<>> reach_;
};

/// The islands with a shore of 2 kb on each side and a shelf of 2 kb beyond it, in order. These
/// stop at gaps, at record ends and half-way to the next island.
std::vector<island> with_shores(const genome& source, const std::vector<island>& islands);

}  // namespace dnadice::hmm
