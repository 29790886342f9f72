#pragma once

#include <cstddef>
#include <functional>

namespace dnadice {

/// Calls `work(0)` … `work(count - 1)` on oneTBB's threads. If calls throw, the exception of the
/// lowest index is rethrown, so that errors too are the same for every thread count.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work);

/// The number of threads that `parallel_for` may use.
std::size_t thread_count();

}  // namespace dnadice
