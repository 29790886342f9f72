#pragma once

// Training for every kind of model: in one process, or as one job of many.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "dnadice/model/any_model.hpp"

namespace dnadice {

/// The file that lets interrupted training go on.
struct checkpoint_options {
  std::string path = {};  ///< Empty if nothing is to be saved.
  double delay = 0;       ///< Seconds of training before the first save.
  bool resume = false;    ///< Goes on from the file, if there is one.
};

struct training_job {
  em::search_options search = {};
  hmm::labelling labels = {};
  checkpoint_options checkpoint = {};
};

struct trained_model {
  model_ptr model;
  em::search_result search;
  /// A file that was saved or resumed, and is of no use once the model is stored. May be empty.
  std::string checkpoint = {};
  /// If the switches were set for a scale, the mean length of the segments in the training data.
  std::optional<double> mean_length = {};

  const em::run& run() const { return search.runs[search.result]; }
};

/// Trains each of `starts`, and keeps the best.
trained_model train(const std::vector<model_ptr>& starts, const dataset& data,
                    const training_job& job = {});

/// Models that training makes for itself.
struct fresh_start {
  std::size_t fewest = 2;  ///< States or dice. Each number up to `most` is tried.
  std::size_t most = fewest;
  std::size_t order = 0;
  /// Makes them dice, which are picked for this many letters.
  std::optional<std::uint64_t> window = {};
  /// For an HMM without labels: the mean length of its decoded segments, or 0 for plain maximum
  /// likelihood. By default they average at least `least_default_scale`.
  std::optional<std::uint64_t> scale = {};
  /// Where the switches are set for a scale, these replace the job's own. A sum over all paths
  /// would fit the states to switches that the best path never makes, and closer emissions would
  /// move no boundary.
  em::method method_at_scale = em::method::viterbi;
  double tolerance_at_scale = 1e-6;
};

inline constexpr std::uint64_t least_default_scale = 1000;

/// The states come out in the order of rising GC.
trained_model train(const fresh_start& start, const genome& source, const training_job& job = {});

/// One pass over one shard. `name` is for messages.
em::shard_counts count_shard(const any_model& model, const dataset& data, std::string_view name,
                             const hmm::labelling& known, const em::training_options& settings);

/// See em/shards.hpp for these two.
em::shard_counts sum_shards(const any_model& model, std::vector<em::shard_counts> parts,
                            const em::training_options& settings);
em::sharded_progress train_from_counts(const any_model& start, std::vector<em::shard_counts> parts,
                                       const em::training_options& settings);

}  // namespace dnadice
