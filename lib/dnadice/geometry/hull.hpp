// Exact polytopes that are known only through an oracle for their best points (Huggins 2006).
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "dnadice/geometry/range.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice::geometry {

struct question {
  vector costs;
  /// The oracle may overlook points whose `hull_options::limited_axis` is above this.
  std::int64_t limit = INT64_MAX;
};

/// Gives a point of least total cost for each question. Ties may go any way.
using oracle = std::function<std::vector<point>(std::span<const question>)>;

struct hull_options {
  /// The oracle likes this many questions at once, and `workers` threads may ask it together. If it
  /// is exact, the result depends on neither.
  std::size_t batch = 1;
  std::size_t workers = 1;
  /// A coordinate whose limit saves the oracle work, and the box from 0 that holds every point.
  std::optional<std::size_t> limited_axis = std::nullopt;
  point box = {};
  std::size_t most_vertices = SIZE_MAX;  ///< More than this is an `error`.
  progress on_progress = {};
};

/// A point and the costs in the range for which it is best: its normal cone.
struct region {
  point vertex;
  std::vector<vector> rays;   ///< The cone is their non-negative combinations. Sorted.
  std::vector<vector> walls;  ///< It is also where normal·costs ≥ 0 for each of these.
};

/// The vertices that are the only best for some costs in the range, in rising order.
/// The range must have an interior.
std::vector<region> normal_fan(const range& costs, const oracle& best, const hull_options& options);

/// Where a given point comes nearest to being the best.
struct approach {
  /// The least that it costs more than the best, among costs that sum to 1. It is 0 if `cone`
  /// holds the costs for which it is best; otherwise the cone has no walls.
  integer excess_numerator = 0;
  integer excess_denominator = 1;
  region cone;
};

/// Builds only as much of the hull as it takes. The range's costs must not be negative.
approach nearest_approach(const point& given, const range& costs, const oracle& best,
                          const hull_options& options);

/// The vertices of the convex hull of `points`, in rising order.
std::vector<point> extreme_points(std::span<const point> points);

}  // namespace dnadice::geometry
