// What exact arithmetic can add to a maximum that has no certificate.

#include <algorithm>
#include <cmath>

#include "dnadice/counts/critical/polynomial_landscape.hpp"
#include "dnadice/counts/statistics.hpp"
#include "dnadice/numeric/linear_algebra.hpp"

namespace dnadice::counts::critical {
namespace {

rational_vector exactly(std::span<const double> x) {
  rational_vector point(x.size());
  std::ranges::transform(x, point.begin(), rational::from_binary);
  return point;
}

std::vector<double> gradient_at(const polynomial& form, const rational_vector& point) {
  std::vector<double> gradient(point.size());
  for (std::size_t j = 0; j < point.size(); ++j)
    gradient[j] = form.derivative(j)(point).to_double();
  return gradient;
}

double largest(std::span<const double> values) {
  double most = 0;
  for (const double value : values) most = std::max(most, std::abs(value));
  return most;
}

/// The parameters, or the probabilities of an implicit model.
std::vector<double> coordinates(const fit& result) {
  std::vector<double> x(result.theta.size());
  std::ranges::transform(result.theta, x.begin(), &estimate::value);
  return x.empty() ? result.p : x;
}

std::vector<polynomial> binding_constraints(const fit& result, const polynomial_model& model) {
  std::vector<polynomial> forms;
  for (const auto& [form, text] : model.constraints) {
    if (std::ranges::count(result.boundary, text) > 0) forms.push_back(form);
  }
  return forms;
}

/// Whether the point is within rounding of every equation's zeros and of every constraint's domain.
bool is_on_model(const polynomial_model& model, std::span<const double> x) {
  const rational_vector point = exactly(x);
  const auto room = [&](const polynomial& form) {
    return 1e-12 * largest(gradient_at(form, point));
  };
  return std::ranges::all_of(model.equations,
                             [&](const polynomial& form) {
                               return std::abs(form(point).to_double()) <= room(form);
                             }) &&
         std::ranges::all_of(model.constraints, [&](const constraint& each) {
           return each.form(point).to_double() >= -room(each.form);
         });
}

/// Newton's method from exact values, which converges at a multiple zero too, if only linearly.
std::optional<std::vector<double>> common_zero(std::span<const polynomial> forms,
                                               std::vector<double> x) {
  for (int steps = 0; steps < 300; ++steps) {
    const rational_vector point = exactly(x);
    std::vector<double> values, slopes;
    for (const polynomial& form : forms) {
      values.push_back(form(point).to_double());
      std::ranges::copy(gradient_at(form, point), std::back_inserter(slopes));
    }
    const std::vector<double> step = shortest_solution(slopes, values, forms.size());
    if (!(largest(step) < 0.01 * (1 + largest(x)))) break;
    for (std::size_t j = 0; j < x.size(); ++j) x[j] -= step[j];
    if (largest(step) <= 3e-16 * (1 + largest(x))) return x;
  }
  return std::nullopt;
}

/// The forms, and the derivatives of those whose gradients nearly vanish: together they cut out the
/// cusp or node. An implicit model's derivatives are along the simplex.
std::vector<polynomial> with_derivatives(std::vector<polynomial> forms,
                                         const rational_vector& point, bool implicit) {
  for (std::size_t i = 0, count = forms.size(); i < count; ++i) {
    std::vector<polynomial> slopes;
    std::vector<double> values, coefficients;
    for (std::size_t j = implicit; j < point.size(); ++j) {
      slopes.push_back(implicit ? forms[i].derivative(j) - forms[i].derivative(0)
                                : forms[i].derivative(j));
      values.push_back(slopes.back()(point).to_double());
    }
    for (const term& each : forms[i].terms()) coefficients.push_back(each.coefficient.to_double());
    if (largest(values) < 1e-3 * largest(coefficients))
      forms.insert(forms.end(), slopes.begin(), slopes.end());
  }
  return forms;
}

}  // namespace

void move_onto_model(fit& result, const polynomial_model& model) {
  const std::vector<double> rough = coordinates(result);
  std::vector<polynomial> touched = binding_constraints(result, model);
  touched.insert(touched.end(), model.equations.begin(), model.equations.end());
  if (touched.empty()) return;
  for (auto forms : {with_derivatives(touched, exactly(rough), model.implicit()), touched}) {
    const bool is_singular = forms.size() > touched.size();
    if (model.implicit()) {
      polynomial excess = polynomial::constant(rough.size(), -1);
      for (std::size_t j = 0; j < rough.size(); ++j) {
        excess = excess + polynomial::variable(rough.size(), j);
        if (rough[j] == 0) forms.push_back(polynomial::variable(rough.size(), j));
      }
      forms.push_back(excess);
    }
    const auto x = common_zero(forms, rough);
    if (!x || !is_on_model(model, *x)) continue;
    rational_vector shares = model.implicit() ? exactly(*x) : rational_vector();
    for (const polynomial& each : model.p) shares.push_back(each(exactly(*x)));
    const rational total = sum(shares);
    if (total.is_zero()) continue;
    std::vector<double> p(shares.size());
    for (std::size_t i = 0; i < p.size(); ++i)
      p[i] = result.p[i] == 0 ? 0 : (shares[i] / total).to_double();
    const double loss = likelihood_drop(result.data.values, result.p, p);
    const bool is_better =
        !is_on_model(model, rough) || loss < 1e-10 * sum(result.data.exact).to_double();
    if (!is_better || std::ranges::min(p) < 0) continue;
    result.p = p;
    if (is_singular && result.boundary.empty()) result.boundary.emplace_back("the smooth points");
    for (std::size_t j = 0; j < result.theta.size(); ++j)
      result.theta[j].value = std::abs((*x)[j]) < 1e-14 ? 0 : (*x)[j];
    return;
  }
}

// A parameter is determined if its gradient is a combination of those of what must stay.
void mark_undetermined(fit& result, const polynomial_model& model, bool bound) {
  if (model.implicit()) return;
  const rational_vector point = exactly(coordinates(result));
  std::vector<double> slopes;
  const auto keep = [&](const polynomial& form) {
    std::ranges::copy(gradient_at(form, point), std::back_inserter(slopes));
  };
  polynomial total = polynomial::constant(point.size(), 0);
  for (const polynomial& each : model.p) total = total + each;
  for (std::size_t i = 0; i < model.p.size(); ++i) {
    if (result.data.values[i] > 0 || result.p[i] == 0)
      keep(total(point) * model.p[i] - model.p[i](point) * total);
  }
  if (bound) std::ranges::for_each(binding_constraints(result, model), keep);
  const std::size_t rank = numerical_rank(slopes, slopes.size() / point.size());
  for (std::size_t j = 0; j < point.size(); ++j) {
    keep(polynomial::variable(point.size(), j));
    result.theta[j].is_example = numerical_rank(slopes, slopes.size() / point.size()) > rank;
    slopes.resize(slopes.size() - point.size());
  }
}

}  // namespace dnadice::counts::critical
