// Which states of a gene model do what. A user may change all else about it.
#pragma once

#include <string_view>
#include <vector>

#include "dnadice/genes/genetic_code.hpp"
#include "dnadice/hmm/model.hpp"

namespace dnadice::genes {

/// An index in `hmm.states()`. Throws an `error` if there is no such state.
std::size_t state_named(const hmm::model& hmm, std::string_view name);

/// The states of one strand, `+` or `-`, that end a codon within a gene: those that forbid TAA.
std::vector<std::size_t> codon_ends(const hmm::model& hmm, char strand);

/// Changes which codons a gene may hold, and which end it. `stop2` emits a stop's second letter.
void set_code(hmm::definition& defined, genetic_code code);

}  // namespace dnadice::genes
