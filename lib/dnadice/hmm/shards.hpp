#pragma once

// em/shards.hpp for an HMM. model/training.hpp has the same for every kind of model.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "dnadice/em/count_file.hpp"
#include "dnadice/hmm/train.hpp"

namespace dnadice::hmm {

using em::shard_counts;

/// What all the jobs of one training share.
struct sharded_training {
  training_options settings;
};

shard_counts count_shard(const model& hmm, const genome& source,
                         std::vector<constrained_span> constraints, const std::string& name,
                         const sharded_training& job);

shard_counts sum_shards(const model& hmm, std::vector<shard_counts> parts,
                        const sharded_training& job);

struct sharded_progress {
  training_run run;
  /// The model to count under next. There is none once training has ended with `run.fitted`.
  std::optional<model> wanted;
};

sharded_progress train_from_counts(const model& start, std::vector<shard_counts> parts,
                                   const sharded_training& job);

/// `window` is that of dice, and 0 for an HMM.
em::count_layout count_layout_of(const model& hmm, std::uint64_t window = 0);

/// For `em::shard::labels`.
std::uint64_t labels_checksum(std::span<const constrained_span> constraints);

}  // namespace dnadice::hmm
