#pragma once

#include <vector>

#include "dnadice/hmm/model.hpp"

namespace dnadice::hmm {

/// What a state emits in the long run.
struct state_composition {
  double gc;
  double cpg_ratio;  ///< CpG observed over expected.
};
state_composition composition_of(const model& hmm, std::size_t state);

/// The long-run share of the letters in each state, from the model's start. A path that ends begins
/// again.
std::vector<double> stationary_shares(const model& hmm);

/// The mean number of letters that a visit to a state lasts; ∞ if it is never left.
double mean_length(const model& hmm, std::size_t state);
/// The same for a run of one label, in the long run.
double mean_label_length(const model& hmm, std::size_t label, const std::vector<double>& shares);

}  // namespace dnadice::hmm
