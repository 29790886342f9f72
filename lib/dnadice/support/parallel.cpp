#include "dnadice/support/parallel.hpp"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>

#include "dnadice/support/progress.hpp"

namespace dnadice {
namespace {

/// `work` as a part of this thread's job, on whichever thread it is called.
template <class Work>
auto in_this_job(const Work& work) {
  return [&work, job = current_job()](auto&& argument) {
    const job_scope scope(job);
    check_stop();
    return work(argument);
  };
}

}  // namespace

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work) {
  const auto task = in_this_job(work);
  if (count < 2 || thread_count() == 1) {
    for (std::size_t index = 0; index < count; ++index) task(index);
    return;
  }
  std::mutex mutex;
  std::atomic<std::size_t> first_failure = count;
  std::exception_ptr failure;
  // Isolation keeps a waiting thread from starting outer work on its thread-local buffers.
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(std::size_t{0}, count, [&](std::size_t index) {
      if (index > first_failure) return;
      try {
        task(index);
      } catch (...) {
        const std::scoped_lock lock(mutex);
        if (index < first_failure) {
          first_failure = index;
          failure = std::current_exception();
        }
      }
    });
  });
  if (failure) std::rethrow_exception(failure);
}

void parallel_in_order(std::size_t count,
                       const std::function<std::function<void()>(std::size_t)>& work) {
  const auto task = in_this_job(work);
  if (count < 2 || thread_count() == 1) {
    for (std::size_t index = 0; index < count; ++index) task(index)();
    return;
  }
  using rest = std::function<void()>;
  std::size_t next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  const auto number = [&](tbb::flow_control& control) {
    if (next == count || failed) control.stop();
    return next++;
  };
  const auto begin = [&](std::size_t index) -> rest {
    try {
      return task(index);
    } catch (...) {
      return [thrown = std::current_exception()] { std::rethrow_exception(thrown); };
    }
  };
  const auto finish = [&, job = current_job()](const rest& remainder) {
    try {
      const job_scope scope(job);
      if (!failed) remainder();
    } catch (...) {
      failure = std::current_exception();
      failed = true;
    }
  };
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_pipeline(
        2 * thread_count(),
        tbb::make_filter<void, std::size_t>(tbb::filter_mode::serial_in_order, number) &
            tbb::make_filter<std::size_t, rest>(tbb::filter_mode::parallel, begin) &
            tbb::make_filter<rest, void>(tbb::filter_mode::serial_in_order, finish));
  });
  if (failure) std::rethrow_exception(failure);
}

std::size_t thread_count() {
  return std::min<std::size_t>(
      tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism),
      tbb::this_task_arena::max_concurrency());
}

}  // namespace dnadice
