#pragma once

#include "cli/command.hpp"

namespace dnadice::cli {

/// --model and what goes with it in `parametric`.
options parametric_decoding_options();
void run_parametric_decoding(const arguments& given);

}  // namespace dnadice::cli
