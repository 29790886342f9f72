#pragma once

// What a count file says of the data that it was taken from.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dnadice/sequence/genome.hpp"

namespace dnadice::em {

/// A record of a shard, or a region of one. Names recur in other genomes, so it has what tells
/// them apart.
struct shard_part {
  std::string record;
  std::uint64_t record_length;
  std::uint64_t start;
  std::uint64_t end;
  std::uint64_t letters;  ///< Their checksum.
  /// A checksum of the next few letters at each multiple of `stride`, or 0 at a gap.
  std::uint64_t stride = 1;
  std::vector<std::uint32_t> probes = {};
};

/// A count file lists at most this many parts.
inline constexpr std::size_t most_shard_parts = 1024;

/// The data that one job counted.
struct shard {
  std::uint64_t sequence;  ///< A checksum of its letters, names and coordinates.
  std::uint64_t labels;    ///< A checksum of what is known of its labels; 0 if nothing is.
  std::uint64_t letters;
  std::string name;  ///< For messages.
  /// Sorted by record and start. Of too many, those whose names have the lowest checksums.
  std::vector<shard_part> parts = {};
};

/// A name as a count file can hold it, which must be UTF-8.
std::string escaped_name(std::string_view name);

/// Without labels.
shard shard_of(const genome& source, std::string_view name);

/// Sorts parts, and keeps those that `shard::parts` should.
void sample_parts(std::vector<shard_part>& parts);

/// A part of `first` whose letters `second` has too, if any. Shards that differ in a record of one
/// name are of different genomes, and share nothing.
const shard_part* shared_part(const shard& first, const shard& second);

}  // namespace dnadice::em
