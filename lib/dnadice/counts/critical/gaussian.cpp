#include "dnadice/counts/critical/gaussian.hpp"

#include <algorithm>
#include <cmath>

#include "dnadice/counts/critical/landscape.hpp"
#include "dnadice/numeric/linear_algebra.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::counts::critical {
namespace {

/// Symmetric matrices are kept as their lower triangles, by rows.
std::size_t packed(std::size_t i, std::size_t j) {
  return std::max(i, j) * (std::max(i, j) + 1) / 2 + std::min(i, j);
}

rational_vector lower_triangle(const rational_matrix& matrix) {
  rational_vector entries;
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    entries.insert(entries.end(), matrix[i].begin(), matrix[i].begin() + i + 1);
  }
  return entries;
}

/// Sweeps out every variable, which leaves minus the inverse. Returns the pivots: their product is
/// the determinant, and all are positive exactly if the matrix is positive definite.
template <class Field>
std::vector<Field> sweep(std::vector<Field>& a, std::size_t size, const auto& invert) {
  std::vector<Field> pivots;
  for (std::size_t k = 0; k < size; ++k) {
    const Field inverse = invert(pivots.emplace_back(a[packed(k, k)]));
    std::vector<Field> column;
    column.reserve(size);
    for (std::size_t i = 0; i < size; ++i) column.push_back(a[packed(i, k)]);
    for (std::size_t i = 0; i < size; ++i) {
      const Field ratio = column[i] * inverse;
      for (std::size_t j = 0; j <= i; ++j) {
        if (i != k && j != k) a[packed(i, j)] -= ratio * column[j];
      }
      a[packed(i, k)] = i == k ? -inverse : ratio;
    }
  }
  return pivots;
}

/// log det K − tr(S·K), where the data are S.
objective gaussian_objective(const gaussian_model& model, circuit& graph, const expressions& theta,
                             const expressions& data) {
  const std::size_t size = model.size();
  expressions matrix(packed(size, 0));
  for (std::size_t a = 0; a < theta.size(); ++a) {
    const rational_vector entries = lower_triangle(model.basis[a]);
    for (std::size_t at = 0; at < matrix.size(); ++at) {
      matrix[at] += to_expression(graph, entries[at]) * theta[a];
    }
  }
  expressions swept = matrix;
  objective made{.p = sweep(swept, size, [](const expression& a) { return reciprocal(a); })};
  made.weights.assign(size, graph.constant(model.is_concentration ? 1 : -1));
  for (std::size_t at = 0; at < size * size; ++at) {
    const std::size_t entry = packed(at / size, at % size);
    made.smooth += data[entry] * (model.is_concentration ? -matrix[entry] : swept[entry]);
  }
  if (model.is_nonnegative) made.constraints = theta;
  return made;
}

std::vector<rational> exact_pivots(rational_vector entries, std::size_t size) {
  return sweep(entries, size, [](const rational& a) { return a.is_zero() ? a : 1 / a; });
}

landscape landscape_of(const gaussian_model& model);

/// A face is empty if a pivot is 0 at a random point of it, and so at all.
std::optional<landscape> face_of(const gaussian_model& model, std::uint64_t zeros) {
  gaussian_model rest = model;
  rest.basis.clear();
  std::string about = "the critical points where";
  homotopy::random_source random(1);
  rational_vector entries(packed(model.size(), 0));
  for (std::size_t a = 0; a < model.basis.size(); ++a) {
    if ((zeros >> a & 1) != 0) {
      about += fmt::format(" {} =", model.parameters[a]);
      continue;
    }
    const rational_vector own = lower_triangle(rest.basis.emplace_back(model.basis[a]));
    const rational weight = static_cast<std::int64_t>(random.uniform(1e3, 1e9));
    for (std::size_t at = 0; at < entries.size(); ++at) entries[at] += weight * own[at];
  }
  if (std::ranges::any_of(exact_pivots(entries, model.size()), &rational::is_zero)) return {};
  landscape land = landscape_of(rest);
  land.about = about + " 0";
  return land;
}

landscape landscape_of(const gaussian_model& model) {
  const std::size_t size = model.size(), dimension = model.basis.size();
  landscape land{
      .variables = dimension,
      .data_size = packed(size, 0),
      .shape = {.theta = dimension, .p = size, .constraints = model.is_nonnegative ? dimension : 0},
      .build = std::bind_front(gaussian_objective, model),
      .is_concave = model.is_concentration,
      .face = std::bind_front(face_of, model)};
  std::vector<double> columns, identity;
  for (std::size_t at = 0; at < size * size; ++at) {
    identity.push_back(at / size == at % size);
    for (const auto& each : model.basis) columns.push_back(each[at / size][at % size].to_double());
  }
  land.starts = {least_squares(columns, identity)};
  return land;
}

