#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace dnadice::cli {

void set_quiet(bool quiet);

/// Shows a passing line on standard error, if that is a terminal. Fits `dnadice::progress`.
void show_progress(std::string_view line);
void clear_progress();

/// Writes "dnadice: TEXT" to standard error, unless quiet.
void note(std::string_view text);
/// Quiet or not.
std::vector<std::string> notes_so_far();

}  // namespace dnadice::cli
