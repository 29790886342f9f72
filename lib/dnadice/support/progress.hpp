#pragma once

#include <exception>
#include <functional>
#include <stop_token>
#include <string_view>

namespace dnadice {

/// Receives a one-line account of long work, from any thread. May be empty.
using progress = std::function<void(std::string_view)>;

/// How a caller watches and stops long work.
struct job_control {
  std::stop_token stop = {};
  progress on_progress = {};  ///< Each line replaces the last.
  progress on_note = {};      ///< What the user should know of the result.
};

/// Ends work whose stop was requested. It is no `error`, so that no handler of bad data takes it.
class stopped : public std::exception {
 public:
  const char* what() const noexcept override { return "stopped"; }
};

/// While it lives, the library's calls on this thread, and their tasks on others, obey `control`.
class job_scope {
 public:
  explicit job_scope(job_control control);
  /// Continues another thread's `current_job()` on this one.
  explicit job_scope(const job_control* inherited);
  job_scope(const job_scope&) = delete;
  job_scope& operator=(const job_scope&) = delete;
  ~job_scope();

 private:
  job_control own_;
  const job_control* outer_;
};

/// That of the innermost scope, or null.
const job_control* current_job();

/// Throws `stopped` if a stop was requested. `parallel_for` calls it before each task; any other
/// loop that may run for long calls it several times a second.
void check_stop();

/// Calls `check_stop` too.
void report_progress(std::string_view line);
void report_note(std::string_view text);

}  // namespace dnadice
