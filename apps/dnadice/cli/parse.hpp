#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::cli {

/// Parses the words after the command's name.
arguments parse(const command& chosen, const std::vector<std::string>& words);

/// What follows an error's message: its remedy as an option, if the command has that option.
std::string advice(const command& chosen, remedy way_out);

std::string help(const command& chosen);
/// The list of commands.
std::string overview();

}  // namespace dnadice::cli
