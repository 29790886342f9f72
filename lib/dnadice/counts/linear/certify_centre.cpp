#include <algorithm>
#include <cmath>

#include "dnadice/counts/linear/centres.hpp"
#include "dnadice/numeric/linear_algebra.hpp"

namespace dnadice::counts {
namespace {

/// Σ weight · a aᵀ over the forms' coefficients a.
rational_matrix gram_matrix(const rational_matrix& forms, std::span<const rational> weights) {
  const std::size_t size = forms[0].size() - 1;
  rational_matrix gram(size, rational_vector(size));
  for (std::size_t i = 0; i < forms.size(); ++i) {
    for (std::size_t j = 0; j < size; ++j) {
      for (std::size_t k = 0; k < size && !forms[i][j].is_zero(); ++k)
        gram[j][k] += weights[i] * forms[i][j] * forms[i][k];
    }
  }
  return gram;
}

rational trace_of_inverse(rational_matrix matrix) {
  const std::size_t size = matrix.size();
  for (std::size_t j = 0; j < size; ++j) {
    matrix[j].resize(2 * size);
    matrix[j][size + j] = 1;
  }
  rational trace;
  const echelon reduced = row_reduce(matrix);
  for (std::size_t j = 0; j < size; ++j) trace += reduced.rows[j][size + j];
  return trace;
}

}  // namespace

potential::potential(const rational_matrix& exact_forms, std::span<const rational> weights)
    : unknowns(exact_forms[0].size() - 1) {
  for (const rational_vector& form : exact_forms) {
    forms.push_back({{}, form.back().to_double(), weights[forms.size()].to_double()});
    for (std::size_t j = 0; j < unknowns; ++j) {
      if (!form[j].is_zero()) forms.back().entries.push_back({j, form[j].to_double()});
    }
  }
}

centre_certifier::centre_certifier(const rational_matrix& forms, std::span<const rational> weights)
    : forms_(forms),
      weights_(weights.begin(), weights.end()),
      rounded_(forms, weights),
      largest_square_(std::ranges::min(weights) / 10'000),
      inverse_bound_(trace_of_inverse(gram_matrix(forms, rational_vector(forms.size(), 1)))),
      square_limit_(largest_square_.to_double() / inverse_bound_.to_double()) {}

bool centre_certifier::certify(std::span<const double> point,
                               std::span<const double> chamber) const {
  const std::span<const double> x = point.last(rounded_.unknowns);
  return std::ranges::all_of(x, [](double value) { return std::isfinite(value); }) &&
         (x.empty() || certify_in_doubles(x, chamber) || certify_exactly(x, chamber));
}

// The centre is within |g| / (least eigenvalue of H) of the point, but for a factor near 1. Newton
// steps, from exact gradients, shrink that distance until it decides every sign.
std::vector<int> centre_certifier::signs_at_centre(std::span<const double> x,
                                                   const rational_matrix& others) const {
  const std::size_t size = x.size();
  rational_vector point(size + 1, 1);
  std::ranges::transform(x, point.begin(), rational::from_binary);
  std::vector<int> signs(others.size());
  for (int steps = 0; steps < 8 && std::ranges::count(signs, 0) > 0; ++steps) {
    rational_vector gradient(size), curvatures;
    std::vector<double> hessian(size * size);
    for (std::size_t i = 0; i < forms_.size(); ++i) {
      const rational value = dot(forms_[i], point), force = weights_[i] / value;
      const double curvature = curvatures.emplace_back(force / value).to_double();
      for (const auto& [j, a] : rounded_.forms[i].entries) {
        gradient[j] += force * forms_[i][j];
        for (const auto& [k, b] : rounded_.forms[i].entries)
          hessian[j * size + k] += curvature * a * b;
      }
    }
    const rational square_distance =
        dot(gradient, gradient) * pow(inverse_bound_ * 2 / std::ranges::min(curvatures), 2);
    for (std::size_t i = 0; i < others.size(); ++i) {
      const rational value = dot(others[i], point);
      const auto slope = std::span(others[i]).first(size);
      if (value * value > dot(slope, slope) * square_distance) signs[i] = value.sign();
    }
    const std::vector<double> step = solve_semidefinite(hessian, to_doubles(gradient));
    if (!std::ranges::all_of(step, [](double part) { return std::abs(part) < 1e300; })) break;
    for (std::size_t j = 0; j < size; ++j) point[j] += rational::from_binary(step[j]);
  }
  return signs;
}

// λ² = gᵀH⁻¹g ≤ |g|² / (least eigenvalue of H), and H is at least AᵀA times the least weight /
// form². Each rounding is allowed for at twice its size, and the factor 2 at the end covers the
// rest.
bool centre_certifier::certify_in_doubles(std::span<const double> x,
                                          std::span<const double> chamber) const {
  constexpr double unit = 0x1p-52;
  thread_local std::vector<double> gradient;
  gradient.assign(x.size(), 0);
  double gradient_error = 0;
  double least_curvature = HUGE_VAL;
  for (std::size_t i = 0; i < forms_.size(); ++i) {
    const auto& [entries, constant, weight] = rounded_.forms[i];
    double value = constant;
    double size = std::abs(constant);
    for (const auto& [unknown, coefficient] : entries) {
      value += coefficient * x[unknown];
      size += std::abs(coefficient * x[unknown]);
    }
    const double reciprocal = 1 / value;
    const double doubt = (entries.size() + 3) * unit * size * std::abs(reciprocal);
    const bool in_range = size > 1e-100 && size < 1e100;
    if (!(in_range && doubt < 1e-3 && reciprocal * chamber[i] > 0)) return false;
    least_curvature = std::min(least_curvature, weight * reciprocal * reciprocal);
    for (const auto& [unknown, coefficient] : entries) {
      const double part = weight * reciprocal * coefficient;
      gradient[unknown] += part;
      gradient_error += std::abs(part) * (doubt + (forms_.size() + 5) * unit);
    }
  }
  double length = gradient_error;
  for (const double slope : gradient) length += std::abs(slope);
  return 2 * length * length < square_limit_ * least_curvature;
}

bool centre_certifier::certify_exactly(std::span<const double> x,
                                       std::span<const double> chamber) const {
  rational_vector point(x.size() + 1, 1);
  std::ranges::transform(x, point.begin(), rational::from_binary);
  rational_vector gradient(x.size());
  rational_vector curvatures;
  for (std::size_t i = 0; i < forms_.size(); ++i) {
    const rational value = dot(forms_[i], point);
    if (!(value.sign() * chamber[i] > 0)) return false;
    curvatures.push_back(weights_[i] / value / value);
    for (std::size_t j = 0; j < x.size(); ++j) gradient[j] += weights_[i] * forms_[i][j] / value;
  }
  return dot(gradient, solve(gram_matrix(forms_, curvatures), gradient).value()) < largest_square_;
}

}  // namespace dnadice::counts
