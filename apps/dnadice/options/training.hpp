#pragma once

#include "cli/command.hpp"
#include "dnadice/hmm/training/model_search.hpp"

namespace dnadice::cli {

/// The options of `train` that say how to train, and what they were given as.
options training_method_options();
hmm::search_options read_search_options(const arguments& given);

/// Those that give labels.
options label_options();
hmm::labelling read_labelling(const arguments& given);

/// Says how training ended, given the objective after each pass.
void note_convergence(bool converged, std::span<const double> objectives);

}  // namespace dnadice::cli
