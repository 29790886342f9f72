#pragma once

// The options with which `count` and `mle` say what to count.

#include "cli/command.hpp"
#include "dnadice/counts/counting/data.hpp"

namespace dnadice::cli {

inline constexpr option max_points_option{
    "max-points", "N", "refuse a model with more critical points than this", "250000"};

/// --words, --pairs, --columns, --group and --step, and `genome_options()`.
options tally_options();

counts::data_options counting_options(const arguments& given);

}  // namespace dnadice::cli
