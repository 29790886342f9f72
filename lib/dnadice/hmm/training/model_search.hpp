#pragma once

#include <functional>
#include <vector>

#include "dnadice/hmm/train.hpp"
#include "dnadice/hmm/training/labels.hpp"

namespace dnadice::hmm {

/// A model to start from: `states` states on a ladder of GC content around the genome's own
/// composition, which take the `labels` in turn, if there are any.
model starting_model(const genome& source, std::size_t states, std::size_t order,
                     std::vector<std::string> labels, std::uint64_t seed);

/// The model with its states in the order of rising GC content, under the same names.
model ordered_by_gc(const model& hmm);

struct search_options {
  training_options training = {};
  std::size_t restarts = 1;  ///< Runs from each model: itself, then random changes of it.
  std::uint64_t seed = 1;
  bool hold_out = false;  ///< Chooses by the likelihood of a fifth of the data, rather than by BIC.
};

/// The best run from one of the models.
struct candidate {
  std::size_t run;
  std::size_t parameters;
  double log_likelihood;
  double bic;
  double held_out;  ///< Its log-likelihood, if any data were held out.
};

struct model_search {
  /// The restarts of each model in turn. With held-out data, a last run fits the winner to all.
  std::vector<training_run> runs;
  std::vector<candidate> candidates;  ///< One for each model, if there was a choice.
  std::size_t chosen = 0;             ///< Among the candidates.
  std::size_t result = 0;             ///< Among the runs.
};

/// The runs that `search_models` begins with.
std::vector<training_run> plan_runs(const std::vector<model>& starts,
                                    const search_options& settings);

/// Trains `runs`, which may be partly done, and chooses among them. `on_iteration` is shown all
/// runs, and the index of the current one.
model_search search_models(
    std::vector<training_run> runs, std::size_t models, const genome& source,
    const labelling& known, const search_options& settings,
    const std::function<void(const std::vector<training_run>&, std::size_t)>& on_iteration = {});

}  // namespace dnadice::hmm
