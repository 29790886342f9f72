#pragma once

#include "dnadice/output/report/drawing/chart.hpp"

namespace dnadice::output::report {

/// States on a circle, coloured by label, with an arrow for each move. Of too many states for that,
/// a heat map of where each leads.
figure state_diagram(const named_matrix& moves, std::span<const std::string> labels);

}  // namespace dnadice::output::report
