#pragma once

// Dice are trained by hmm/train.hpp, with an E-step of their own.

#include "dnadice/dice/mixture.hpp"
#include "dnadice/hmm/train.hpp"

namespace dnadice::dice {

/// For `hmm::training_set::lay_out`. See `counted_units` for the labels of a window.
hmm::counter_maker counting(std::uint64_t window);

/// The states of a hidden Markov model as equally likely dice.
mixture as_dice(const hmm::model& states, std::uint64_t window);

/// Throws if no amount of unlabelled sequence could tell the best parameters from others.
void require_identifiable(const mixture& start, const hmm::training_options& settings);

/// EM creeps along the weights of dice that are alike and are picked for each letter. Where it can,
/// this moves them to the maximum by Newton's method, for EM to confirm.
em::parameters solve_weights(const mixture& start, const genome& source,
                             const hmm::training_options& settings);

}  // namespace dnadice::dice
