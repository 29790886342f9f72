#pragma once

// Training on more sequence than one machine holds. Each shard of it is counted by itself, and the
// steps are taken from the sums.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "dnadice/hmm/train.hpp"

namespace dnadice::hmm {

/// The sequence that one job counted.
struct shard {
  std::uint64_t sequence;  ///< A checksum of its letters, names and coordinates.
  std::uint64_t labels;    ///< A checksum of what is known of its labels; 0 if nothing is.
  std::uint64_t letters;
  std::string name;  ///< For messages.
};

/// One pass under one model, over one shard or summed over several.
struct shard_counts {
  std::string source;   ///< For messages.
  std::uint64_t model;  ///< Its `model_checksum`.
  hmm::method method;   ///< Never `accelerated`, which counts as `baum_welch` does.
  bool symmetric;
  std::vector<shard> shards;  ///< Sorted by `sequence`.
  pass_counts found;

  bool is_labelled() const;
};

/// What all the jobs of one training share.
struct sharded_training {
  training_options settings;
  std::uint64_t window = 0;  ///< Of dice, whose E-step is `settings.counting`.
};

/// Tells apart any two models whose counts could differ, however their files are laid out.
std::uint64_t model_checksum(const model& hmm, std::uint64_t window);

shard_counts count_shard(const model& hmm, const genome& source,
                         std::vector<constrained_span> constraints, const std::string& name,
                         const sharded_training& job);

/// The sum of counts that were all taken under `hmm`, each of other sequence.
shard_counts sum_shards(const model& hmm, std::vector<shard_counts> parts,
                        const sharded_training& job);

struct sharded_progress {
  training_run run;
  /// The model to count under next. There is none once training has ended with `run.fitted`.
  std::optional<model> wanted;
};

/// Trains from `start` as one process would, but looks each pass up among `parts`, and stops at the
/// first that is not there. So the counts are all the state that acceleration needs. Counts that
/// training does not ask for, and passes over different shards, are errors.
sharded_progress train_from_counts(const model& start, std::vector<shard_counts> parts,
                                   const sharded_training& job);

}  // namespace dnadice::hmm
