#pragma once

#include <functional>
#include <span>
#include <vector>

#include "dnadice/hmm/constraints.hpp"
#include "dnadice/hmm/model.hpp"
#include "dnadice/hmm/segment.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::hmm {

/// No path reads a letter. It keeps the place, so that a ring can name it in its own coordinates.
struct impossible_record : error {
  impossible_record(const genome& source, std::size_t index, std::uint64_t at, bool labelled);

  std::size_t record;
  std::uint64_t position;
  bool labelled;
};

bool is_ring(const record& own);
/// A model that cannot go round, such as one from left to right, reads a ring as a line.
bool has_rings(const model& hmm, const genome& source);

/// A genome in which each ring has its own last letters before its first, and its first after its
/// last. A model that forgets where it started reads that as it would an endless repeat. The
/// likelihood and the counts of one turn are those of all these letters, less those of the
/// `margins`.
class unrolled_rings {
 public:
  /// The letters that follow a ring reach to the end of each of `covered`, at least. Records that
  /// are not `wanted`, if that is given, get no letters.
  explicit unrolled_rings(const genome& source, std::span<const segment> covered = {},
                          const std::vector<bool>& wanted = {});

  const genome& lines() const { return unrolled_; }
  /// The chains of each ring with one turn left out.
  std::vector<contig> margins() const;
  /// The indices [first, end) of the letters that stand for a record itself.
  std::pair<std::uint64_t, std::uint64_t> turn(std::size_t record) const;
  /// Repeats constraints wherever their letters are repeated.
  std::vector<constrained_span> unroll(std::span<const constrained_span> constraints) const;
  /// Shows `work` the unrolled genome.
  void read(const std::function<void(const genome&)>& work) const;
  /// What a record's coordinates have gained.
  std::uint64_t shift(std::size_t record) const { return shifts_[record]; }
  /// The coordinates of the original that [start, end) covers, which may be none.
  std::pair<std::uint64_t, std::uint64_t> clip(std::size_t record, std::uint64_t start,
                                               std::uint64_t end) const;
  /// Keeps one turn of a record's segments. If the first continues the last, it is joined to that.
  void roll_up(std::vector<segment>& segments) const;

 private:
  const genome* source_;
  genome unrolled_;
  std::vector<std::uint64_t> shifts_;
  std::vector<contig> parts_;  ///< Of the source, as they lie end to end here.
};

/// Runs a decoder that knows nothing of rings.
void decode_with_rings(const model& hmm, const genome& source, const segment_sink& sink,
                       const decoder& decode);

/// Runs `annotate`, which knows nothing of rings, and changes no coordinate.
void annotate_with_rings(const model& hmm, const genome& source, std::span<segment> segments,
                         const std::function<void(const genome&)>& annotate);

}  // namespace dnadice::hmm