void add_matrices(fit& result, const gaussian_model& model) {
  const std::size_t size = model.size();
  std::vector<double> linear(packed(size, 0));
  for (std::size_t a = 0; a < model.basis.size(); ++a) {
    const auto entries = to_doubles(lower_triangle(model.basis[a]));
    for (std::size_t at = 0; at < linear.size(); ++at)
      linear[at] += result.theta[a].value * entries[at];
  }
  std::vector<double> swept = linear;
  sweep(swept, size, [](double a) { return 1 / a; });
  std::vector<std::vector<double>> direct(size), inverse(size);
  for (std::size_t at = 0; at < size * size; ++at) {
    direct[at / size].push_back(linear[packed(at / size, at % size)]);
    inverse[at / size].push_back(-swept[packed(at / size, at % size)]);
  }
  if (!model.variables.empty()) result.details.push_back({"variables", model.variables});
  result.details.push_back({"covariance", model.is_concentration ? inverse : direct, false,
                            model.variables, model.variables});
  result.details.push_back({"concentration", model.is_concentration ? direct : inverse, false,
                            model.variables, model.variables});
}

void check_moments(const gaussian_model& model, const moments& given, const std::string& source) {
  const auto pivots = exact_pivots(lower_triangle(given.covariance), model.size());
  const rational least = std::ranges::min(pivots);
  if (least.sign() < 0) {
    throw error("{}: the matrix is not positive semidefinite, so it is no covariance matrix",
                source);
  }
  if (least.is_zero() && (!model.is_concentration || std::ranges::max(pivots).is_zero())) {
    throw error(
        "{}: the sample covariance is singular, so the likelihood may have no maximum; give more "
        "samples than variables, and no variable that the others determine",
        source);
  }
}

fit fit_gaussian(const gaussian_model& model, const data_source& source,
                 const fit_options& options) {
  const table data = source({});
  const moments given = moments_of(data, model, options.samples);
  check_moments(model, given, data.source);
  const auto size = static_cast<double>(model.size());
  const double half_samples = std::max<double>(given.samples, 1) / 2;

  // The solver sees c·S, whose fit is c·Σ.
  const scaled_data scaled = scale_exactly(lower_triangle(given.covariance));
  const double unit = model.is_concentration ? scaled.factor : 1 / scaled.factor;
  const double shift = size * std::log(scaled.factor);
  landscape land = landscape_of(model);
  const bool is_singular = rank(given.covariance) < model.size();
  if (is_singular) land.face = {};
  const sample seen{scaled.values,
                    std::vector<double>(model.size(), model.is_concentration ? 1 : -1)};
  fit result{.dimension = model.basis.size()};
  const candidate best = maximise(land, seen, options, result);
  if (!best.is_certified() && is_singular) {
    throw error(
        "{}: the sample covariance is singular, and no maximum was found; give more samples",
        data.source);
  }
  note_rounding(result, scaled);

  for (std::size_t a = 0; a < best.theta.size(); ++a) {
    const bool is_bound = model.is_nonnegative && best.constraints[a] == 0;
    result.theta.push_back({model.parameters[a], is_bound ? 0 : unit * best.theta[a]});
    if (is_bound) result.boundary.push_back(model.parameters[a] + " >= 0");
  }
  if (given.samples > 0 && result.boundary.empty()) {
    add_standard_errors(result, local_search(land), best.theta, seen, half_samples, unit);
  }
  result.log_likelihood = half_samples * (best.objective + shift);
  result.details.push_back({"objective", best.objective + shift});
  result.details.push_back({"samples", static_cast<std::int64_t>(2 * half_samples)});
  add_matrices(result, model);
  std::vector<std::vector<double>> observed;
  for (const rational_vector& row : given.covariance) observed.push_back(to_doubles(row));
  result.details.push_back(
      {"sample_covariance", observed, false, model.variables, model.variables});
  for (auto& each :
       result.critical ? std::span(result.critical->points) : std::span<critical_point>()) {
    each.p.clear();
    for (auto& value : each.theta) value *= unit;
    if (!each.log_likelihood) continue;
    each.details.push_back({"objective", *each.log_likelihood + shift});
    each.log_likelihood = half_samples * (*each.log_likelihood + shift);
  }
  return result;
}

description describe_gaussian(const gaussian_model& model, const describe_options& options) {
  description made{.kind = model.is_concentration ? "concentration" : "covariance",
                   .parameters = model.parameters,
                   .dimension = model.basis.size()};
  if (!model.variables.empty()) made.details.push_back({"variables", model.variables});
  rational_matrix rows;
  for (const auto& each : model.basis) rows.push_back(lower_triangle(each));
  made.details.push_back({"basis_lower_triangles", rows});
  find_ml_degree(made, landscape_of(model), options);
  return made;
}

}  // namespace

model gaussian_family(const gaussian_model& definition) {
  return {std::bind_front(fit_gaussian, definition),
          std::bind_front(describe_gaussian, definition)};
}

}  // namespace dnadice::counts::critical
