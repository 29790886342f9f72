// Sensitivity analysis: how far costs can move before another point is the best.
#pragma once

#include <span>
#include <vector>

#include "dnadice/geometry/hull.hpp"

namespace dnadice::geometry {

/// A multiple of a direction. It is endless if the denominator is 0.
struct step_length {
  integer numerator = 1;
  integer denominator = 0;
};

/// How far `costs`, for which `given` is a best point, can move in each direction before it no
/// longer is one, or they leave the range's closure.
std::vector<step_length> sensitivity(const point& given, const vector& costs,
                                     std::span<const vector> directions, const range& allowed,
                                     const oracle& best, const hull_options& options);

}  // namespace dnadice::geometry
