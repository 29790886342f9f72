#pragma once

#include <functional>

#include "dnadice/counts/exact/matrix.hpp"

namespace dnadice::counts {

/// Gives a point in each of at most a few thousand bounded chambers, one after another: the values
/// of the forms, whose signs are exact, and then the coordinates. Any thread may call it.
using chamber_batch = std::function<std::vector<double>()>;

/// Passes on batches that hold each bounded chamber once. They do not depend on the threads.
void for_each_chamber_batch(const rational_matrix& forms,
                            const std::function<void(chamber_batch)>& visit);

/// The number of bounded chambers, or a bound on it if they are too many to count.
struct chamber_count {
  double chambers;
  bool exact;
  bool fast;  ///< Whether the arrangement is a tower; see chambers.cpp.
};
chamber_count estimate_chambers(const rational_matrix& forms);

}  // namespace dnadice::counts
