#pragma once

#include <functional>
#include <span>
#include <vector>

#include "dnadice/hmm/segment.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::hmm {

/// No path reads a letter. It keeps the place, so that a ring can name it in its own coordinates.
struct impossible_record : error {
  impossible_record(const genome& source, std::size_t index, std::uint64_t at, bool labelled);

  std::size_t record;
  std::uint64_t position;
};

bool is_ring(const record& own);
bool has_rings(const genome& source);

/// A genome in which each ring has its own last letters before its first, and its first after its
/// last. A model that forgets where it started reads that as it would an endless repeat.
class unrolled_rings {
 public:
  /// The letters that follow a ring reach to the end of each of `covered`, at least.
  explicit unrolled_rings(const genome& source, std::span<const segment> covered = {});

  /// Shows `work` the unrolled genome.
  void read(const std::function<void(const genome&)>& work) const;
  /// What a record's coordinates have gained.
  std::uint64_t shift(std::size_t record) const { return shifts_[record]; }
  /// The coordinates of the original that [start, end) covers, which may be none.
  std::pair<std::uint64_t, std::uint64_t> clip(std::size_t record, std::uint64_t start,
                                               std::uint64_t end) const;

 private:
  const genome* source_;
  genome unrolled_;
  std::vector<std::uint64_t> shifts_;
};

/// If a ring's first segment continues its last, it is joined to that.
void join_across_origin(const record& own, std::vector<segment>& segments);

/// Runs a decoder that knows nothing of rings.
void decode_with_rings(const genome& source, const segment_sink& sink, const decoder& decode);

/// Runs `annotate`, which knows nothing of rings, and changes no coordinate.
void annotate_with_rings(const genome& source, std::span<segment> segments,
                         const std::function<void(const genome&)>& annotate);

}  // namespace dnadice::hmm
