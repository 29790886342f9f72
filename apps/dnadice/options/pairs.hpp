#pragma once

// The options and inputs of the commands that take pairs of sequences.

#include "cli/command.hpp"
#include "dnadice/align/pairs.hpp"

namespace dnadice::cli {

/// --match, --mismatch, --transition, --transversion, --space and --gap.
options score_options();
align::scores chosen_scores(const arguments& given);

align::pair_list read_pairs(const arguments& given, bool keep_dashes = false);

}  // namespace dnadice::cli
