#pragma once

#include <string_view>

#include "dnadice/align/pair_hmm/pair_model.hpp"
#include "dnadice/dice/mixture.hpp"
#include "dnadice/em/search.hpp"
#include "dnadice/output/report/page/page.hpp"

namespace dnadice::output::report {

/// The runs of a search, with the text of the model that it ended with.
picture draw_training(const em::search_result& search, std::string_view model_file);

/// The same with figures of that model.
picture draw_training(const em::search_result& search, std::string_view model_file,
                      const hmm::model& result);
picture draw_training(const em::search_result& search, std::string_view model_file,
                      const dice::mixture& result);
picture draw_training(const em::search_result& search, std::string_view model_file,
                      const align::pair_model& result);

}  // namespace dnadice::output::report
