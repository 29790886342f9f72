#pragma once

#include "dnadice/counts/model.hpp"

namespace dnadice::counts {

/// Σ u ln p, in which 0 ln 0 is 0.
double log_likelihood(std::span<const double> counts, std::span<const double> p,
                      std::span<const double> log_p = {});

/// 2 Σ u ln(u / expected). In both, `log_p` stands in where `p` has underflowed.
double g_statistic(std::span<const double> counts, std::span<const double> p,
                   std::span<const double> log_p = {});

/// The log-likelihood of `best` less that of `other`, with no loss of digits when counts are large.
double likelihood_drop(std::span<const double> counts, std::span<const double> best,
                       std::span<const double> other);

/// The fitted distribution for other counts of the same outcomes. Called from many threads.
using refit = std::function<std::vector<double>(std::span<const double> counts)>;

/// Fills in `log_likelihood` and `tests` from `data`, `p`, `dimension` and `boundary`. On the
/// boundary, where the χ² distribution does not apply, the test is a bootstrap, given `again`.
/// A high `cost`, the rough number of operations in one refit, lowers the default replicates.
void assess(fit& result, const fit_options& options, const refit& again = {}, double cost = 0);

/// Roots of the diagonal of the inverse of an information matrix (minus the Hessian of the
/// log-likelihood), given row by row. Empty if it is not positive definite. Given the `gradients`
/// of some functions of the parameters, row by row, the standard errors are of those functions.
std::vector<double> standard_errors(std::span<const double> information,
                                    std::span<const double> gradients = {});

/// How far a log-likelihood falls at the ends of a 95% profile interval.
inline constexpr double profile_drop = 1.920729410347062;

/// Whether all profile intervals take a few seconds at most, at `cost` operations for each fit.
/// If not, adds a note.
bool profiles_affordable(fit& result, double cost);

/// Where `drop`, which grows from 0 at `best`, reaches `profile_drop` on the way to `limit`;
/// `limit` if it never does. It is not called at `limit`, which is finite.
double profile_end(const std::function<double(double)>& drop, double best, double limit);

}  // namespace dnadice::counts
