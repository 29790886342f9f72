#pragma once

#include <cstdint>
#include <vector>

#include "dnadice/sequence/genome.hpp"

namespace dnadice {

/// Ambiguous letters and gaps count towards the length alone.
struct cpg_counts {
  std::uint64_t length = 0;
  std::uint64_t c = 0;
  std::uint64_t g = 0;
  std::uint64_t cpg = 0;

  double gc_share() const { return static_cast<double>(c + g) / static_cast<double>(length); }
  /// CpG observed over expected (Gardiner-Garden and Frommer 1987).
  double cpg_ratio() const {
    return cpg == 0 ? 0
                    : static_cast<double>(cpg) * static_cast<double>(length) /
                          (static_cast<double>(c) * static_cast<double>(g));
  }
  cpg_counts& operator+=(const cpg_counts& more);
};

/// Of a contig or a part of one.
cpg_counts count_cpg(const genome& source, const contig& letters);
/// Of the coordinates [start, end) of a record.
cpg_counts count_cpg(const genome& source, std::size_t record, std::uint64_t start,
                     std::uint64_t end);

/// The coordinate of the C of each CpG in a record.
std::vector<std::uint64_t> cpg_positions(const genome& source, std::size_t record);

}  // namespace dnadice
