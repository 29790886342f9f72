#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace dnadice::em {

/// A model's probabilities as one vector of rows, each of which sums to 1.
using parameters = std::vector<double>;

/// What one pass over the data gives.
struct step {
  double objective;  ///< At the parameters given: log-likelihood plus log prior.
  parameters next;   ///< After the M-step. Empty for an objective that has none.
  /// The expected uses of each parameter, prior included. Optional, but acceleration gains by them.
  std::vector<double> counts = {};
  /// Of the objective, by the logarithms of the parameters. Needed only without `next`.
  std::vector<double> gradient = {};
};

struct problem {
  std::function<step(const parameters&)> update;
  /// Makes positive weights valid parameters again after an extrapolation; see `normalise_rows`.
  std::function<void(parameters&)> normalise;
};

struct fit {
  parameters best;
  /// The objective after each pass. It never falls; `best` scores at least its last entry.
  std::vector<double> objectives;
  bool converged = false;
};

struct options {
  std::size_t iterations = 1000;  ///< The most passes over the data.
  double tolerance = 1e-9;        ///< Stop at a relative gain below this; 0 never stops early.
  bool accelerate = true;
  std::function<void(const fit&)> on_iteration = {};
};

/// Expectation–maximisation from `start`. Parameters that are 0 stay 0.
///
/// An EM step is the gradient divided by the expected counts. Acceleration corrects that step by
/// the curvature seen so far (as Jamshidian and Jennrich 1997 do), and keeps only the steps that
/// gain.
fit iterate(const problem& task, parameters start, const options& settings);

/// Divides each of the consecutive rows, of the sizes given, by its sum.
void normalise_rows(std::span<double> values, std::span<const std::size_t> row_sizes);

}  // namespace dnadice::em
