#pragma once

// A summary is a row or column that was worked out from the counts, such as a mean or a percentage.

#include "dnadice/counts/table.hpp"

namespace dnadice::counts {

/// The table without its summaries, and then with them, unless name and values both give one away.
/// An "Average" that counts follow may be a rating. `leaves_out` settles which comes into use.
std::vector<table> readings_of_summaries(table whole, std::optional<bool> leaves_out);

}  // namespace dnadice::counts
