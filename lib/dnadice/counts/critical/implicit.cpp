#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "dnadice/counts/critical/polynomial_landscape.hpp"
#include "dnadice/numeric/linear_algebra.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::counts::critical {
namespace {

struct equation {
  polynomial form;  ///< In all outcomes, without repeated factors, its largest coefficient 1.
  int degree;       ///< Where the outcomes sum to 1.
};

/// The equations that say something about the simplex, the highest degrees first.
std::vector<equation> reduced_equations(const polynomial_model& model) {
  const std::size_t size = model.outcomes.size();
  std::vector<polynomial> chart;
  polynomial last = polynomial::constant(size, 1);
  while (chart.size() + 1 < size)
    last = last - chart.emplace_back(polynomial::variable(size, chart.size()));
  chart.push_back(last);

  std::vector<equation> kept;
  for (const polynomial& given : model.equations) {
    if (given.is_zero()) continue;
    polynomial form = polynomial::constant(size, 1);
    for (const polynomial& factor : given.factors()) form = form * factor;
    rational largest;
    for (const term& each : form.terms()) {
      largest = std::max({largest, each.coefficient, -each.coefficient});
    }
    const int degree = form.substitute(chart).degree();
    if (degree == 0)
      throw error("no distribution satisfies {} = 0", given.to_string(model.outcomes));
    if (degree > 0) kept.push_back({(1 / largest) * form, degree});
  }
  std::ranges::stable_sort(kept, std::greater(), &equation::degree);
  return kept;
}

expressions with_last_outcome(circuit& graph, expressions p) {
  p.push_back(graph.one() - homotopy::sum(p));
  return p;
}

expressions forms_at(circuit& graph, std::span<const equation> equations, const expressions& p) {
  expressions values;
  for (const equation& each : equations) values.push_back(to_expression(graph, each.form, p));
  return values;
}

/// The ranks of the Jacobian where Newton's method lands on the model from random points.
std::set<std::size_t> codimensions(std::span<const equation> equations, std::size_t dimension) {
  if (equations.size() < 2) return {equations.size()};
  circuit graph;
  const expressions x = graph.inputs(dimension);
  const expressions values = forms_at(graph, equations, with_last_outcome(graph, x));
  const auto code = compile(graph, {x}, {values, jacobian(values, x)});
  homotopy::random_source random(1);
  std::set<std::size_t> found;
  for (int attempt = 0; attempt < 16; ++attempt) {
    homotopy::point at = random.vector(dimension);
    for (int steps = 0; steps < 100; ++steps) {
      const auto here = homotopy::evaluate(code, at);
      const auto step = nearest_solution(here[1], here[0]);
      for (std::size_t i = 0; i < dimension; ++i) at[i] -= step[i];
      const auto is_small = [](double limit) {
        return [limit](homotopy::scalar value) { return std::abs(value) < limit; };
      };
      if (!std::ranges::all_of(here[0], is_small(1e-13))) continue;
      const bool is_inside = std::ranges::none_of(at, is_small(1e-6));
      if (is_inside) found.insert(numerical_rank(here[1], equations.size()));
      break;
    }
  }
  if (found.empty()) return {std::min(equations.size(), dimension)};
  return found;
}

}  // namespace

double intersection_bound(std::span<const int> degrees, std::size_t dimension) {
  // The coefficients of the series Π d / (1 − d·z), summed up to the model's dimension.
  std::vector<double> series(dimension - degrees.size() + 1);
  series[0] = 1;
  for (const int degree : degrees) {
    for (std::size_t k = 1; k < series.size(); ++k) series[k] += degree * series[k - 1];
    for (double& coefficient : series) coefficient *= degree;
  }
  return std::accumulate(series.begin(), series.end(), 0.0);
}

polynomial_landscape implicit_landscape(const polynomial_model& model) {
  polynomial_landscape land;
  land.data_size = model.outcomes.size();
  land.variables = land.data_size - 1;
  land.outcomes.resize(land.data_size);
  std::iota(land.outcomes.begin(), land.outcomes.end(), 0);
  const auto equations = reduced_equations(model);
  const auto found = codimensions(equations, land.variables);
  const std::size_t codimension = *found.begin();
  const bool has_extra = equations.size() > codimension;
  land.dimension = land.variables - codimension;
  land.shape = {.p = land.data_size,
                .constraints = model.constraints.size(),
                .checks = has_extra ? equations.size() : 0,
                .equations = codimension};
  land.shape.is_partial = found.size() > 1;
  if (land.shape.is_partial) {
    land.notes.emplace_back("The model has parts of lower dimension too, which are left out.");
  }
  if (has_extra) {
    land.notes.push_back(fmt::format(
        "The {} equations have codimension {}. Certificates are for that many combinations of "
        "them; at each point the others vanish to within its radius.",
        equations.size(), codimension));
  }
  std::vector<int> degrees;
  degrees.reserve(codimension);
  for (std::size_t i = 0; i < codimension; ++i) degrees.push_back(equations[i].degree);
  if (const double bound = intersection_bound(degrees, land.variables); bound < 1e15) {
    land.bound = static_cast<std::uint64_t>(bound);
  }

  land.build = [equations, codimension, has_extra, constraints = model.constraints](
                   circuit& graph, const expressions& x, const expressions& counts) {
    objective made{.p = with_last_outcome(graph, x), .weights = counts};
    const expressions all = forms_at(graph, equations, made.p);
    homotopy::random_source random(1);
    for (std::size_t i = 0; i < codimension; ++i) {
      expression& mixed = made.equations.emplace_back(all[i]);
      for (std::size_t j = codimension; j < all.size(); ++j) {
        mixed += graph.constant(std::round(random.uniform(-0x1p20, 0x1p20)) * 0x1p-20) * all[j];
      }
    }
    if (has_extra) made.checks = all;
    for (const auto& each : constraints) {
      made.constraints.push_back(to_expression(graph, each.form, made.p));
    }
    return made;
  };
  return land;
}

}  // namespace dnadice::counts::critical
