#include "dnadice/counts/critical/landscape.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>

#include "dnadice/counts/statistics.hpp"
#include "dnadice/numeric/linear_algebra.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::counts::critical {
namespace {

homotopy::point parameters_of(const homotopy::family& system, const sample& given) {
  homotopy::point q(given.data.begin(), given.data.end());
  q.resize(system.parameters);
  return q;
}

classified_points critical_points_of(const landscape& land, const sample& given, reach wanted,
                                     const fit_options& options) {
  const homotopy::compiled_family system(lagrange_equations(land, given.weights, wanted));
  return solve_and_classify(
      system, land.shape, parameters_of(system, given), given.weights, options,
      wanted == reach::faces ? "the critical points of every face of the domain" : land.about);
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
std::optional<candidate> certified_maximum(const landscape& land, const sample& given,
                                           const candidate& maximum) {
  const homotopy::compiled_family system(lagrange_equations(land, given.weights, reach::inside));
  const auto proof = homotopy::certify_in_arb(system, {given.data.begin(), given.data.end()},
                                              {maximum.theta.begin(), maximum.theta.end()});
  auto found = proof ? candidate_at(proof->observed, land.shape, given.weights) : std::nullopt;
  if (!found || !proof->is_real || std::ranges::count(found->constraints, 0) > 0) return {};
  found->rests_on = candidate::certificate;
  return found;
}

std::optional<candidate> search_locally(const landscape& land, const sample& given,
                                        std::uint64_t seed) {
  if (land.shape.equations > 0) return {};
  const local_search search(land);
  std::vector<candidate> maxima;
  for (auto& start : search.starts(given, seed)) {
    if (const auto maximum = search.climb(std::move(start), given))
      maxima.push_back(search.settle(*maximum, given));
    if (land.is_concave) break;
  }
  return best_of(maxima);
}

/// The best of the critical points, of the domain's faces too, and how complete that list is.
struct global_search {
  std::optional<candidate> best = {};
  homotopy::evidence complete = homotopy::evidence::none;
  bool was_too_large = false;
  bool meets_enclosure = false;  ///< Whether `best` is as high as the landscape's enclosure gets.
};

/// Without the constraints, of a landscape whose maximum is then at a critical point.
double highest_of(const classified_points& found) {
  double highest = found.critical.complete == completeness::no ? HUGE_VAL : -HUGE_VAL;
  for (const critical_point& each : found.critical.points)
    highest = std::max(highest, each.log_likelihood.value_or(-HUGE_VAL));
  return highest;
}

/// Branch and bound: a face is no higher than its span without the constraints, so the search goes
/// on to a smaller face only if each that holds it might still beat the best point.
homotopy::evidence search_faces(const landscape& land, const sample& given, fit_options options,
                                double highest, const std::optional<candidate>& local,
                                std::vector<candidate>& candidates) {
  homotopy::evidence complete = homotopy::evidence::bound;
  std::map<std::uint64_t, double> open{{0, highest}};
  while (!open.empty()) {
    const auto best = best_of(candidates);
    std::erase_if(open, [&](const auto& face) {
      return face.second == -HUGE_VAL || (local && face.second < local->objective - 1e-6) ||
             (best && best->is_certified() && !beats(face.second, best->objective));
    });
    std::map<std::uint64_t, std::size_t> open_sides;
    for (const auto& [zeros, height] : open) {
      for (std::size_t j = 0; j < land.variables; ++j) {
        if ((zeros >> j & 1) == 0) ++open_sides[zeros | std::uint64_t{1} << j];
      }
    }
    open.clear();
    for (const auto& [zeros, sides] : open_sides) {
      const auto face =
          std::cmp_equal(sides, std::popcount(zeros)) ? land.face(zeros) : std::nullopt;
      if (!face) continue;
      classified_points found = critical_points_of(*face, given, reach::inside, options);
      options.most_points -=
          std::min<std::uint64_t>(options.most_points, found.critical.complex + 1);
      open[zeros] = highest_of(found);
      complete = std::min(complete, found.complete);
      for (candidate& each : found.candidates) {
        for (std::size_t j = 0; j < land.variables; ++j) {
          if ((zeros >> j & 1) != 0) each.theta.insert(each.theta.begin() + j, 0);
        }
        each.constraints = each.theta;
        candidates.push_back(std::move(each));
      }
    }
  }
  return complete;
}

global_search search_globally(const landscape& land, const sample& given, fit_options options,
                              const std::optional<candidate>& local, fit& result);

/// Whether no point of the landscape's enclosure beats this one, so that no face need be searched.
bool tops_enclosure(const landscape& land, const sample& given, fit_options options,
                    const candidate& local) {
  const auto enclosure = land.enclosure();
  if (!enclosure) return false;
  options.all = false;
  fit unused;
  const global_search found = search_globally(*enclosure, given, options, local, unused);
  return found.best && found.complete != homotopy::evidence::none &&
         !beats(found.best->objective - 1e-10, local.objective);
}

/// It may give up if there is a `local` maximum to fall back on.
global_search search_globally(const landscape& land, const sample& given, fit_options options,
                              const std::optional<candidate>& local, fit& result) {
  global_search made;
  std::vector<candidate> candidates;
  const std::uint64_t quick = std::min(options.most_points, quick_uncounted_points);
  if (!options.all && local) {
    if (land.variables > quick_variables) return {.was_too_large = true};
    options.most_points = quick;
  }
  made.meets_enclosure = land.enclosure && local &&
                         std::ranges::count(local->constraints, 0) == 0 &&
                         tops_enclosure(land, given, options, *local);
  try {
    double highest = HUGE_VAL;
    const bool needs_faces = land.shape.constraints > 0 && !made.meets_enclosure;
    if (options.all || !needs_faces || land.face) {
      classified_points inside = critical_points_of(land, given, reach::inside, options);
      candidates = std::move(inside.candidates);
      made.complete = inside.complete;
      highest = highest_of(inside);
      adopt(result, std::move(inside), options);
    }
    if (needs_faces) {
      // Faces multiply the solutions, and their multipliers make each path dearer.
      if (options.all) options.most_points = std::max(quick, options.most_points / 100);
      options.all = false;
    }
    if (needs_faces && land.face) {
      made.complete =
          std::min(made.complete, search_faces(land, given, options, highest, local, candidates));
    } else if (needs_faces) {
      const classified_points faces = critical_points_of(land, given, reach::faces, options);
      candidates.insert(candidates.end(), faces.candidates.begin(), faces.candidates.end());
      made.complete = faces.complete;
    }
    if (land.may_fold && !made.meets_enclosure) {
      std::ranges::move(search_folds(land, given, options.seed), std::back_inserter(candidates));
    }
  } catch (const homotopy::too_large& problem) {
    if (options.all || (!local && candidates.empty())) refuse(problem, options.most_points);
    made.complete = homotopy::evidence::none;
    made.was_too_large = true;
  }
  if (land.shape.theta > 0) {
    const local_search search(land);
    for (candidate& each : candidates) {
      if (!each.is_certified()) each = search.settle(each, given);
    }
  }
  made.best = best_of(candidates);
  if (made.best && land.redundant.empty()) note_ties(result, candidates, *made.best);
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
  const auto maximum =
      land.is_concave && local ? certified_maximum(land, given, *local) : std::nullopt;
  global_search found;
  if (!maximum || options.all) found = search_globally(land, given, options, local, result);
  if (maximum) {
    grade_maximum(result, completeness::proved,
                  "it is a certified critical point of a concave function");
    return *maximum;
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
  } else if (found.meets_enclosure) {
    grade_maximum(result, completeness::numerical,
                  "no distribution that meets the model's invariants fits better");
  } else if (found.was_too_large) {
    const bool is_limit = options.all || !local;
    grade_maximum(result, completeness::no,
                  is_limit ? "the faces of the domain have too many critical points"
                           : "it comes from a local search");
    result.remedies.push_back(is_limit ? remedy{"max_points", "raises the limit"}
                                       : remedy{"all", "searches every critical point"});
  } else if (local_wins) {
    grade_maximum(result, completeness::no,
                  "a local search beat the end of every path, so it lies where the "
                  "parametrisation is singular, or is approached and never reached");
  } else {
    grade_best(result, best, found.complete);
  }
  return best;
}

void add_standard_errors(fit& result, const local_search& search, std::span<const double> at,
                         const sample& given, double weight, double unit) {
  const std::vector<double> information = search.information(at, given);
  const std::vector<double> errors = standard_errors(information);
  const double top = search.candidate_of({at.begin(), at.end()}, given).objective;
  bool is_quadratic = !errors.empty();
  for (std::size_t j = 0; j < errors.size(); ++j) {
    std::vector<double> axis(at.size());
    axis[j] = std::sqrt(2 * profile_drop(false) / weight) / errors[j];
    const std::vector<double> to_end = solve_semidefinite(information, axis);
    for (const double side : {-1, 1}) {
      std::vector<double> end(at.begin(), at.end());
      for (std::size_t k = 0; k < end.size(); ++k) end[k] += side * to_end[k];
      const double ratio =
          weight * (top - search.candidate_of(end, given).objective) / profile_drop(false);
      is_quadratic &= ratio > 0.5 && ratio < 2;
    }
  }
  if (!is_quadratic) {
    result.notes.emplace_back(
        "The log-likelihood is too far from a parabola near its maximum for standard errors.");
    return;
  }
  for (std::size_t j = 0; j < errors.size(); ++j)
    result.theta[j].standard_error = unit * errors[j] / std::sqrt(weight);
}

void find_ml_degree(description& into, const landscape& land, const describe_options& options) {
  const std::vector<double> weights(land.shape.p, 1);
  const homotopy::compiled_family system(lagrange_equations(land, weights, reach::inside));
  find_ml_degree(into, system, land.shape, land.shape.equations, options);
}

}  // namespace dnadice::counts::critical
