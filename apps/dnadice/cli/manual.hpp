#pragma once

// What is made from the definitions of the commands, besides --help.

#include <string>

namespace dnadice::cli {

/// dnadice(1), in roff.
std::string man_page();
std::string bash_completion();

}  // namespace dnadice::cli
