#pragma once

// What `train` and `score` do when --model is a pair HMM.

#include "cli/command.hpp"
#include "dnadice/align/pair_hmm/pair_model.hpp"

namespace dnadice::cli {

void train_pair_model(const arguments& given, const model_value& file);
void score_pairs(const arguments& given, const model_value& file);

}  // namespace dnadice::cli
