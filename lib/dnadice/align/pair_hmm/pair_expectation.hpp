// The E-step of a pair HMM.
#pragma once

#include <span>
#include <vector>

#include "dnadice/align/pair_hmm/pair_model.hpp"
#include "dnadice/align/pairs.hpp"

namespace dnadice::align {

struct pair_expectation {
  double log_likelihood = 0;
  /// How often each probability is expected to be used.
  std::vector<double> counts = std::vector<double>(pair_model::size);
};

/// The counts are 0, and the log-likelihood −∞, if the model cannot emit the pair.
pair_expectation expected_counts(const pair_model& model, letter_pair pair);

/// Summed in the order of the input. A pair that the model cannot emit is an `error`.
pair_expectation expected_counts(const pair_model& model, const pair_list& pairs);

[[noreturn]] void report_impossible(const sequence_pair& pair);

}  // namespace dnadice::align
