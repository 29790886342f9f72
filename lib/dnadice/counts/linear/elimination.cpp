// The exact equations of the critical points of one or two unknowns, x and y.

#include <algorithm>
#include <map>
#include <set>

#include "dnadice/counts/linear/arrangement.hpp"

namespace dnadice::counts {
namespace {

/// Distinct hyperplanes, each with its whole weight.
using weighted_lines = std::map<rational_vector, rational>;

weighted_lines distinct_lines(const rational_matrix& forms, std::span<const rational> weights) {
  weighted_lines lines;
  for (std::size_t i = 0; i < forms.size(); ++i) {
    rational_vector line = forms[i];
    const auto lead = std::ranges::find_if_not(line, &rational::is_zero);
    if (lead >= line.end() - 1) continue;
    for (const rational scale = 1 / *lead; rational & entry : line) entry *= scale;
    lines[primitive(line)] += weights[i];
  }
  return lines;
}

/// The derivative of the log-likelihood in one unknown, times the product of the lines.
polynomial cleared_derivative(const weighted_lines& lines, std::size_t unknown) {
  const std::size_t size = lines.begin()->first.size() - 1;
  polynomial sum = polynomial::constant(size, 0);
  polynomial product = polynomial::constant(size, 1);
  for (const auto& [line, weight] : lines) {
    polynomial form = polynomial::constant(size, line.back());
    for (std::size_t j = 0; j < size; ++j) form = form + line[j] * polynomial::variable(size, j);
    sum = sum * form + weight * line[unknown] * product;
    product = product * form;
  }
  return sum;
}

polynomial number(const rational& value) { return polynomial::constant(2, value); }

/// Π (t − y − k x) over the critical points, as a polynomial in k and t. For each of enough values
/// of k, it is a resultant without the factors that come from the crossings of the lines.
polynomial chow_form(const weighted_lines& lines, int points) {
  const polynomial x = polynomial::variable(2, 0);
  const polynomial t = polynomial::variable(2, 1);
  std::set<rational_vector> crossings;
  for (const auto& a : lines) {
    for (const auto& b : lines) {
      const rational_matrix common = kernel({a.first, b.first}, 3);
      if (common.size() == 1 && common[0][2] == 1) crossings.insert(common[0]);
    }
  }
  const polynomial first = cleared_derivative(lines, 0);
  const polynomial second = cleared_derivative(lines, 1);
  polynomial form = number(0);
  polynomial nodes = number(1);
  for (int k = 1; nodes.degree() <= points; ++k) {
    if (std::ranges::any_of(lines,
                            [&](const auto& line) { return line.first[0] == k * line.first[1]; }))
      continue;
    const std::vector<polynomial> shear{x, t - k * x};
    polynomial value = resultant(first.substitute(shear), second.substitute(shear), 0);
    for (const rational_vector& crossing : crossings) {
      while (const auto rest = divide(value, t - number(crossing[1] + k * crossing[0])))
        value = *rest;
    }
    if (value.degree() != points) continue;  // A critical point was in line with a crossing.
    // Newton's interpolation, with x standing for k.
    const std::vector<polynomial> at_k{number(k), t};
    const polynomial missing = (1 / value.terms()[0].coefficient) * value - form.substitute(at_k);
    form = form + *divide(nodes, nodes.substitute(at_k)) * missing;
    nodes = nodes * (x - number(k));
  }
  return form;
}

/// The polynomials in t modulo one that is monic, as their coefficients from the constant up.
class residue_ring {
 public:
  explicit residue_ring(const polynomial& modulus)
      : size_(modulus.degree()), modulus_(of(modulus)) {}

  /// Of a polynomial in its second variable, without any term that is of the modulus's degree.
  rational_vector of(const polynomial& value) const {
    rational_vector coefficients(size_);
    for (const term& each : value.terms()) {
      if (each.exponents[1] < size_) coefficients[each.exponents[1]] = each.coefficient;
    }
    return coefficients;
  }

  rational_vector times_t(const rational_vector& value) const {
    rational_vector result(size_);
    for (std::size_t i = 0; i < size_; ++i)
      result[i] = (i > 0 ? value[i - 1] : 0) - value.back() * modulus_[i];
    return result;
  }

  /// The matrix that multiplies by `value`.
  rational_matrix multiplier(const rational_vector& value) const {
    rational_matrix columns{value};
    while (columns.size() < size_) columns.push_back(times_t(columns.back()));
    return transpose(columns);
  }

 private:
  std::size_t size_;
  rational_vector modulus_;
};

/// The first linear relation among the monomials of each degree in x (the FGLM algorithm).
std::vector<polynomial> lexicographic_basis(const rational_vector& one, const auto& times_x,
                                            const auto& times_y) {
  std::vector<polynomial> basis;
  std::vector<term> monomials;
  rational_matrix values;
  rational_vector power_of_x = one;
  for (unsigned a = 0, height = one.size() + 1; height > 0; ++a) {
    if (a > 0) power_of_x = times_x(power_of_x);
    const std::size_t before = values.size();
    for (unsigned b = 0; b < height && values.size() <= one.size(); ++b) {
      values.push_back(b == 0 ? power_of_x : times_y(values.back()));
      monomials.push_back({0, {a, b}});
    }
    const rational_matrix relations = kernel(transpose(values), values.size());
    if (relations.empty()) continue;
    for (std::size_t i = 0; i < values.size(); ++i) monomials[i].coefficient = relations[0][i];
    basis.insert(basis.begin(), polynomial::from_terms(2, monomials).primitive());
    height = basis.front().terms()[0].exponents[1];
    values.resize(before + height);
    monomials.resize(before + height);
  }
  return basis;
}

}  // namespace

std::vector<polynomial> elimination_polynomials(const rational_matrix& forms,
                                                std::span<const rational> weights) {
  const weighted_lines lines = distinct_lines(forms, weights);
  if (forms[0].size() == 2) return {cleared_derivative(lines, 0).primitive()};
  const int points = count_bounded_chambers(forms).value();
  if (points == 0) return {number(1)};
  const polynomial form = chow_form(lines, points);
  // For the first k at which t = y + k x tells the points apart, x is −(∂form/∂k) / (∂form/∂t).
  for (int k = 0;; ++k) {
    const std::vector<polynomial> at_k{number(k), polynomial::variable(2, 1)};
    const polynomial modulus = form.substitute(at_k);
    if (gcd(modulus, modulus.derivative(1)).degree() > 0) continue;
    const residue_ring ring(modulus);
    const rational_vector x = solve(ring.multiplier(ring.of(modulus.derivative(1))),
                                    ring.of(-1 * form.derivative(0).substitute(at_k)))
                                  .value();
    // If k is 0, then y is t, and x multiplies nothing but 1.
    const rational_matrix by_x = k == 0 ? rational_matrix() : ring.multiplier(x);
    const auto times_x = [&](const rational_vector& value) {
      return k == 0 ? x : multiply(by_x, value);
    };
    const auto times_y = [&](const rational_vector& value) {
      rational_vector result = ring.times_t(value);
      const rational_vector shift = multiply(by_x, value);
      for (std::size_t i = 0; i < shift.size(); ++i) result[i] -= k * shift[i];
      return result;
    };
    return lexicographic_basis(ring.of(number(1)), times_x, times_y);
  }
}

}  // namespace dnadice::counts
