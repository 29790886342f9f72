#include "dnadice/support/wavefront.hpp"

#include <tbb/parallel_for_each.h>
#include <tbb/task_arena.h>

#include <array>
#include <atomic>
#include <vector>

#include "dnadice/support/parallel.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice {

void parallel_wavefront(std::size_t rows, std::size_t columns,
                        const std::function<void(std::size_t, std::size_t)>& work) {
  if (rows < 2 || columns < 2 || thread_count() == 1) {
    for (std::size_t place = 0; place < rows * columns; ++place)
      work(place / columns, place % columns);
    return;
  }
  const job_control* const job = current_job();
  std::vector<std::atomic<bool>> half_ready(rows * columns);
  const auto run = [&](std::size_t place, tbb::feeder<std::size_t>& ready) {
    const job_scope inner(job);
    const std::size_t row = place / columns;
    const std::size_t column = place % columns;
    work(row, column);
    if (column + 1 < columns && (row == 0 || half_ready[place + 1].exchange(true)))
      ready.add(place + 1);
    if (row + 1 < rows && (column == 0 || half_ready[place + columns].exchange(true)))
      ready.add(place + columns);
  };
  const std::array<std::size_t, 1> first{0};
  tbb::this_task_arena::isolate([&] { tbb::parallel_for_each(first, run); });
}

}  // namespace dnadice
