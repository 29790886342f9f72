#pragma once

#include "dnadice/likelihood/model.hpp"

namespace dnadice::likelihood {

/// Σ u ln p, in which 0 ln 0 is 0.
double log_likelihood(std::span<const double> counts, std::span<const double> p);

/// The fitted distribution for other counts of the same outcomes. Called from many threads.
using refit = std::function<std::vector<double>(std::span<const double> counts)>;

/// Fills in `log_likelihood` and `tests` from `data`, `p`, `dimension` and `boundary`. On the
/// boundary, where the χ² distribution does not apply, the test is a bootstrap, given `again`.
void assess(fit& result, const fit_options& options, const refit& again = {});

/// Roots of the diagonal of the inverse of an information matrix (minus the Hessian of the
/// log-likelihood), given row by row. Empty if it is not positive definite.
std::vector<double> standard_errors(std::span<const double> information);

/// How far a log-likelihood falls at the ends of a 95% profile interval.
inline constexpr double profile_drop = 1.920729410347062;

/// Where `drop`, which grows from 0 at `best`, reaches `profile_drop` on the way to `limit`;
/// `limit` if it never does. It is not called at `limit`, which is finite.
double profile_end(const std::function<double(double)>& drop, double best, double limit);

}  // namespace dnadice::likelihood
