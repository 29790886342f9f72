#include "dnadice/counts/closed_form/staged_tree.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "dnadice/counts/closed_form/closed_form.hpp"
#include "dnadice/counts/invariants.hpp"
#include "dnadice/counts/statistics.hpp"
#include "dnadice/counts/toric/toric_model.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::counts {
namespace {

template <class Number>
std::vector<Number> face_counts(const staged_tree& tree, std::span<const Number> counts) {
  std::vector<Number> rolls(tree.faces.size());
  for (std::size_t i = 0; i < counts.size(); ++i) {
    for (const std::uint32_t face : tree.path(i)) rolls[face] += counts[i];
  }
  return rolls;
}

/// For each face, the rolls of its stage.
template <class Number>
std::vector<Number> stage_counts(const staged_tree& tree, const std::vector<Number>& rolls) {
  std::vector<Number> totals;
  for (const std::size_t end : tree.stage_ends)
    totals.resize(end,
                  std::accumulate(rolls.begin() + totals.size(), rolls.begin() + end, Number()));
  return totals;
}

template <class Number>
std::vector<Number> path_probabilities(const staged_tree& tree, std::vector<Number> rolls) {
  const std::vector<Number> totals = stage_counts(tree, rolls);
  for (std::size_t face = 0; face < rolls.size(); ++face) {
    if (totals[face] != Number()) rolls[face] /= totals[face];
  }
  std::vector<Number> p(tree.outcomes.size(), 1);
  for (std::size_t i = 0; i < p.size(); ++i) {
    for (const std::uint32_t face : tree.path(i)) p[i] *= rolls[face];
  }
  return p;
}

/// The likelihood is a product over stages, so a face's profile is that of a coin.
interval binomial_profile(double hits, double rolls) {
  if (rolls == 0) return {0, 1};
  const double counts[] = {hits, rolls - hits};
  const double best[] = {hits / rolls, 1 - hits / rolls};
  const auto drop = [&](double share) {
    const double other[] = {share, 1 - share};
    return likelihood_drop(counts, best, other);
  };
  const double depth = profile_drop(std::min(hits, rolls - hits) < least_expected);
  return {profile_end(drop, best[0], 0, depth), profile_end(drop, best[0], 1, depth)};
}

void add_face_estimates(const staged_tree& tree, const rational_vector& rolls, fit& result) {
  const rational_vector totals = stage_counts(tree, rolls);
  result.theta.resize(std::min(tree.reported, rolls.size()));
  parallel_for(result.theta.size(), [&](std::size_t face) {
    const double total = totals[face].to_double();
    estimate& each = result.theta[face] = {tree.faces[face], NAN};
    if (total > 0) each.value = each.exact.emplace(rolls[face] / totals[face]).to_double();
    const double hits = rolls[face].to_double();
    const double rarer = result.boundary.empty() ? std::min(hits, total - hits) : 0;
    if (rarer >= least_expected)
      each.standard_error = std::sqrt(each.value * (1 - *each.exact).to_double() / total);
    // Up to here the estimate is too skewed for ±1.96 errors to cover 95%.
    if (rarer < 8 * least_expected) each.profile = binomial_profile(hits, total);
  });
}

}  // namespace

void staged_tree::add_stage(std::span<const std::string> names) {
  faces.insert(faces.end(), names.begin(), names.end());
  stage_ends.push_back(faces.size());
}

void staged_tree::add_path(std::span<const std::uint32_t> taken) {
  paths.insert(paths.end(), taken.begin(), taken.end());
  path_ends.push_back(paths.size());
}

std::span<const std::uint32_t> staged_tree::path(std::size_t outcome) const {
  return std::span(paths)
      .first(path_ends[outcome])
      .subspan(outcome > 0 ? path_ends[outcome - 1] : 0);
}

fit fit_staged_tree(const staged_tree& tree, observations data, const fit_options& options,
                    std::span<const rational> first_rolls) {
  fit result{.data = std::move(data), .dimension = tree.dimension()};
  rational_vector rolls = face_counts<rational>(tree, result.data.exact);
  const std::vector<double> own_fit = path_probabilities(tree, to_doubles(rolls));
  std::ranges::copy(first_rolls, rolls.begin());
  for (std::size_t face = 0; face < rolls.size(); ++face) {
    if (rolls[face].is_zero()) result.boundary.push_back(tree.faces[face] + " >= 0");
  }
  add_face_estimates(tree, rolls, result);
  result.exact_p = path_probabilities(tree, rolls);
  result.p = first_rolls.empty() ? to_doubles(result.exact_p) : own_fit;
  // A stage that was never rolled can be reached only by a word that ends in its context.
  if (const rational total = sum(result.exact_p); total != 1) {
    result.notes.push_back(
        fmt::format("Outcomes that need a stage that was never rolled share the "
                    "remaining probability, {:.6g}.",
                    (1 - total).to_double()));
  }
  assess(result, options, [&](std::span<const double> counts) {
    return path_probabilities(tree, face_counts(tree, counts));
  });
  if (!first_rolls.empty()) {
    result.p = to_doubles(result.exact_p);
    result.log_likelihood = log_likelihood(result.data.values, result.p);
  }
  if (options.all) add_only_critical_point(result);
  return result;
}

description describe_staged_tree(const staged_tree& tree, std::string kind, bool toric,
                                 const describe_options& options) {
  description result{std::move(kind), tree.faces, tree.outcomes, tree.dimension(), 1};
  result.parameters.resize(std::min(tree.reported, tree.faces.size()));
  const std::size_t size = tree.outcomes.size();
  if (!toric || size * tree.faces.size() > 10'000'000) {
    add_sampled_invariants(
        result, options.degree, tree.faces.size(),
        [&](const rational_vector& rolls) { return path_probabilities(tree, rolls); });
    return result;
  }
  toric_model paths{tree.faces, tree.outcomes,
                    rational_matrix(tree.faces.size(), rational_vector(size)),
                    rational_vector(size, 1)};
  for (std::size_t i = 0; i < size; ++i) {
    for (const std::uint32_t face : tree.path(i)) paths.matrix[face][i] += 1;
  }
  add_toric_invariants(result, paths, options.degree);
  return result;
}

void add_only_critical_point(fit& result) {
  critical_set& found = result.critical.emplace();
  found.complete = completeness::proved;
  if (!result.boundary.empty()) return;
  critical_point point{
      {}, {result.p.begin(), result.p.end()}, true, true, true, true, result.log_likelihood};
  for (const estimate& each : result.theta) point.theta.emplace_back(each.value);
  found.tally(point);
  found.points.push_back(std::move(point));
}

}  // namespace dnadice::counts
