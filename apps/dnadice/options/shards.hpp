#pragma once

// `train` as one job of many.

#include "cli/command.hpp"

namespace dnadice::cli {

/// --to-counts, --from-counts and --status.
options shard_options();

bool trains_in_shards(const arguments& given);
void train_in_shards(const arguments& given);

}  // namespace dnadice::cli
