#include "dnadice/counts/critical/landscape.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "dnadice/support/error.hpp"

namespace dnadice::counts::critical {
namespace {

homotopy::point parameters_of(const homotopy::family& system, const sample& given) {
  homotopy::point q(given.data.begin(), given.data.end());
  q.resize(system.parameters);
  return q;
}

survey survey_of(const landscape& land, const sample& given, reach wanted,
                 const fit_options& options) {
  const homotopy::compiled_family system(lagrange_equations(land, given.weights, wanted));
  return take_survey(system, land.shape, parameters_of(system, given), given.weights, options,
                     wanted == reach::faces ? "the critical points of every face of the domain"
                                            : "the critical points");
}

/// A search that may add candidates, and makes no claim to be complete.
std::vector<candidate> search_folds(const landscape& land, const sample& given,
                                    std::uint64_t seed) try {
  const homotopy::compiled_family system(lagrange_equations(land, given.weights, reach::folds));
  const homotopy::settings limits{
      .seed = seed, .most_points = quick_uncounted_points, .is_hasty = true};
  const auto start = homotopy::solve_generic(system, limits);
  return candidates_among(homotopy::solve(system, start, parameters_of(system, given), limits),
                          land.shape, given.weights);
} catch (const homotopy::too_large&) {
  return {};
}

/// A concave function has one local maximum, so a certificate of it is a proof.
std::optional<candidate> certified_summit(const landscape& land, const sample& given,
                                          const candidate& summit) {
  const homotopy::compiled_family system(lagrange_equations(land, given.weights, reach::inside));
  const auto proof = homotopy::certify_in_arb(system, {given.data.begin(), given.data.end()},
                                              {summit.theta.begin(), summit.theta.end()});
  auto found = proof ? candidate_at(proof->observed, land.shape, given.weights) : std::nullopt;
  if (!found || !proof->is_real || std::ranges::count(found->constraints, 0) > 0) return {};
  found->rests_on = candidate::certificate;
  return found;
}

std::optional<candidate> search_locally(const landscape& land, const sample& given,
                                        std::uint64_t seed) {
  if (land.shape.equations > 0) return {};
  const climber hills(land);
  std::vector<candidate> summits;
  for (auto& start : hills.starts(given, seed)) {
    if (const auto summit = hills.climb(std::move(start), given))
      summits.push_back(hills.settle(*summit, given));
    if (land.is_concave) break;
  }
  return best_of(summits);
}

/// The best of the critical points, of the domain's faces too, and how complete that list is.
struct global_search {
  std::optional<candidate> best = {};
  homotopy::evidence complete = homotopy::evidence::none;
  bool was_too_large = false;
};

/// Whether the best critical point of all is a certified one that meets the constraints.
bool holds_highest_point(const survey& inside) {
  const auto best = best_of(inside.candidates);
  return best && best->is_certified() &&
         std::ranges::none_of(inside.critical.points, [&](const auto& each) {
           return each.log_likelihood && beats(*each.log_likelihood, best->objective);
         });
}

global_search search_globally(const landscape& land, const sample& given, fit_options options,
                              bool may_give_up, fit& result) {
  global_search made;
  std::vector<candidate> candidates;
  const std::uint64_t quick = std::min(options.most_points, quick_uncounted_points);
  if (!options.all && may_give_up) {
    if (land.variables > quick_variables) return {.was_too_large = true};
    options.most_points = quick;
  }
  try {
    bool needs_faces = land.shape.constraints > 0;
    if (options.all || !needs_faces || land.is_coercive) {
      survey inside = survey_of(land, given, reach::inside, options);
      if (land.is_coercive && holds_highest_point(inside)) needs_faces = false;
      candidates = std::move(inside.candidates);
      made.complete = inside.complete;
      adopt(result, std::move(inside), options);
    }
    if (needs_faces) {
      // Faces multiply the solutions, and their multipliers make each path dearer.
      if (options.all) options.most_points = std::max(quick, options.most_points / 100);
      options.all = false;
      const survey faces = survey_of(land, given, reach::faces, options);
      candidates.insert(candidates.end(), faces.candidates.begin(), faces.candidates.end());
      made.complete = faces.complete;
    }
    if (land.may_fold) {
      std::ranges::move(search_folds(land, given, options.seed), std::back_inserter(candidates));
    }
  } catch (const homotopy::too_large& problem) {
    if (options.all || (!may_give_up && candidates.empty())) refuse(problem, options.most_points);
    made.complete = homotopy::evidence::none;
    made.was_too_large = true;
  }
  if (land.shape.theta > 0) {
    const climber hills(land);
    for (candidate& each : candidates) {
      if (!each.is_certified()) each = hills.settle(each, given);
    }
  }
  made.best = best_of(candidates);
  return made;
}

/// Whether a distribution is the observed one, than which none fits better.
bool is_saturated(const landscape& land, const sample& given, const candidate& best) {
  const double total = std::accumulate(given.weights.begin(), given.weights.end(), 0.0);
  double highest = 0;
  for (const double count : given.weights)
    highest += count > 0 ? count * std::log(count / total) : 0;
  return land.shape.is_many_to_one && !beats(highest - 1e-10, best.objective);
}

}  // namespace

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
  const bool local_wins =
      local && (!found.best || beats(local->objective - 1e-9, found.best->objective));
  if (!local_wins && !found.best) {
    throw error(
        "found no point of the model at which these data are possible; check the model's "
        "signs and constraints");
  }
  candidate best = local_wins ? *local : *found.best;
  if (!best.is_certified() && is_saturated(land, given, best)) {
    grade_maximum(result, completeness::numerical, "it is the observed distribution");
  } else if (found.was_too_large) {
    grade_maximum(
        result, completeness::no,
        options.all || !local
            ? "the faces of the domain have too many critical points; --max-points raises the limit"
            : "it comes from a local search; --all searches every critical point");
  } else if (local_wins) {
    grade_maximum(result, completeness::no,
                  "a local search beat the end of every path, so it lies where the "
                  "parametrisation is singular, or is approached and never reached");
  } else {
    grade_survey(result, best, found.complete);
  }
  return best;
}

void find_ml_degree(description& into, const landscape& land, const describe_options& options) {
  const std::vector<double> weights(land.shape.p, 1);
  const homotopy::compiled_family system(lagrange_equations(land, weights, reach::inside));
  find_ml_degree(into, system, land.shape, land.shape.equations, options);
}

}  // namespace dnadice::counts::critical
