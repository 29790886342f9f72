#include "dnadice/counts/toric/log_linear.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "dnadice/numeric/linear_algebra.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::counts {

log_linear::log_linear(const rational_matrix& features, std::size_t outcomes)
    : size_(features.size() + 1), outcomes_(outcomes), magnitudes_(size_) {
  for (std::size_t i = 0; i < outcomes; ++i) {
    for (std::size_t j = 0; j < features.size(); ++j) {
      if (!features[j][i].is_zero()) outcomes_[i].push_back({j, features[j][i].to_double()});
    }
    outcomes_[i].push_back({features.size(), 1});
    for (const auto& [index, value] : outcomes_[i]) magnitudes_[index] += std::abs(value);
  }
}

log_linear::solution log_linear::maximise(std::span<const double> counts,
                                          std::span<const double> offsets) const {
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  const double small = 1e-10 * std::min(total, 1.0) + 1e-24 * total;
  solution best{first_guess(counts, offsets)};
  const auto near = [&](std::span<const double> at) { return expand(at, counts, offsets); };
  if (!maximise_by_newton(best.coefficients, near, small, 1000))
    throw error("Newton's method did not converge; rescale the matrix's rows");
  maximise_by_newton(best.coefficients, near, small, 1);
  for (std::size_t i = 0; i < counts.size(); ++i)
    best.p.push_back(std::exp(best.log_p.emplace_back(offsets[i] + predict(i, best.coefficients))));
  const double sum = std::accumulate(best.p.begin(), best.p.end(), 0.0);
  for (double& share : best.p) share /= sum;
  for (double& log_share : best.log_p) log_share -= std::log(sum);
  return best;
}

std::vector<double> log_linear::information(std::span<const double> means) const {
  std::vector<double> matrix(size_ * size_);
  for (std::size_t i = 0; i < means.size(); ++i) {
    for (const feature& a : outcomes_[i]) {
      const double weight = means[i] * a.value;
      for (const feature& b : std::span(&a, outcomes_[i].data() + outcomes_[i].size()))
        matrix[a.index * size_ + b.index] += weight * b.value;
    }
  }
  return matrix;
}

double log_linear::cost() const {
  double step = std::pow(size_, 3) / 8;
  for (const std::vector<feature>& each : outcomes_) step += 100 + std::pow(each.size(), 2);
  return 25 * step;
}

std::vector<double> log_linear::totals(std::span<const double> weights) const {
  std::vector<double> sums(size_);
  for (std::size_t i = 0; i < weights.size(); ++i) {
    for (const auto& [index, value] : outcomes_[i]) sums[index] += weights[i] * value;
  }
  return sums;
}

double log_linear::steepness(std::span<const double> residuals) const {
  const std::vector<double> slopes = totals(residuals);
  double steepest = 0;
  for (std::size_t j = 0; j < size_; ++j) {
    if (magnitudes_[j] > 0) steepest = std::max(steepest, std::abs(slopes[j]) / magnitudes_[j]);
  }
  return steepest;
}

double log_linear::predict(std::size_t outcome, std::span<const double> coefficients) const {
  double sum = 0;
  for (const auto& [index, value] : outcomes_[outcome]) sum += coefficients[index] * value;
  return sum;
}

/// The regression of the logarithms of the counts, scaled to their total.
std::vector<double> log_linear::first_guess(std::span<const double> counts,
                                            std::span<const double> offsets) const {
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  std::vector<double> weights(counts.size());
  std::vector<double> logarithms(counts.size());
  for (std::size_t i = 0; i < counts.size(); ++i) {
    weights[i] = std::isfinite(offsets[i]);
    if (weights[i] > 0)
      logarithms[i] = std::log(counts[i] + 0.1 * total / counts.size()) - offsets[i];
  }
  std::vector<double> coefficients = solve_semidefinite(information(weights), totals(logarithms));
  double highest = -HUGE_VAL;
  for (std::size_t i = 0; i < counts.size(); ++i)
    highest = std::max(highest, offsets[i] + predict(i, coefficients));
  double sum = 0;
  for (std::size_t i = 0; i < counts.size(); ++i)
    sum += std::exp(offsets[i] + predict(i, coefficients) - highest);
  coefficients.back() += std::log(total / sum) - highest;
  return coefficients;
}

local_expansion log_linear::expand(std::span<const double> coefficients,
                                   std::span<const double> counts,
                                   std::span<const double> offsets) const {
  const std::size_t size = counts.size();
  std::vector<double> logarithms(size), means(size), residuals(size);
  for (std::size_t i = 0; i < size; ++i) {
    logarithms[i] = offsets[i] + predict(i, coefficients);
    means[i] = std::exp(logarithms[i]);
    residuals[i] = counts[i] - means[i];
  }
  // Far from the maximum some means underflow. Damping in proportion to the slope keeps their
  // directions in sight, and fades fast enough to leave the convergence quadratic.
  const double damping = 1e-3 * steepness(residuals);
  std::vector<double> weights(size);
  for (std::size_t i = 0; i < size; ++i)
    weights[i] = std::isfinite(offsets[i]) ? means[i] + damping : 0;
  // The first-order part is kept apart, so that it does not cancel against the rest.
  const std::vector<double> gradient = totals(residuals);
  const auto gain = [=, this](std::span<const double> step) {
    double sum = std::inner_product(step.begin(), step.end(), gradient.begin(), 0.0);
    for (std::size_t i = 0; i < size; ++i) {
      const double change = predict(i, step);
      sum -= change > 1 ? std::exp(logarithms[i] + change) - means[i] * (1 + change)
                        : means[i] * (std::expm1(change) - change);
    }
    return sum;
  };
  return {gradient, information(weights), gain, true};
}

}  // namespace dnadice::counts
