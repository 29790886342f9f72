#pragma once

#include <string>

#include "dnadice/hmm/model.hpp"

namespace dnadice::output {

/// Each state's share, mean length and composition, and the share and mean length of each label.
std::string hmm_description_text(const hmm::model& model);
std::string hmm_description_json(const hmm::model& model);

}  // namespace dnadice::output
