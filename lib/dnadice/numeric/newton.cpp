#include "dnadice/numeric/newton.hpp"

#include <cmath>
#include <numeric>

#include "dnadice/numeric/linear_algebra.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice {
namespace {

/// Returns the squared Newton decrement, or 0 if no step gains.
double newton_step(std::vector<double>& x, const local_expansion& near) {
  constexpr double least_share = 0.1;  // Of the gain that the gradient promises (Armijo).
  const std::size_t size = x.size();
  for (const double damping : {0.0, 1e-9, 1e-6, 1e-3, 0.1, 1.1, 10.0, 1e3, 1e6}) {
    std::vector<double> matrix = near.information;
    for (std::size_t at = 0; at < matrix.size(); at += size + 1)
      matrix[at] += damping * (std::abs(matrix[at]) + 1e-6);
    if (!near.is_concave && standard_errors(matrix).empty()) continue;  // Not positive definite.
    std::vector<double> step = solve_semidefinite(matrix, near.gradient);
    const double decrement =
        std::inner_product(step.begin(), step.end(), near.gradient.begin(), 0.0);
    if (!(decrement > 0)) return 0;
    for (int halvings = 0; halvings < (near.is_concave ? 1000 : 12); ++halvings) {
      if (near.gain(step) >= least_share * std::ldexp(decrement, -halvings)) {
        for (std::size_t j = 0; j < size; ++j) x[j] += step[j];
        return decrement;
      }
      for (double& part : step) part /= 2;
    }
  }
  return 0;
}

}  // namespace

bool maximise_by_newton(std::vector<double>& x,
                        const std::function<local_expansion(std::span<const double>)>& expand,
                        double enough, int most_steps) {
  for (int steps = 0; steps < most_steps; ++steps) {
    check_stop();
    if (newton_step(x, expand(x)) <= enough) return true;
  }
  return false;
}

}  // namespace dnadice
