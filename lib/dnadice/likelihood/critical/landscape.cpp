#include "dnadice/likelihood/critical/landscape.hpp"

#include <algorithm>
#include <cmath>

#include "dnadice/support/error.hpp"

namespace dnadice::likelihood::critical {
namespace {

void append(expressions& to, const expressions& more) {
  to.insert(to.end(), more.begin(), more.end());
}

/// The Lagrangian of a landscape, over a family's unknowns and parameters.
struct lagrangian {
  landscape land;
  std::vector<bool> is_wall;
  bool faces;

  const std::vector<std::size_t>& held() const {
    return faces ? land.redundant_in_domain : land.redundant;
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
    const auto add_wall = [&](const expression& wall, const expression& weight) {
      conditions.push_back(functions.emplace_back(wall) * factors.emplace_back(*multiplier++) -
                           weight);
    };
    for (const auto& equation : of.equations) {
      factors.push_back(*multiplier++);
      conditions.push_back(functions.emplace_back(equation) - *parameter++);
    }
    for (std::size_t i = 0; i < of.p.size(); ++i) {
      if (is_wall[i]) {
        add_wall(of.p[i], of.weights[i]);
      } else {
        factors.push_back(of.weights[i] * reciprocal(functions.emplace_back(of.p[i])));
      }
    }
    for (std::size_t i = 0; faces && i < of.constraints.size(); ++i) {
      add_wall(of.constraints[i], *parameter++);
    }
    expressions made = graph.pull_back(
        functions, factors, {x.begin(), x.begin() + static_cast<std::ptrdiff_t>(free_count())});
    append(made, conditions);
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

survey survey_of(const landscape& land, const sample& given, bool faces,
                 const fit_options& options) {
  const homotopy::compiled_family system(lagrange_equations(land, given.weights, faces));
  homotopy::point q(given.data.begin(), given.data.end());
  q.resize(system.parameters);
  return take_survey(
      system, land.shape, q, given.weights, options,
      faces ? "the critical points of every face of the domain" : "the critical points");
}

/// A concave function has one local maximum, so a certificate of it is a proof.
std::optional<candidate> certified_summit(const landscape& land, const sample& given,
                                          const candidate& summit) {
  const homotopy::compiled_family system(lagrange_equations(land, given.weights, false));
  const auto proof = homotopy::certify_in_arb(system, {given.data.begin(), given.data.end()},
                                              {summit.theta.begin(), summit.theta.end()});
  auto found = proof ? candidate_at(proof->observed, land.shape, given.weights) : std::nullopt;
  if (!found || !proof->is_real || std::ranges::count(found->constraints, 0) > 0) return {};
  found->certified = true;
  return found;
}

std::optional<candidate> search_locally(const landscape& land, const sample& given,
                                        std::uint64_t seed) {
  if (land.shape.equations > 0) return {};
  const climber hills(land);
  std::vector<candidate> summits;
  for (auto& start : hills.starts(given, seed)) {
    if (auto summit = hills.climb(std::move(start), given)) summits.push_back(std::move(*summit));
    if (land.is_concave) break;
  }
  return best_of(summits);
}

/// The best of the critical points, of the domain's faces too, and how complete that list is.
struct global_search {
  std::optional<candidate> best;
  homotopy::evidence complete = homotopy::evidence::none;
  bool was_too_large = false;
};

global_search search_globally(const landscape& land, const sample& given,
                              const fit_options& options, bool may_give_up, fit& result) {
  global_search made;
  std::vector<candidate> candidates;
  try {
    if (options.all || land.shape.constraints == 0) {
      survey inside = survey_of(land, given, false, options);
      candidates = std::move(inside.candidates);
      made.complete = inside.complete;
      adopt(result, std::move(inside), options);
    }
    if (land.shape.constraints > 0) {
      fit_options for_faces = options;
      for_faces.all = land.shape.equations > 0;
      const survey faces = survey_of(land, given, true, for_faces);
      candidates.insert(candidates.end(), faces.candidates.begin(), faces.candidates.end());
      made.complete = faces.complete;
    }
  } catch (const homotopy::too_large& problem) {
    if (options.all ? !result.critical : !may_give_up) {
      refuse(problem, options.all ? options.most_points : quick_points);
    }
    made.complete = homotopy::evidence::none;
    made.was_too_large = true;
  }
  made.best = best_of(candidates);
  return made;
}

}  // namespace

homotopy::family lagrange_equations(const landscape& land, std::span<const double> weights,
                                    bool faces) {
  lagrangian parts{land, {}, faces};
  for (const double weight : weights) parts.is_wall.push_back(weight == 0);
  const std::size_t extra = land.shape.equations + (faces ? land.shape.constraints : 0);
  const std::size_t multipliers = std::ranges::count(weights, 0) + extra;
  homotopy::family made{.unknowns = parts.free_count() + multipliers,
                        .parameters = land.data_size + extra,
                        .multipliers = multipliers,
                        .equations = std::bind_front(&lagrangian::equations, parts),
                        .observed = std::bind_front(&lagrangian::observed, parts),
                        .hessian = std::bind_front(&lagrangian::hessian, parts),
                        .bound = faces ? std::nullopt : land.bound,
                        .bound_is_attained = !faces && land.bound_is_attained};
  if (land.probes_first_variable) {
    made.probe = [](circuit&, const expressions& x, const expressions&) { return x; };
  }
  return made;
}

candidate maximise(const landscape& land, const sample& given, const fit_options& options,
                   fit& result) {
  const auto local = search_locally(land, given, options.seed);
  const auto summit =
      land.is_concave && local ? certified_summit(land, given, *local) : std::nullopt;
  global_search found;
  if (!summit || options.all)
    found = search_globally(land, given, options, local.has_value(), result);
  if (summit) {
    grade_maximum(result, completeness::proved,
                  "it is a certified critical point of a concave function");
    return *summit;
  }
  if (local && (!found.best || beats(local->objective - 1e-9, found.best->objective))) {
    grade_maximum(result, completeness::no,
                  found.was_too_large
                      ? "it comes from a local search, as there are too many critical points"
                      : "a local search beat every isolated critical point, so it lies where the "
                        "parametrisation is singular, or is approached and never reached");
    return *local;
  }
  if (!found.best) {
    throw error(
        "found no point of the model at which these data are possible; check the model's "
        "signs and constraints");
  }
  grade_survey(result, *found.best, found.complete);
  if (found.was_too_large) {
    grade_maximum(result, completeness::no,
                  "the faces of the domain have too many critical points");
  }
  return *found.best;
}

void find_ml_degree(description& into, const landscape& land, const describe_options& options) {
  const std::vector<double> weights(land.shape.p, 1);
  const homotopy::compiled_family system(lagrange_equations(land, weights, false));
  find_ml_degree(into, system, land.shape, land.shape.equations, options);
}

}  // namespace dnadice::likelihood::critical
