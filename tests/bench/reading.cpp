// Times the readers and the BED writer in memory, beside the floor that each stands on.
// Usage: bench_reading FILE...

#include <fmt/core.h>
#include <isa-l/igzip_lib.h>
#include <tbb/global_control.h>

#include <algorithm>
#include <ctime>
#include <memory>

#include "dnadice/output/bed.hpp"
#include "dnadice/sequence/reader.hpp"
#include "dnadice/support/gzip.hpp"
#include "dnadice/support/input_file.hpp"

namespace {

using namespace dnadice;

double best_cpu_milliseconds(const std::function<void()>& work) {
  std::clock_t best = std::numeric_limits<std::clock_t>::max();
  for (int round = 0; round < 5; ++round) {
    const std::clock_t start = std::clock();
    work();
    best = std::min(best, std::clock() - start);
  }
  return 1e3 * static_cast<double>(best) / CLOCKS_PER_SEC;
}

/// Reads a file, inflates it with ISA-L alone if it is gzip, and drops the bytes.
void read_and_drop(const std::string& path) {
  raw_file file(path);
  std::string stored(128 << 10, 0);
  std::vector<std::uint8_t> text(512 << 10);
  const auto state = std::make_unique<inflate_state>();
  isal_inflate_init(state.get());
  state->crc_flag = ISAL_GZIP;
  std::size_t size = file.read(stored.data(), stored.size());
  const bool gzip = stored.starts_with(gzip_signature);
  for (; size > 0; size = file.read(stored.data(), stored.size())) {
    state->next_in = reinterpret_cast<std::uint8_t*>(stored.data());
    state->avail_in = size;
    while (gzip && state->avail_in > 0) {
      if (state->block_state == ISAL_BLOCK_FINISH) isal_inflate_reset(state.get());
      state->next_out = text.data();
      state->avail_out = text.size();
      if (isal_inflate(state.get()) != ISAL_DECOMP_OK) throw std::runtime_error("ISA-L failed");
    }
  }
}

void write_lines(std::uint64_t count) {
  output::output_file out("/dev/null");
  for (std::uint64_t at = 20'000'000; at < 20'000'000 + count; ++at) {
    output::write_bed(out, "chr20", at, at + 1, at % 2 == 0 ? "island" : "background");
  }
  out.commit();
}

}  // namespace

int main(int argc, char** argv) try {
  const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  fmt::print("file\tread_or_inflate_ms\tread_and_pack_ms\n");
  for (const std::string path : std::span(argv + 1, argc - 1)) {
    fmt::print("{}\t{:.1f}\t{:.1f}\n", path, best_cpu_milliseconds([&] { read_and_drop(path); }),
               best_cpu_milliseconds([&] { stream_genome({path}, {}, [](genome&) {}); }));
  }
  fmt::print("10 million BED lines: {:.1f} ms\n",
             best_cpu_milliseconds([] { write_lines(10'000'000); }));
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
