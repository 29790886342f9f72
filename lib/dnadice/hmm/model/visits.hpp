#pragma once

#include <cstddef>
#include <vector>

namespace dnadice::hmm {

struct weighted_move {
  std::size_t from;
  std::size_t to;
  double probability;
};

/// The expected visits to each state of a Markov chain that is entered `entries` times at each. So
/// that they are finite, each step loses 10^-12 of the paths.
std::vector<double> expected_visits(const std::vector<weighted_move>& moves,
                                    const std::vector<double>& entries);

/// The long-run share of the steps in each state, from `start`.
std::vector<double> long_run_shares(const std::vector<weighted_move>& moves,
                                    const std::vector<double>& start);

}  // namespace dnadice::hmm
