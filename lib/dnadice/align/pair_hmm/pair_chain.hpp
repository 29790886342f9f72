// What a pair HMM implies without data. Its columns are those of an ordinary HMM of three states.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "dnadice/align/alignment.hpp"
#include "dnadice/align/pair_hmm/pair_model.hpp"
#include "dnadice/support/random.hpp"

namespace dnadice::align {

struct pair_description {
  grid::by_state<double> share;        ///< Of the columns, in the long run.
  grid::by_state<double> mean_length;  ///< Of a run of columns; ∞ if it never ends.
  grid::by_state<double> gc;           ///< Of the letters emitted.
  double identity;                     ///< The share of the pairs whose bases are equal.
  double transition_ratio;             ///< Transitions over transversions.
};

pair_description describe(const pair_model& model);

struct simulated_pair {
  std::string query;
  std::string target;
  alignment path;
};

/// Draws an alignment of so many columns. A model with `end` draws its own length if none is given,
/// and is otherwise conditioned on that length.
simulated_pair simulate(const pair_model& model, std::optional<std::uint64_t> columns,
                        random_numbers& random);

}  // namespace dnadice::align
