#pragma once

#include <boost/align/aligned_allocator.hpp>
#include <vector>

namespace dnadice {

/// Starts on a cache line, so that no SIMD load straddles two.
using aligned_doubles = std::vector<double, boost::alignment::aligned_allocator<double, 64>>;

}  // namespace dnadice
