#pragma once

// The stored form of a pass's counts. docs/cluster.md defines it.

#include <string>

#include "dnadice/em/shards.hpp"

namespace dnadice::em {

/// The newest format of counts that this release reads, and the one that it writes.
inline constexpr int count_format = 2;

/// The text of a count file, which reads back bit for bit.
std::string count_file_text(const shard_counts& pass);

/// Any other kind of file, and a truncated or edited one, is an error.
shard_counts read_count_file(const std::string& path);

}  // namespace dnadice::em
