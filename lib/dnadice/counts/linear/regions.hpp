#pragma once

#include <functional>

#include "dnadice/counts/exact/matrix.hpp"

namespace dnadice::counts {

/// Gives a point in each of at most a few thousand bounded regions, one after another: the values
/// of the forms, whose signs are exact, and then the coordinates. Any thread may call it.
using region_batch = std::function<std::vector<double>()>;

/// Passes on batches that hold each bounded region once. They do not depend on the threads.
void for_each_region_batch(const rational_matrix& forms,
                           const std::function<void(region_batch)>& visit);

/// The number of bounded regions, or a bound on it if they are too many to count.
struct region_count {
  double regions;
  bool exact;
  bool fast;  ///< Whether the arrangement is a tower; see regions.cpp.
};
region_count estimate_regions(const rational_matrix& forms);

}  // namespace dnadice::counts
