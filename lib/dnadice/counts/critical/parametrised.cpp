#include <algorithm>

#include "dnadice/counts/critical/polynomial_landscape.hpp"
#include "dnadice/counts/invariants.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::counts::critical {
namespace {

/// The columns that depend on earlier ones in the exact Jacobian, at a random point, of the
/// quotients `tops`/`bottom` and of `others`.
std::vector<std::size_t> redundant_variables(std::span<const polynomial> tops,
                                             const polynomial& bottom,
                                             std::span<const constraint> others) {
  homotopy::random_source random(1);
  rational_vector at(bottom.variables());
  for (rational& value : at) value = static_cast<std::int64_t>(random.uniform(1e3, 1e9));
  rational_matrix slopes(tops.size() + others.size());
  for (std::size_t j = 0; j < at.size(); ++j) {
    const rational below = bottom(at), below_slope = bottom.derivative(j)(at);
    auto row = slopes.begin();
    for (const auto& top : tops)
      row++->push_back(top.derivative(j)(at) * below - top(at) * below_slope);
    for (const auto& other : others) row++->push_back(other.form.derivative(j)(at));
  }
  const auto pivots = row_reduce(slopes).pivots;
  std::vector<std::size_t> redundant;
  for (std::size_t j = 0; j < at.size(); ++j) {
    if (std::ranges::count(pivots, j) == 0) redundant.push_back(j);
  }
  return redundant;
}

/// The variety that the invariants of low degree cut out, if it is no larger than the model.
std::optional<landscape> variety_of(std::span<const polynomial> p, std::size_t dimension) {
  description scratch{};
  polynomial_model variety;
  variety.variables = variety.outcomes = scratch.outcomes = numbered("p", 0, p.size());
  variety.equations = add_invariants(scratch, describe_options().degree, p);
  const auto holds = [&](const polynomial& each) { return each.substitute(p).is_zero(); };
  if (variety.equations.empty() || !std::ranges::all_of(variety.equations, holds)) return {};
  polynomial_landscape land = implicit_landscape(variety);
  if (land.dimension > dimension) return {};
  land.about = "the critical points of the variety of the model's invariants";
  return land;
}

}  // namespace

std::vector<polynomial> add_invariants(description& into, std::size_t degree,
                                       std::span<const polynomial> p) {
  return add_sampled_invariants(into, degree, p[0].variables(), [&](const rational_vector& theta) {
    rational_vector values;
    for (const polynomial& each : p) values.push_back(each(theta));
    return values;
  });
}

polynomial_landscape parametrised_landscape(const polynomial_model& model) {
  polynomial_landscape land;
  land.variables = model.variables.size();
  polynomial common = polynomial::constant(land.variables, 0), total = common;
  for (const polynomial& each : model.p) common = gcd(common, each);
  std::vector<polynomial> tops;
  for (std::size_t i = 0; i < model.p.size(); ++i) {
    if (model.p[i].is_zero()) continue;
    land.outcomes.push_back(i);
    total = total + tops.emplace_back(*divide(model.p[i], common));
  }
  land.data_size = tops.size();
  land.shape = {.theta = land.variables,
                .p = tops.size(),
                .constraints = model.constraints.size(),
                .is_many_to_one = true};
  land.redundant = redundant_variables(tops, total, {});
  land.redundant_in_domain = redundant_variables(tops, total, model.constraints);
  // The barriers of linear constraints on every parameter tilt the landscape enough.
  std::vector<constraint> flat = model.constraints;
  std::erase_if(flat, [](const constraint& each) { return each.form.degree() != 1; });
  land.may_fold = !redundant_variables({}, total, flat).empty();
  land.dimension = land.variables - land.redundant.size();
  if (land.dimension == 0) throw error("no parameter of the model changes its distribution");
  if (!land.redundant.empty()) {
    land.notes.push_back(fmt::format(
        "The {} parameters are not identifiable: the model has dimension {}. Critical points are "
        "distributions, each shown with one of its many sets of parameters.",
        land.variables, land.dimension));
  }
  // Fewer constraints have so few faces that searching them costs no more.
  constexpr std::size_t many_constraints = 8;
  if (model.constraints.size() >= many_constraints && tops.size() <= quick_variables + 1)
    land.enclosure = std::bind_front(variety_of, tops, land.dimension);
  land.build = [tops, total, constraints = model.constraints](
                   circuit& graph, const expressions& theta, const expressions& counts) {
    objective made{.weights = counts};
    const expression share = reciprocal(to_expression(graph, total, theta));
    for (const auto& top : tops) made.p.push_back(to_expression(graph, top, theta) * share);
    for (const auto& each : constraints) {
      made.constraints.push_back(to_expression(graph, each.form, theta));
    }
    return made;
  };
  return land;
}

}  // namespace dnadice::counts::critical
