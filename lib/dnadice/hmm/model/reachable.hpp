#pragma once

#include <vector>

#include "dnadice/hmm/model.hpp"

namespace dnadice::hmm {

/// Which states of the automaton a path can come to from the start or, `backwards`, can leave for
/// the end.
std::vector<bool> reachable_states(const model& hmm, bool backwards = false);

/// The states of the definition that no path comes to, or whose twins none does.
std::vector<std::size_t> unreachable_definitions(const model& hmm);

}  // namespace dnadice::hmm
