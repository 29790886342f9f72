#include "dnadice/support/progress.hpp"

#include <utility>

namespace dnadice {
namespace {

thread_local const job_control* innermost_job = nullptr;

}  // namespace

job_scope::job_scope(job_control control)
    : own_(std::move(control)), outer_(std::exchange(innermost_job, &own_)) {}

job_scope::job_scope(const job_control* inherited)
    : outer_(std::exchange(innermost_job, inherited)) {}

job_scope::~job_scope() { innermost_job = outer_; }

const job_control* current_job() { return innermost_job; }

void check_stop() {
  if (innermost_job != nullptr && innermost_job->stop.stop_requested()) throw stopped();
}

void report_progress(std::string_view line) {
  check_stop();
  if (innermost_job != nullptr && innermost_job->on_progress) innermost_job->on_progress(line);
}

void report_note(std::string_view text) {
  if (innermost_job != nullptr && innermost_job->on_note) innermost_job->on_note(text);
}

}  // namespace dnadice
