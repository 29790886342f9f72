#pragma once

#include "cli/command.hpp"
#include "dnadice/model/training.hpp"

namespace dnadice::cli {

/// The options of `train` that say how to train, and what they were given as.
options training_method_options();
em::search_options read_search_options(const arguments& given);

/// Those that give labels.
options label_options();
hmm::labelling read_labelling(const arguments& given);

/// The inputs, as training reads them.
read_options training_input(const arguments& given);

/// Says how training ended.
void note_convergence(const em::fit& run);

}  // namespace dnadice::cli
