#include "dnadice/support/progress.hpp"

#include <atomic>

#include "catch.hpp"
#include "dnadice/support/parallel.hpp"

using namespace dnadice;

TEST_CASE("tasks report to the scope of their caller, and only while it lives") {
  std::atomic<int> lines = 0;
  const auto work = [] {
    parallel_for(20, [](std::size_t) {
      parallel_in_order(5, [](std::size_t) {
        report_progress("begun");
        return [] { report_progress("finished"); };
      });
    });
  };
  {
    const job_scope job({.on_progress = [&](std::string_view) { ++lines; }});
    work();
  }
  work();
  CHECK(lines == 200);
}

TEST_CASE("a stop ends a parallel loop after the tasks that have begun") {
  std::stop_source source;
  const job_scope job({.stop = source.get_token()});
  std::atomic<std::size_t> begun = 0;
  const auto task = [&](std::size_t) {
    ++begun;
    source.request_stop();
  };
  CHECK_THROWS_AS(parallel_for(100'000, task), stopped);
  CHECK(begun <= thread_count());
}
