#include <algorithm>
#include <cmath>

#include "dnadice/counts/critical/families.hpp"
#include "dnadice/counts/critical/polynomial_landscape.hpp"
#include "dnadice/counts/statistics.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::counts::critical {
namespace {

polynomial_landscape landscape_of(const polynomial_model& model) {
  if (model.variables.size() > most_variables) {
    throw error("the model has {} unknowns, and the solver takes at most {}",
                model.variables.size(), most_variables);
  }
  return model.implicit() ? implicit_landscape(model) : parametrised_landscape(model);
}

template <class Value>
std::vector<Value> of_possible(const polynomial_landscape& land, const std::vector<Value>& all) {
  std::vector<Value> kept;
  kept.reserve(land.outcomes.size());
  for (const std::size_t at : land.outcomes) kept.push_back(all[at]);
  return kept;
}

template <class Value>
std::vector<Value> of_all(const polynomial_landscape& land, const std::vector<Value>& possible,
                          std::size_t size) {
  std::vector<Value> all(size);
  for (std::size_t i = 0; i < possible.size(); ++i) all[land.outcomes[i]] = possible[i];
  return all;
}

/// A bootstrap sample is fitted by climbing from a few points, of which the best is kept.
refit local_refit(const polynomial_landscape& land, const local_search& search, const sample& given,
                  double factor, std::uint64_t seed) {
  auto starts = search.starts(given, seed);
  if (starts.empty()) return {};
  starts.resize(std::min<std::size_t>(starts.size(), 3));
  return [&land, &search, starts, factor](std::span<const double> counts) {
    auto scaled = of_possible<double>(land, {counts.begin(), counts.end()});
    for (double& count : scaled) count *= factor;
    std::vector<candidate> maxima;
    maxima.reserve(starts.size());
    for (const auto& start : starts) maxima.push_back(*search.climb(start, {scaled, scaled}));
    return of_all(land, best_of(maxima)->p, counts.size());
  };
}

void record_maximum(fit& result, const polynomial_model& model, const polynomial_landscape& land,
                    const candidate& best) {
  result.p = of_all(land, distribution_of(best), model.outcomes.size());
  result.dimension = land.dimension;
  for (std::size_t i = 0; i < land.shape.theta; ++i) {
    result.theta.push_back({.name = model.variables[i],
                            .value = best.theta[i],
                            .digits = best.is_certified() ? 10 : 6});
  }
  for (std::size_t i = 0; i < best.constraints.size(); ++i) {
    if (best.constraints[i] == 0) result.boundary.push_back(model.constraints[i].text);
  }
  for (const std::size_t at : land.outcomes) {
    if (result.p[at] == 0) result.boundary.push_back(model.outcomes[at] + " >= 0");
  }
}

fit fit_polynomial(const polynomial_model& model, const data_source& source,
                   const fit_options& options) {
  const polynomial_landscape land = landscape_of(model);
  const table data = source(tally::for_outcomes(model.outcomes.size()));
  fit result{.data = counts_of(data, model.outcomes), .notes = land.notes};
  for (std::size_t i = 0; i < model.p.size(); ++i) {
    if (model.p[i].is_zero() && result.data.values[i] > 0) {
      throw error("{}: {} was counted, but the model gives it probability 0", data.source,
                  result.data.names[i]);
    }
  }
  const scaled_data scaled = scale_exactly(of_possible(land, result.data.exact));
  const sample given{scaled.values, scaled.values};
  const candidate best = maximise(land, given, options, result);
  record_maximum(result, model, land, best);
  if (!best.is_certified()) move_onto_model(result, model);
  if (!best.is_certified() || !land.redundant.empty())
    mark_undetermined(result, model, land.redundant.empty());
  unscale(result, scaled);
  if (result.critical) {
    for (auto& each : result.critical->points) each.p = of_all(land, each.p, result.p.size());
  }
  if (model.implicit()) {
    assess(result, options);
    return result;
  }
  const local_search search(land);
  if (result.boundary.empty() && best.is_certified() && land.redundant.empty())
    add_standard_errors(result, search, best.theta, given, 1 / scaled.factor, 1);
  assess(result, options, local_refit(land, search, given, scaled.factor, options.seed), 1e7);
  return result;
}

description describe_polynomial(const polynomial_model& model, const describe_options& options) {
  const polynomial_landscape land = landscape_of(model);
  description made{.kind = "polynomial",
                   .parameters = model.implicit() ? std::vector<std::string>() : model.variables,
                   .outcomes = model.outcomes,
                   .dimension = land.dimension,
                   .notes = land.notes};
  for (const polynomial& each : model.equations) {
    made.invariants.push_back(each.to_string(model.outcomes));
  }
  if (!model.implicit()) add_invariants(made, options.degree, model.p);
  if (land.bound)
    made.details.push_back({"ml_degree_bound", static_cast<std::int64_t>(*land.bound)});
  find_ml_degree(made, land, options);
  return made;
}

}  // namespace

model polynomial_family(const polynomial_model& definition) {
  return {std::bind_front(fit_polynomial, definition),
          std::bind_front(describe_polynomial, definition),
          {},
          definition.ranges()};
}

}  // namespace dnadice::counts::critical
