#pragma once

#include <string_view>

#include "dnadice/align/scores.hpp"

namespace dnadice::testing {

/// SeqAn3's best global or semiglobal score, for plain bases and scores within a byte.
int seqan3_score(std::string_view query, std::string_view target, const align::scores& weights,
                 bool semiglobal);

}  // namespace dnadice::testing
