#pragma once

#include <cstddef>
#include <functional>

namespace dnadice {

/// Calls `work(0)` … `work(count - 1)` on oneTBB's threads. If calls throw, the exception of the
/// lowest index is rethrown, so that errors too are the same for every thread count. The calls
/// belong to the caller's `job_scope`, and none begins after its stop is requested.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work);

/// Like `parallel_for`, but each call returns the rest of its work, and these are run one at a time
/// in the order of their indices. Only a few are waiting at any time.
void parallel_in_order(std::size_t count,
                       const std::function<std::function<void()>(std::size_t)>& work);

/// The number of threads that `parallel_for` may use.
std::size_t thread_count();

}  // namespace dnadice
