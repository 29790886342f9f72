#pragma once

#include <cstdint>
#include <vector>

#include "dnadice/hmm/segment.hpp"
#include "dnadice/sequence/genome.hpp"

namespace dnadice::hmm {

/// Makes a track that covers every contig, and no gap, out of scattered segments.
class track_filler {
 public:
  /// The letters between the segments get `label` and no mass. With a `bin`, they are cut at its
  /// multiples.
  track_filler(const genome& source, std::size_t label, std::uint64_t bin, segment_sink sink);

  /// In order. One that crosses a gap shares out its mass by length.
  void add(const segment& next);
  void finish();

 private:
  void fill_to(std::size_t chain, std::uint64_t position);
  void put(const segment& next);

  const genome& source_;
  std::size_t label_;
  std::uint64_t bin_;
  segment_joiner joiner_;
  std::vector<segment> held_;
  std::size_t chain_ = 0;   ///< The contig that the track has reached,
  std::uint64_t done_ = 0;  ///< and how many of its letters it covers.
};

}  // namespace dnadice::hmm
