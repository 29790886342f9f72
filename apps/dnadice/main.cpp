#include <tbb/global_control.h>

#include <cstdio>
#include <new>
#include <optional>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "cli/manual.hpp"
#include "cli/messages.hpp"
#include "cli/parse.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice::cli {
namespace {

void run_command(const command& chosen, const std::vector<std::string>& words) {
  const arguments given = parse(chosen, words);
  if (given.has("help")) return fmt::print("{}", help(chosen));
  set_quiet(given.has("quiet"));
  std::optional<tbb::global_control> threads;
  if (given.has("threads")) {
    threads.emplace(tbb::global_control::max_allowed_parallelism,
                    given.integer("threads", 1, 4096));
  }
  const job_scope job({.on_progress = show_progress, .on_note = note});
  chosen.run(given);
  clear_progress();
}

void dispatch(const std::vector<std::string>& words) {
  if (words.empty()) throw usage_error("no command given\n\n{}", overview());
  const std::string& name = words.front();
  if (name == "help" && words.size() == 2 && commands().contains(words[1]))
    return fmt::print("{}", help(commands().at(words[1])));
  if (name == "--help" || name == "-h" || name == "help") return fmt::print("{}", overview());
  if (name == "--version") return fmt::print("dnadice {}\n", DNADICE_VERSION);
  if (name == "--man-page") return fmt::print("{}", man_page());
  if (name == "--bash-completion") return fmt::print("{}", bash_completion());
  if (!commands().contains(name)) throw usage_error("unknown command '{}'\n\n{}", name, overview());
  const command& chosen = commands().at(name);
  try {
    run_command(chosen, {words.begin() + 1, words.end()});
  } catch (const usage_error& failure) {
    throw usage_error("{}{}\nSee 'dnadice {} --help'.", failure.what(),
                      advice(chosen, failure.advice()), name);
  } catch (const error& failure) {
    throw error("{}{}", failure.what(), advice(chosen, failure.advice()));
  }
}

int report_failure(const char* message, int status) {
  clear_progress();
  std::fprintf(stderr, "dnadice: %s\n", message);
  return status;
}

}  // namespace
}  // namespace dnadice::cli

int main(int argc, char** argv) {
  using dnadice::cli::report_failure;
#ifdef __GLIBC__
  // Each task frees megabytes that the next needs, and faulting them in again costs more than its
  // work.
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
#endif
  try {
    dnadice::cli::dispatch({argv + 1, argv + argc});
    if (std::fflush(stdout) != 0) throw dnadice::error("standard output: cannot write");
    return 0;
  } catch (const dnadice::usage_error& failure) {
    return report_failure(failure.what(), 2);
  } catch (const std::bad_alloc&) {
    return report_failure("out of memory", 1);
  } catch (const std::exception& failure) {
    return report_failure(failure.what(), 1);
  }
}
