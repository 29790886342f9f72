#pragma once

#include "dnadice/counts/exact/matrix.hpp"

namespace dnadice::counts {

/// Of the cone over some points, the least face that holds all that have a count. Returns a normal
/// that is exactly 0 on the face, and positive on all the other points.
rational_vector face_normal(const rational_matrix& points, std::span<const double> counts);

}  // namespace dnadice::counts
