// The calls of likelihoods.hpp for the textbook's chain, whose moves are a matrix.
#pragma once

#include <span>
#include <vector>

#include "dnadice/kernel/likelihoods.hpp"

namespace dnadice {

/// Probabilities, whose rows need not sum to 1. State j reads column j of the likelihoods.
struct move_matrix {
  std::span<const double> start;
  std::span<const double> next;  ///< A row for each state.
};

/// Throws an `error` if one is negative, not a number, or more than rounding above 1.
void check_probabilities(std::span<const double> values);

std::vector<double> log_likelihoods(const move_matrix& moves, const likelihood_matrix& letters);

/// Of equal paths it takes, as hmmlearn does, the lowest last state and the highest before it.
state_path best_path(const move_matrix& moves, const likelihood_matrix& letters);

/// The edges are those of `start`, then those of `next`.
state_expectation expect(const move_matrix& moves, const likelihood_matrix& letters);

std::vector<double> write_posteriors(const move_matrix& moves, const likelihood_matrix& letters,
                                     std::span<double> posteriors);

}  // namespace dnadice
