// A short query against a long target.
#pragma once

#include "dnadice/align/sweep/grid_rules.hpp"

namespace dnadice::align {

bool has_long_target(letter_pair pair, const grid_rules& rules);

/// The alignment that `path_tracer` gives or, unless it is `traced`, only its score.
alignment align_long_target(letter_pair pair, const grid_rules& rules, bool traced);

}  // namespace dnadice::align
