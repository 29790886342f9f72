#include "dnadice/counts/linear/linear_model.hpp"

#include <algorithm>

#include "dnadice/counts/exact/polyhedron.hpp"
#include "dnadice/counts/linear/arrangement.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::counts {
namespace {

rational_vector affine_form(const polynomial& flat) {
  rational_vector form(flat.variables() + 1);
  for (const term& each : flat.terms())
    form[std::ranges::find(each.exponents, 1U) - each.exponents.begin()] = each.coefficient;
  return form;
}

polynomial form_polynomial(std::span<const rational> coefficients) {
  std::vector<term> terms;
  for (std::size_t j = 0; j < coefficients.size(); ++j) {
    if (coefficients[j].is_zero()) continue;
    terms.push_back({coefficients[j], std::vector<unsigned>(coefficients.size())});
    terms.back().exponents[j] = 1;
  }
  return polynomial::from_terms(coefficients.size(), terms);
}

rational_vector sum_of_forms(const rational_matrix& forms) {
  return multiply(transpose(forms), rational_vector(forms.size(), 1));
}

/// Takes new unknowns on the points where all `equations` hold. Returns whether there are any.
bool restrict_to(linear_model& model, const rational_matrix& equations) {
  const rational_matrix basis = kernel(equations, model.scale.size());
  if (basis.empty() || basis.back().back().is_zero()) return false;
  for (rational_matrix* forms : {&model.p, &model.constraints, &model.theta}) {
    for (rational_vector& form : *forms) form = multiply(basis, form);
  }
  model.scale = multiply(basis, model.scale);
  return true;
}

/// Dividing by a sum that varies leaves the model linear in the unknowns θ / sum and 1 / sum.
/// Returns the equations that bind those.
rational_matrix divide_by_varying_sum(linear_model& model) {
  rational_matrix all = model.p;
  all.insert(all.end(), model.constraints.begin(), model.constraints.end());
  const bool scale_is_free = rank(all) == rank(slopes(all));
  for (rational_matrix* forms : {&model.p, &model.constraints, &model.theta}) {
    for (rational_vector& form : *forms) form.emplace_back();
  }
  model.scale.emplace_back();
  rational_matrix equations{sum_of_forms(model.p)};
  if (scale_is_free) {
    equations.push_back(model.scale);
  } else if (!model.constraints.empty()) {
    model.constraints.push_back(model.scale);
    model.constraint_names.emplace_back("the finite parameters");
  }
  for (rational_vector& equation : equations) equation.back() = -1;
  return equations;
}

rational_matrix divide_by_sum(linear_model& model) {
  const rational_vector total = sum_of_forms(model.p);
  if (rank(slopes({total})) > 0) return divide_by_varying_sum(model);
  for (rational_vector& form : model.p) {
    for (rational& entry : form) entry /= total.back();
  }
  return {};
}

/// Finds a point inside the domain, after restricting the unknowns to the flat that it spans.
bool find_inside(linear_model& model) {
  polyhedron domain(model.constraints, model.scale.size() - 1);
  if (domain.empty()) return false;
  model.inside = domain.inside();
  rational_matrix equations;
  for (std::size_t k = model.constraints.size(); k-- > 0;) {
    if (!dot(model.constraints[k], model.inside).is_zero()) continue;
    equations.push_back(model.constraints[k]);
    model.constraints.erase(model.constraints.begin() + k);
    model.constraint_names.erase(model.constraint_names.begin() + k);
  }
  return equations.empty() || (restrict_to(model, equations) && find_inside(model));
}

/// The vertices of the distributions that `model` has where `constraints` hold.
void add_vertices(description& result, const std::string& key, const linear_model& model,
                  const rational_matrix& constraints) {
  const std::size_t steps = 1e7 / (exchange_cost(constraints) + 300);
  std::optional<rational_matrix> vertices;
  if (steps > model.unknowns())
    vertices = polyhedron(constraints, model.unknowns()).vertices(steps);
  if (!vertices) {
    result.notes.push_back(
        fmt::format("The {} are too many to list.", key == "vertices" ? key : "domain's vertices"));
    return;
  }
  for (rational_vector& vertex : *vertices) vertex = multiply(model.p, vertex);
  std::ranges::sort(*vertices);
  result.details.push_back({key, *vertices});
}

}  // namespace

