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

/// Below this, a count is too far from normal for standard errors and for χ².
inline constexpr double least_expected = 5;

/// Whether some outcome that the fit allows is expected fewer than `least_expected` times.
bool is_sparse(const fit& result);

/// Fills in `log_likelihood` and `tests` from `data`, `p`, `dimension` and `boundary`. Gives only
/// p-values that hold their level, and notes why others are missing. Where χ² fails the test is a
/// bootstrap, given `again`. A high `cost`, the rough number of operations in one refit, lowers the
/// default replicates. If the counts are not of independent draws, it removes errors and intervals.
void assess(fit& result, const fit_options& options, const refit& again = {}, double cost = 0);

/// How far a log-likelihood falls at the ends of a 95% profile interval.
/// With `sparse` counts it is −ln 0.05, at which a count of 0 has the exact interval; 1.92 would
/// cover as little as 85%.
constexpr double profile_drop(bool sparse) {
  return sparse ? 2.995732273553991 : 1.920729410347062;
}

/// Whether all profile intervals take a few seconds at most, at `cost` operations for each fit.
/// If not, adds a note.
bool profiles_affordable(fit& result, double cost);

/// Where `drop`, which grows from 0 at `best`, reaches `depth` on the way to `limit`;
/// `limit` if it never does. It is not called at `limit`, which is finite.
double profile_end(const std::function<double(double)>& drop, double best, double limit,
                   double depth);

}  // namespace dnadice::counts
