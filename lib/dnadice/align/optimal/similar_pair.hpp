#pragma once

#include <optional>

#include "dnadice/align/sweep/grid_rules.hpp"

namespace dnadice::align {

/// The global alignment that `path_tracer` would give, if the scores are plain and the pair has
/// so few changes that `furthest_reach` is quicker than the grid.
std::optional<alignment> align_if_similar(letter_pair pair, const grid_rules& rules);

}  // namespace dnadice::align
