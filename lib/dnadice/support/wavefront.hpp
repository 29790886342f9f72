#pragma once

#include <cstddef>
#include <functional>

namespace dnadice {

/// Calls `work(row, column)` for each place of a table, on oneTBB's threads, as soon as the calls
/// above it and left of it have returned.
void parallel_wavefront(std::size_t rows, std::size_t columns,
                        const std::function<void(std::size_t, std::size_t)>& work);

}  // namespace dnadice
