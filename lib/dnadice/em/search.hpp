#pragma once

// Restarts, and the choice among models of several sizes.

#include <functional>
#include <span>
#include <vector>

#include "dnadice/em/train.hpp"
#include "dnadice/support/random.hpp"

namespace dnadice::em {

struct search_options {
  training_options training = {};
  std::size_t restarts = 1;  ///< Runs from each model: itself, then random changes of it.
  std::uint64_t seed = 1;
  bool hold_out = false;  ///< Chooses by the likelihood of a fifth of the data, rather than by BIC.
};

enum class data_part : std::uint8_t { all, kept, held_out };

/// One of the models to choose among.
struct contender {
  std::size_t size;  ///< Its states or dice.
  parameter_space space;
  std::function<e_step(data_part, const training_options&)> lay_out;
  /// How it is trained. It is judged as the search's own options say.
  training_options training;
};

struct run : fit {
  std::size_t contender = 0;
  std::size_t size = 0;  ///< The contender's.
};

/// The best run of a contender.
struct finalist {
  std::size_t run;
  std::size_t parameters;
  double log_likelihood;
  double bic;
  double held_out;  ///< Its log-likelihood, if any data were held out.
};

struct search_result {
  /// The restarts of each contender in turn. With held-out data, a last run fits the winner to all.
  std::vector<run> runs;
  bool hold_out = false;
  std::vector<finalist> finalists = {};  ///< One for each contender, if there was a choice.
  std::size_t chosen = 0;                ///< Among the finalists.
  std::size_t result = 0;                ///< Among the runs.
};

/// Multiplies each emission by up to e^spread, either way, and all else by up to e^(4 spread).
void perturb(parameters& values, std::span<const std::size_t> emissions, double spread,
             random_numbers& random);

/// The runs that `search` begins with.
std::vector<run> plan_runs(std::span<const contender> models, const search_options& settings);

/// Trains `runs`, which may be partly done, and chooses among them.
search_result search(std::vector<run> runs, std::span<const contender> models,
                     const search_options& settings,
                     const std::function<void(std::span<const run>)>& on_iteration = {});

}  // namespace dnadice::em
