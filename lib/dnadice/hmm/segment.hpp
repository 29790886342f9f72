#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "dnadice/sequence/genome.hpp"

namespace dnadice::hmm {

/// The coordinates [start, end) of a record, with one label. It never crosses a gap. One that
/// crosses the origin of a ring is its last, and ends beyond its length.
struct segment {
  std::size_t record = 0;
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::size_t label = 0;  ///< An index in `model::labels()`.
  double mass = 0;        ///< The expected number of its letters with that label, where computed.
  char strand = '.';      ///< That of its states.
  double log_odds = 0;    ///< Against a background label, where computed.

  std::uint64_t length() const { return end - start; }
  double mean_posterior() const {
    return std::min(1.0, std::max(0.0, mass / static_cast<double>(length())));
  }
  /// Whether `next` is more of the same.
  bool runs_into(const segment& next) const {
    return end == next.start && label == next.label && record == next.record &&
           strand == next.strand;
  }
  bool operator==(const segment&) const = default;
};

/// Receives segments in order, some at a time, from one thread at a time.
using segment_sink = std::function<void(std::span<const segment>)>;

/// Cuts a genome into segments.
using decoder = std::function<void(const genome&, const segment_sink&)>;

/// A sink that appends to a vector.
inline segment_sink append_to(std::vector<segment>& all) {
  return [&all](std::span<const segment> more) { all.insert(all.end(), more.begin(), more.end()); };
}

/// Joins a segment to the last of `segments` if it continues it, and appends it otherwise. With a
/// `bin`, nothing is joined across a multiple of it.
inline void extend(std::vector<segment>& segments, const segment& next, std::uint64_t bin = 0) {
  if (!segments.empty()) {
    segment& last = segments.back();
    if (last.runs_into(next) && (bin == 0 || next.start % bin != 0)) {
      last.end = next.end;
      last.mass += next.mass;
      return;
    }
  }
  segments.push_back(next);
}

/// Passes on batches of segments, joined across the seams between the batches.
class segment_joiner {
 public:
  explicit segment_joiner(segment_sink sink, std::uint64_t bin = 0)
      : sink_(std::move(sink)), bin_(bin) {}

  void add(std::span<const segment> batch);
  void finish();

 private:
  segment_sink sink_;
  std::uint64_t bin_;
  std::vector<segment> held_;
};

}  // namespace dnadice::hmm
