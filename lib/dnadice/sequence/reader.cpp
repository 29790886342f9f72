#include "dnadice/sequence/reader.hpp"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>

#include "dnadice/sequence/formats/formats.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/parallel.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice {
namespace {

/// Unwinds the reading thread when its batches are no longer wanted.
struct reading_stopped {};

/// Corrupt gzip can inflate to garbage long before its checksum shows the true cause.
void throw_if_corrupt_soon(input_file& file) {
  constexpr std::size_t patience = 64 << 20;
  for (std::size_t read = 0; read < patience && !file.peek().empty();) read += file.next().size();
}

void read_through(input_file& file, record_sink& sink, const std::stop_token& stop) {
  const block_source blocks = [&] {
    if (stop.stop_requested()) throw reading_stopped();
    check_stop();
    return file.next();
  };
  try {
    parse_any_format(blocks, sink);
  } catch (const format_error&) {
    if (file.compressed() && file.stored().seekable()) throw_if_corrupt_soon(file);
    throw;
  }
}

void read_input(input_file& file, record_sink& sink, const std::stop_token& stop) {
  sink.begin_input(file.path());
  const bool seekable = file.stored().seekable() && sink.options().alphabet.is_dna();
  if (seekable && !file.compressed() && is_two_bit(file.peek())) {
    parse_two_bit({}, &file.stored(), sink);
  } else if (!seekable || sink.options().regions.empty() || !read_indexed_fasta(file, sink)) {
    read_through(file, sink, stop);
  }
  sink.end_input();
}

void read_paths(const std::vector<std::string>& paths, record_sink& sink,
                const std::stop_token& stop) {
  if (std::ranges::count(paths, "-") > 1) throw usage_error("'-' can be read only once");
  for (const std::string& path : paths) {
    input_file file(path);
    read_input(file, sink, stop);
  }
}

/// Passes batches from one thread to another. A batch is accepted only when the one before has
/// been dealt with, so that at most two are in memory.
class batch_relay {
 public:
  void put(genome& batch, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    if (!changed_.wait(lock, stop, [&] { return !batch_; })) throw reading_stopped();
    batch_ = std::move(batch);
    changed_.notify_all();
  }

  void close(const std::exception_ptr& failure) {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    failure_ = failure;
    changed_.notify_all();
  }

  void drain(const std::function<void(genome&)>& visit) {
    std::unique_lock lock(mutex_);
    for (;;) {
      changed_.wait(lock, [&] { return batch_ || closed_; });
      if (!batch_) break;
      lock.unlock();
      visit(*batch_);
      lock.lock();
      batch_.reset();
      changed_.notify_all();
    }
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::optional<genome> batch_;
  bool closed_ = false;
  std::exception_ptr failure_;
};

void stream_batches(const std::function<void(record_sink&, const std::stop_token&)>& read,
                    const read_options& options, const std::function<void(genome&)>& visit) {
  const auto read_into = [&](const std::function<void(genome&)>& deliver,
                             const std::stop_token& stop) {
    record_sink sink(options, deliver);
    read(sink, stop);
    genome last = sink.finish();
    if (!last.records.empty()) deliver(last);
  };
  if (thread_count() == 1) return read_into(visit, {});
  batch_relay relay;
  // A thread of its own, not a task: it blocks on pipes and on the relay.
  const std::jthread reader([&, job = current_job()](const std::stop_token& stop) {
    const job_scope inherited(job);
    try {
      read_into([&](genome& batch) { relay.put(batch, stop); }, stop);
      relay.close(nullptr);
    } catch (...) {
      relay.close(std::current_exception());
    }
  });
  relay.drain(visit);
}

}  // namespace

genome read_genome(const std::vector<std::string>& inputs, const read_options& options) {
  record_sink sink(options);
  read_paths(inputs, sink, {});
  return sink.finish();
}

void stream_genome(const std::vector<std::string>& inputs, const read_options& options,
                   const std::function<void(genome&)>& visit) {
  stream_batches(std::bind_front(read_paths, std::cref(inputs)), options, visit);
}

void stream_genome(input_file& input, const read_options& options,
                   const std::function<void(genome&)>& visit) {
  stream_batches(std::bind_front(read_input, std::ref(input)), options, visit);
}

}  // namespace dnadice
