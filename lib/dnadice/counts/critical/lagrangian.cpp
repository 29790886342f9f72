// The critical equations of a landscape.

#include <algorithm>
#include <cmath>

#include "dnadice/counts/critical/landscape.hpp"

namespace dnadice::counts::critical {
namespace {

void append(expressions& to, const expressions& more) {
  to.insert(to.end(), more.begin(), more.end());
}

/// The Lagrangian of a landscape, over a family's unknowns and parameters.
struct lagrangian {
  landscape land;
  std::vector<bool> is_wall;
  reach wanted;
  /// If not, a wall is a term weight·log wall, which serves only for weights other than 0.
  bool has_wall_multipliers = true;

  bool has_faces() const { return wanted != reach::inside; }
  std::span<const std::size_t> held() const {
    if (wanted == reach::folds) return {};
    return has_faces() ? land.redundant_in_domain : land.redundant;
  }
  std::size_t free_count() const { return land.variables - held().size(); }

  expressions variables(circuit& graph, const expressions& x) const {
    expressions all(x.begin(), x.begin() + static_cast<std::ptrdiff_t>(free_count()));
    homotopy::random_source arbitrary(land.variables);
    for (const std::size_t at : held()) {
      all.insert(all.begin() + static_cast<std::ptrdiff_t>(at),
                 graph.constant(std::round(arbitrary.uniform(0.2, 0.45) * 0x1p20) * 0x1p-20));
    }
    return all;
  }

  /// The gradient, the equations, and then the walls; the unknowns are in the same order.
  expressions equations(circuit& graph, const expressions& x, const expressions& q) const {
    const objective of = land.build(graph, variables(graph, x), q);
    expressions functions{of.smooth}, factors{graph.one()}, conditions;
    auto multiplier = x.begin() + static_cast<std::ptrdiff_t>(free_count());
    auto parameter = q.begin() + static_cast<std::ptrdiff_t>(land.data_size);
    const auto add_term = [&](const expression& wall, const expression& weight, bool may_vanish) {
      functions.push_back(wall);
      if (!may_vanish || !has_wall_multipliers) return factors.push_back(weight * reciprocal(wall));
      conditions.push_back(wall * factors.emplace_back(*multiplier++) - weight);
    };
    for (const auto& equation : of.equations) {
      factors.push_back(*multiplier++);
      conditions.push_back(functions.emplace_back(equation) - *parameter++);
    }
    for (std::size_t i = 0; i < of.p.size(); ++i) add_term(of.p[i], of.weights[i], is_wall[i]);
    for (std::size_t i = 0; has_faces() && i < of.constraints.size(); ++i) {
      add_term(of.constraints[i], *parameter++, true);
    }
    expressions made = graph.pull_back(
        functions, factors, {x.begin(), x.begin() + static_cast<std::ptrdiff_t>(free_count())});
    for (std::size_t i = 0; wanted == reach::folds && i < free_count(); ++i) {
      made[i] += *parameter++ - q.back() * x[i];
    }
    append(made, conditions);
    return made;
  }

  expressions wall_multipliers(circuit& graph, const expressions& x, const expressions& q) const {
    const objective of = land.build(graph, variables(graph, x), q);
    expressions made;
    for (std::size_t i = 0; i < of.p.size(); ++i) {
      if (is_wall[i]) made.push_back(of.weights[i] * reciprocal(of.p[i]));
    }
    for (std::size_t i = 0; has_faces() && i < of.constraints.size(); ++i)
      made.push_back(q[land.data_size + of.equations.size() + i] * reciprocal(of.constraints[i]));
    return made;
  }

  expressions observed(circuit& graph, const expressions& x, const expressions& q) const {
    expressions made = variables(graph, x);
    const objective of = land.build(graph, made, q);
    made.resize(land.shape.theta);
    for (const auto& part : {of.p, {of.smooth}, of.constraints, of.checks}) append(made, part);
    return made;
  }

  /// The bordered Hessian. Away from the walls their multipliers are 0, and drop out.
  expressions hessian(circuit& graph, const expressions& x, const expressions& q) const {
    const std::size_t size = free_count() + land.shape.equations;
    const expressions all = equations(graph, x, q);
    return jacobian(std::span(all).first(size), std::span(x).first(size));
  }
};

}  // namespace

homotopy::family lagrange_equations(const landscape& land, std::span<const double> weights,
                                    reach wanted) {
  lagrangian parts{land, {}, wanted};
  const bool faces = parts.has_faces();
  for (const double weight : weights) parts.is_wall.push_back(weight == 0);
  const std::size_t extra = land.shape.equations + (faces ? land.shape.constraints : 0);
  const std::size_t multipliers = std::ranges::count(weights, 0) + extra;
  homotopy::family made{
      .unknowns = parts.free_count() + multipliers,
      .parameters = land.data_size + extra + (wanted == reach::folds ? land.variables + 1 : 0),
      .multipliers = multipliers,
      .equations = std::bind_front(&lagrangian::equations, parts),
      .observed = std::bind_front(&lagrangian::observed, parts),
      .hessian = std::bind_front(&lagrangian::hessian, parts),
      .bound = faces ? std::nullopt : land.bound,
      .bound_is_attained = !faces && land.bound_is_attained};
  if (land.probes_first_variable) {
    made.probe = [](circuit&, const expressions& x, const expressions&) { return x; };
  }
  if (const std::size_t walls = multipliers - land.shape.equations; walls > 0) {
    const auto smaller = std::make_shared<homotopy::family>(made);
    made.eliminated = std::bind_front(&lagrangian::wall_multipliers, parts);
    made.smaller = smaller;
    parts.has_wall_multipliers = false;
    smaller->unknowns -= walls;
    smaller->multipliers -= walls;
    smaller->equations = std::bind_front(&lagrangian::equations, parts);
    smaller->observed = smaller->hessian = {};
  }
  return made;
}

}  // namespace dnadice::counts::critical
