#pragma once

// The options and inputs of the commands that take pairs of sequences.

#include <algorithm>

#include "cli/command.hpp"
#include "dnadice/align/pairs.hpp"
#include "dnadice/align/score_settings.hpp"

namespace dnadice::cli {

/// The enumerator in the place that the option's value has among `names`.
template <class Enum>
Enum chosen_among(const arguments& given, std::string_view option,
                  std::initializer_list<std::string_view> names) {
  return static_cast<Enum>(std::ranges::find(names, given.text(option)) - names.begin());
}

/// --match, --mismatch, --transition, --transversion, --space and --gap.
options score_options();
align::score_settings typed_scores(const arguments& given);
align::scores chosen_scores(const arguments& given);

/// --mode and --strand.
options mode_options();
align::mode chosen_mode(const arguments& given);
align::strand chosen_strand(const arguments& given);

/// --pairs. A command without it pairs in order.
options pair_options();
align::pair_list read_pairs(const arguments& given, bool keep_dashes = false);
align::pair_source open_pairs(const arguments& given);

}  // namespace dnadice::cli
