#pragma once

#include <functional>
#include <span>
#include <vector>

namespace dnadice {

/// A function near one point.
struct local_expansion {
  std::vector<double> gradient;
  std::vector<double> information;  ///< Minus the Hessian, by rows; the upper triangle is read.
  /// The change of the function over a step; NaN or −∞ if that leaves its domain.
  std::function<double(std::span<const double> step)> gain;
  bool is_concave = false;
};

/// Climbs from `x` by Newton's method, with steps damped and halved until they gain. Ends after the
/// first step whose squared Newton decrement is at most `enough`, or where no step gains. Returns
/// false if `most_steps` were too few.
bool maximise_by_newton(std::vector<double>& x,
                        const std::function<local_expansion(std::span<const double>)>& expand,
                        double enough, int most_steps);

}  // namespace dnadice
