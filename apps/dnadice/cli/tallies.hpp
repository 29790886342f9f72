#pragma once

// The options with which `count` and `mle` say what to count.

#include "cli/command.hpp"
#include "dnadice/likelihood/counting/data.hpp"

namespace dnadice::cli {

/// --words, --pairs, --columns, --group and --step, and `genome_options()`.
options tally_options();

likelihood::data_options counting_options(const arguments& given);

}  // namespace dnadice::cli
