#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "dnadice/hmm/model.hpp"
#include "dnadice/hmm/segment.hpp"

namespace dnadice::hmm {

/// A *tag* is a label on a strand: what all letters of a segment have in common.
struct tags {
  static constexpr std::uint16_t none = UINT16_MAX;

  std::vector<segment> kinds;  ///< Of each tag: an empty segment with its label and strand.
  std::vector<std::uint16_t> of_states;  ///< `none` for a silent state.

  explicit tags(const model& hmm);
  std::size_t size() const { return kinds.size(); }

  segment segment_of(std::size_t tag, std::size_t record, std::uint64_t start,
                     std::uint64_t end) const {
    return {record, start, end, kinds[tag].label, 0, kinds[tag].strand};
  }
  /// Extends `segments` by the runs of one tag, given that of each of `letters`.
  void extend(std::vector<segment>& segments, const contig& letters,
              const std::uint8_t* each) const;
  void extend(std::vector<segment>& segments, const contig& letters,
              const std::uint16_t* each) const;

  /// Whether a tag's letters count towards a segment. One without a strand takes both.
  bool counts_for(std::size_t tag, const segment& own) const {
    return kinds[tag].label == own.label && (own.strand == '.' || kinds[tag].strand == own.strand);
  }
};

}  // namespace dnadice::hmm
