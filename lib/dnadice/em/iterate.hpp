#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "dnadice/em/parameters.hpp"

namespace dnadice::em {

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
  /// What each pass found. It falls only at an accelerated step, which is then dropped.
  std::vector<double> objectives = {};
  bool converged = false;
  double objective = 0;  ///< Of the last step that was kept. `best` scores at least this.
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

}  // namespace dnadice::em
