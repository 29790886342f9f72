#pragma once

#include <string>

#include "dnadice/align/pair_hmm/pair_model.hpp"

namespace dnadice::output {

std::string pair_description_text(const align::pair_model& model);
std::string pair_description_json(const align::pair_model& model);

}  // namespace dnadice::output
