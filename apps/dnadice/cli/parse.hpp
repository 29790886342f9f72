#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"

namespace dnadice::cli {

/// Parses the words after the command's name.
arguments parse(const command& chosen, const std::vector<std::string>& words);

std::string help(const command& chosen);
/// The list of commands.
std::string overview();

}  // namespace dnadice::cli
