#pragma once

#include "dnadice/align/parametric.hpp"
#include "dnadice/output/report/parametric/region_figures.hpp"

namespace dnadice::output::report {

/// What `align` takes for "match", "space" and so on, if it is given no scores.
int default_score(std::string_view name);

/// The costs at which each vertex is best. The first vertex has the largest share.
///
/// Only the ratios of costs matter, so the axes are the last two costs as shares of all. Of three
/// costs, that shows the whole range, with areas in proportion to shares: in one plane, or in two
/// if the first cost takes either sign. Of more, the planes are sections through the largest
/// shares.
std::vector<region_map::plane> cost_planes(std::span<const align::vertex> vertices,
                                           const align::count_set& counts);

}  // namespace dnadice::output::report
