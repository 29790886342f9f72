#pragma once

// What `train` needs for mixtures of dice.

#include "cli/command.hpp"
#include "dnadice/hmm/train.hpp"

namespace dnadice::cli {

/// --dice, --pick and --window.
options dice_options();
/// The `mixture::window` that they give, if any.
std::optional<std::uint64_t> chosen_window(const arguments& given);

/// Makes dice of the models to start from, and has `settings` count them so.
void prepare_dice(const arguments& given, std::uint64_t window, const genome& source,
                  std::vector<hmm::model>& starts, hmm::training_options& settings);

}  // namespace dnadice::cli
