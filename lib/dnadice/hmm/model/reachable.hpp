#pragma once

#include <vector>

#include "dnadice/hmm/model.hpp"

namespace dnadice::hmm {

/// Which states of the automaton a path can come to from the start or, `backwards`, can leave for
/// the end.
std::vector<bool> reachable_states(const model& hmm, bool backwards = false);

/// The states that a path can come back to, among them any that are silent. Empty if a path can
/// leave some of those for others and not return, as in a model that goes from left to right.
std::vector<bool> recurrent_states(const model& hmm);

/// The states of the definition that no path comes to, or whose twins none does.
std::vector<std::size_t> unreachable_definitions(const model& hmm);

}  // namespace dnadice::hmm
