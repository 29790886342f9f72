#pragma once

#include "dnadice/counts/exact/matrix.hpp"
#include "dnadice/numeric/newton.hpp"

namespace dnadice::counts {

/// Counts whose means are exp(offset + β · features), the last feature being 1. Fitting them as
/// Poisson counts gives the multinomial maximum, and keeps the Hessian sparse.
class log_linear {
 public:
  /// One row of `features` for each coefficient but the last, one column for each outcome.
  log_linear(const rational_matrix& features, std::size_t outcomes);

  struct solution {
    std::vector<double> coefficients;
    std::vector<double> p = {};
    std::vector<double> log_p = {};
  };

  /// Newton's method. An offset of −∞ rules an outcome out. If no maximum exists, the result is
  /// within about 1e-10 of the supremum.
  solution maximise(std::span<const double> counts, std::span<const double> offsets) const;

  /// The upper triangle of Σ mean · features · featuresᵀ, in a whole matrix, row by row.
  std::vector<double> information(std::span<const double> means) const;

  /// Roughly the operations in `maximise`.
  double cost() const;

 private:
  struct feature {
    std::size_t index;
    double value;
  };

  /// Σ weight · features.
  std::vector<double> totals(std::span<const double> weights) const;
  /// The largest slope of the log-likelihood, in counts for each outcome.
  double steepness(std::span<const double> residuals) const;
  double predict(std::size_t outcome, std::span<const double> coefficients) const;
  std::vector<double> first_guess(std::span<const double> counts,
                                  std::span<const double> offsets) const;
  local_expansion expand(std::span<const double> coefficients, std::span<const double> counts,
                         std::span<const double> offsets) const;

  std::size_t size_;
  std::vector<std::vector<feature>> outcomes_;
  std::vector<double> magnitudes_;  ///< Σ |features|.
};

}  // namespace dnadice::counts