rational_matrix slopes(rational_matrix forms) {
  for (rational_vector& form : forms) form.pop_back();
  return forms;
}

linear_model make_linear_model(const polynomial_model& written) {
  linear_model model;
  model.parameters = model.parameter_variables = written.variables;
  model.outcomes = written.outcomes;
  model.outcome_variables = written.implicit() ? written.outcomes : variables_for(written.outcomes);
  model.theta = coordinate_forms(written.variables.size());
  model.scale = affine_form(polynomial::constant(written.variables.size(), 1));
  for (const polynomial& each : written.p) model.p.push_back(affine_form(each));
  for (const auto& [form, text] : written.constraints) {
    model.constraints.push_back(affine_form(form));
    model.constraint_names.push_back(text);
  }
  rational_matrix equations;
  if (written.implicit()) {
    model.p = model.theta;
    equations.push_back(sum_of_forms(model.p));
    equations.back().back() = -1;
    for (const polynomial& each : written.equations) equations.push_back(affine_form(each));
  } else {
    equations = divide_by_sum(model);
  }
  for (std::size_t i = 0; i < model.p.size(); ++i) {
    model.constraints.push_back(model.p[i]);
    model.constraint_names.push_back(model.outcome_variables[i] + " >= 0");
  }
  if (!restrict_to(model, equations) || !find_inside(model))
    throw error("no probability distribution satisfies this model");
  return model;
}

linear_model make_mixture_model(const rational_matrix& components,
                                const std::vector<std::string>& names,
                                std::vector<std::string> outcomes) {
  const std::size_t unknowns = components.size() - 1;
  linear_model model;
  model.parameters = names;
  model.parameter_variables = numbered("t", 1, unknowns);
  model.outcome_variables = variables_for(outcomes);
  model.outcomes = std::move(outcomes);
  model.p = transpose(components);
  for (rational_vector& form : model.p) {
    for (std::size_t j = 0; j < unknowns; ++j) form[j] -= form.back();
  }
  model.constraints = coordinate_forms(unknowns);
  model.constraints.emplace_back(unknowns, -1).emplace_back(1);
  model.theta = model.constraints;
  for (const std::string& name : names) model.constraint_names.push_back(name + " >= 0");
  model.scale.resize(unknowns);
  model.scale.emplace_back(1);
  model.inside.assign(unknowns, rational(1, components.size()));
  model.inside.emplace_back(1);
  return model;
}

description describe_linear(const linear_model& model) {
  description result{"linear", model.parameters, model.outcomes, rank(slopes(model.p))};
  result.parameters.resize(model.parameter_variables.size());
  rational_matrix invariants = kernel(transpose(model.p), model.p.size());
  for (rational_vector& invariant : invariants) {
    const polynomial form = form_polynomial(invariant).primitive();
    result.invariants.push_back(form.to_string(model.outcome_variables));
    invariant = affine_form(form);
    invariant.pop_back();
  }
  result.details.push_back({"invariant_coefficients", invariants});
  rational_matrix possible = model.p;
  std::erase(possible, rational_vector(model.unknowns() + 1));
  result.ml_degree = count_bounded_chambers(restricted(possible, independent_unknowns(possible)));
  if (!result.ml_degree) result.notes.emplace_back("The bounded regions are too many to count.");
  add_vertices(result, "vertices", model, model.p);
  if (result.dimension < model.unknowns()) {
    result.notes.emplace_back(
        "The parameters cannot be identified: different values give the same distribution.");
  } else if (model.constraints != model.p) {
    add_vertices(result, "domain_vertices", model, model.constraints);
  }
  return result;
}

model as_model(const linear_model& linear) {
  return {[linear](const data_source& data, const fit_options& options) {
            const table given = data(tally::for_outcomes(linear.outcomes.size()));
            fit result = fit_linear(linear, counts_of(given, linear.outcomes), options);
            if (options.all) add_critical_points(linear, result, options);
            return result;
          },
          [linear](const describe_options&) { return describe_linear(linear); },
          std::make_shared<linear_model>(linear)};
}

}  // namespace dnadice::counts
