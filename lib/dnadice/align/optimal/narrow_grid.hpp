// A short sequence against a long one, whichever is the query.
#pragma once

#include "dnadice/align/sweep/grid_rules.hpp"

namespace dnadice::align {

bool is_narrow(letter_pair pair, const grid_rules& rules);

/// The alignment that `path_tracer` gives or, unless it is `traced`, only its score.
alignment align_narrow(letter_pair pair, const grid_rules& rules, bool traced);

}  // namespace dnadice::align
