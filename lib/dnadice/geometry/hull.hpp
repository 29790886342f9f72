// Exact polytopes that are known only through an oracle for their best points (Huggins 2006).
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "dnadice/geometry/fan.hpp"
#include "dnadice/geometry/pocket.hpp"

namespace dnadice::geometry {

struct question {
  vector costs;
  /// Holds every best point, if the hull knows that much.
  std::optional<pocket> within = std::nullopt;
};

/// Gives a point of least total cost for each question. Ties may go any way.
using oracle = std::function<std::vector<point>(std::span<const question>)>;

struct hull_options {
  /// The oracle likes this many questions at once, and `workers` threads may ask it together. If it
  /// is exact, the result depends on neither.
  std::size_t batch = 1;
  std::size_t workers = 1;
  /// If the oracle gains by pockets: what is known of its points.
  std::optional<point_limits> limits = std::nullopt;
  /// If it gains by many questions that are alike: a number below 2^12 for each region of costs. It
  /// is then asked several batches at once, of few regions.
  std::function<std::uint32_t(const vector& costs)> region_of = {};
  std::size_t most_vertices = SIZE_MAX;  ///< More than this is an `error`.
};

/// The range must have an interior.
fan normal_fan(const range& costs, const oracle& best, const hull_options& options);

/// Where a given point comes nearest to being the best.
struct approach {
  /// The least that it costs more than the best, among costs that sum to 1. It is 0 if `cone`
  /// holds the costs for which it is best; otherwise the cone has no walls.
  integer excess_numerator = 0;
  integer excess_denominator = 1;
  normal_cone cone;
};

/// Builds only as much of the hull as it takes. The range's costs must not be negative.
approach nearest_approach(const point& given, const range& costs, const oracle& best,
                          const hull_options& options);

}  // namespace dnadice::geometry
