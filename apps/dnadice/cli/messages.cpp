#include "cli/messages.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <mutex>

namespace dnadice::cli {
namespace {

using message_clock = std::chrono::steady_clock;

std::mutex terminal;
std::vector<std::string> notes;
bool silenced = false;
bool progress_shown = false;
message_clock::time_point last_shown = message_clock::now();

}  // namespace

void set_quiet(bool quiet) { silenced = quiet; }

void show_progress(std::string_view line) {
  static const bool interactive = isatty(STDERR_FILENO) != 0;
  if (silenced || !interactive) return;
  const std::scoped_lock lock(terminal);
  if (message_clock::now() - last_shown < std::chrono::milliseconds(200)) return;
  last_shown = message_clock::now();
  progress_shown = true;
  fmt::print(stderr, "\r\033[K{:.79}\r", line);
}

void clear_progress() {
  const std::scoped_lock lock(terminal);
  if (progress_shown) std::fputs("\033[K", stderr);
  progress_shown = false;
}

void note(std::string_view text) {
  clear_progress();
  const std::scoped_lock lock(terminal);
  notes.emplace_back(text);
  if (!silenced) fmt::print(stderr, "dnadice: {}\n", text);
}

std::vector<std::string> notes_so_far() {
  const std::scoped_lock lock(terminal);
  return notes;
}

}  // namespace dnadice::cli
