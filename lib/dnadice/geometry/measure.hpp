#pragma once

#include <optional>
#include <vector>

#include "dnadice/geometry/hull.hpp"

namespace dnadice::geometry {

/// The volume of a cone's section where the magnitudes of the costs sum to 1. An orthant has 1.
double volume(const normal_cone& cone, std::size_t dimension);
double volume(const range& costs);

/// Costs inside the cone, whatever its dimension.
vector sum_of_rays(const normal_cone& cone);

/// Small integer costs near the middle of the cone and on none of its walls, if it has any such.
std::optional<vector> interior_costs(const normal_cone& cone, std::size_t dimension);

/// Costs in the range such that whatever is best anywhere in it is best at one of them.
std::vector<vector> critical_costs(const fan& cones, const range& costs);

}  // namespace dnadice::geometry
