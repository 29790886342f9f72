#pragma once

// The stored form of a pass's counts. docs/cluster.md defines it.

#include <string>

#include "dnadice/hmm/shards.hpp"

namespace dnadice::hmm {

/// The newest format of counts that this release reads, and the one that it writes.
inline constexpr int count_format = 1;

/// The text of a count file, which reads back bit for bit. `structure` is any model of the size of
/// the one counted under.
std::string count_file_text(const shard_counts& pass, const model& structure);

/// Any other kind of file, and a truncated or edited one, is an error.
shard_counts read_count_file(const std::string& path);

}  // namespace dnadice::hmm
