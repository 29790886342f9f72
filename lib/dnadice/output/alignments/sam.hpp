#pragma once

#include <string>

#include "dnadice/align/batch.hpp"

namespace dnadice::output {

std::string sam_header(align::pair_source& pairs);
std::string sam_line(const align::sequence_pair& pair, const align::aligned_pair& result,
                     const align::scores& weights);

}  // namespace dnadice::output
