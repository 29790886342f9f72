#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "dnadice/em/iterate.hpp"

namespace dnadice::em {

enum class method : std::uint8_t {
  accelerated,  ///< Baum–Welch's objective, by quasi-Newton steps.
  baum_welch,
  viterbi,      ///< Counts along the best path alone.
  conditional,  ///< The probability of the labels, given the sequence (Krogh 1997).
};

/// As in "baum-welch". An unknown name is a `usage_error`.
std::string_view name_of(method chosen);
method method_named(std::string_view name);

struct training_options {
  em::method method = method::accelerated;
  std::size_t iterations = 1000;  ///< The most passes over the data.
  double tolerance = 1e-9;        ///< Of the relative gain; 0 never stops early.
  double pseudocount = 1;         ///< Added to each entry that may change.
  /// More pseudocounts for each row, shared out as the starting model's probabilities.
  double anchor = 0;
  std::vector<std::string> freeze = {};  ///< Beside the model's own.
  /// Trains on both strands. At order 0, also ties A to T and C to G.
  bool symmetric = false;
};

/// What one pass over the data gives. Passes over parts of the data add up to that over the whole.
struct pass_counts {
  counts labelled;
  counts unlabelled = {};  ///< The same without the labels, for conditional training alone.
};

/// Data that are laid out once, for a pass under any parameters of one model.
struct e_step {
  std::function<pass_counts(const parameters&)> count;
  std::uint64_t letters = 0;  ///< Of one strand.
  bool labelled = false;
};

/// Throws unless there are letters, and labels if the method needs them.
void require_data(std::uint64_t letters, bool labelled, method chosen);

/// What the method maximises, for one strand and without the prior.
double log_likelihood(const pass_counts& found, const training_options& settings);

/// The parameters with their tied entries made equal, as the first pass of training takes them.
parameters with_ties_met(parameters values, const parameter_space& space,
                         const training_options& settings);

/// Whether a run has converged or has had its iterations.
bool is_finished(const fit& run, const training_options& settings);

/// Goes on with a run, from `run.best`, until it is finished.
void train(fit& run, const parameter_space& space, const e_step& data,
           const training_options& settings, const std::function<void()>& on_iteration = {});

}  // namespace dnadice::em
