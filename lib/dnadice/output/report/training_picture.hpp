#pragma once

#include "dnadice/align/pair_hmm/pair_train.hpp"
#include "dnadice/hmm/training/model_search.hpp"
#include "dnadice/output/report/page.hpp"

namespace dnadice::output::report {

/// `result` is the model as it was saved, and `model_file` its text.
picture draw_training(const hmm::model_search& search, const hmm::search_options& settings,
                      const hmm::model& result, bool is_dice, std::string_view model_file);
picture draw_training(const align::trained_pair_model& trained);

}  // namespace dnadice::output::report
