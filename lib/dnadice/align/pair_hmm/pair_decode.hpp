#pragma once

#include <vector>

#include "dnadice/align/alignment.hpp"
#include "dnadice/align/pair_hmm/pair_model.hpp"
#include "dnadice/support/random.hpp"

namespace dnadice::align {

enum class pair_method {
  viterbi,
  /// The most correctly paired letters in expectation (Holmes and Durbin 1998), of the paths
  /// that the model allows.
  expected_accuracy,
  sample  ///< Drawn from the posterior.
};

/// What a pair HMM says of an alignment.
struct support {
  double log_likelihood = 0;   ///< Of the pair, over all alignments.
  double log_probability = 0;  ///< Of the pair with this alignment.
  /// For each column: the posterior that its two letters are paired, or that its one is not.
  std::vector<double> columns = {};
};

struct decoded_pair {
  alignment path;  ///< Its score is that under `to_scores(model)`.
  support belief;
};

/// The path is empty, and the likelihood −∞, if the model cannot emit the pair. Only `sample`
/// uses `random`.
decoded_pair decode(const pair_model& model, letter_pair pair, pair_method method,
                    random_numbers random = random_numbers(0));

}  // namespace dnadice::align
