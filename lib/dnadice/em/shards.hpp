#pragma once

// Training on more data than one machine holds. Each shard of it is counted by itself, and the
// steps are taken from the sums.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "dnadice/em/shard.hpp"
#include "dnadice/em/train.hpp"

namespace dnadice::em {

inline constexpr std::size_t most_dense_states = 256;

/// Counts are stored as those of a dense HMM of this size, or as a plain list if it has no states.
struct count_shape {
  std::size_t states = 0;
  std::size_t order = 0;
};

/// How the counts under one model are stored. It does not depend on how the model's file is laid
/// out, or on which of its zeros are written.
struct count_layout {
  std::uint64_t model;              ///< Tells apart any two models whose counts could differ.
  std::vector<std::size_t> places;  ///< The parameter of each stored count, or `no_place`.
  count_shape shape = {};
};

/// A count for each parameter above 0. `structure` is a checksum of all else that matters.
count_layout sparse_layout(const parameters& values, std::uint64_t structure);

struct sharded_model {
  parameter_space space;
  std::function<count_layout(const parameters&)> layout;
};

/// One pass under one model, over one shard or summed over several.
struct shard_counts {
  std::string source;   ///< For messages.
  std::uint64_t model;  ///< From its `count_layout`.
  em::method method;    ///< Never `accelerated`, which counts as `baum_welch` does.
  bool symmetric;
  std::vector<shard> shards;  ///< Sorted by `sequence`.
  pass_counts found;          ///< In the order of its `count_layout`.
  count_shape shape = {};

  bool is_labelled() const;
};

shard_counts count_shard(const sharded_model& model, shard identity, const e_step& data,
                         const training_options& settings);

/// The sum of counts that were all taken under `model`, each of other data.
shard_counts sum_shards(const sharded_model& model, std::vector<shard_counts> parts,
                        const training_options& settings);

struct sharded_progress {
  fit run;
  /// What to count under next. There is nothing once training has ended with `run.best`.
  std::optional<parameters> wanted = {};
};

/// Trains as one process would, but looks each pass up among `parts`, and stops at the first that
/// is not there. So the counts are all the state that acceleration needs. Counts that training does
/// not ask for, and passes over different shards, are errors.
sharded_progress train_from_counts(const sharded_model& model, std::vector<shard_counts> parts,
                                   const training_options& settings);

}  // namespace dnadice::em
