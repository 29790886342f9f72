// The scattering equations of Cachazo, Early, Guevara and Mizera: the critical points of
// Σ u log p over m points in general position in a projective space of dimension k − 1.

#include <algorithm>
#include <cmath>
#include <map>

#include "dnadice/counts/critical/families.hpp"
#include "dnadice/counts/critical/landscape.hpp"
#include "dnadice/counts/linear/arrangement.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::counts::critical {
namespace {

/// The chambers of k = 2 are streamed and cost little, so their limit is this many times higher.
constexpr double streaming_allowance = 200;

struct configuration {
  std::size_t k, m;
  std::vector<std::string> variables = {}, names = {};
  /// The minors that are not constant, each with the sign that makes it positive at `inside`.
  std::vector<polynomial> minors = {};
  rational_vector inside = {};
  std::vector<bool> varies = {};  ///< For every minor, in lexicographic order.

  std::size_t free_columns() const { return m - k - 1; }

  polynomial entry(std::size_t row, std::size_t column) const {
    const std::size_t size = (k - 1) * free_columns();
    if (column < k)
      return polynomial::constant(size, row + column + 1 != k ? 0 : column % 2 == 0 ? -1 : 1);
    if (row == 0 || column == k) return polynomial::constant(size, 1);
    return polynomial::variable(size, (row - 1) * free_columns() + column - k - 1);
  }

  void add_minor(const std::vector<std::size_t>& columns) {
    std::vector<polynomial> entries;
    entries.reserve(k * k);
    for (std::size_t at = 0; at < k * k; ++at) entries.push_back(entry(at / k, columns[at % k]));
    const polynomial minor = determinant(entries, k);
    varies.push_back(minor.degree() > 0);
    if (!varies.back()) return;
    minors.push_back(minor(inside).sign() * minor);
    std::string& name = names.emplace_back("p");
    for (const auto column : columns) {
      name += fmt::format("{}{}", m > 9 && name.size() > 1 ? "_" : "", column + 1);
    }
  }

  void add_minors(std::vector<std::size_t> columns) {
    if (columns.size() == k) return add_minor(columns);
    for (columns.push_back(columns.empty() ? 0 : columns.back() + 1); columns.back() < m;
         ++columns.back()) {
      add_minors(columns);
    }
  }
};

/// The positive chamber holds the points of a moment curve in the order 1 … k, k + 2 … m, k + 1.
configuration configuration_of(std::size_t k, std::size_t m) {
  configuration made{k, m};
  for (std::size_t row = 1; row < k; ++row) {
    for (std::size_t j = 1; j <= made.free_columns(); ++j) {
      made.variables.push_back(k == 2 ? fmt::format("x{}", j) : fmt::format("x{}_{}", row, j));
      made.inside.push_back(rational(j) * (m - k + row) / ((j + row) * (m - k)));
    }
  }
  made.add_minors({});
  return made;
}

/// Refuses what is too large before any of it is built. The sizes for k > 2 are those of Agostini
/// and others (2023), and serve for nothing else.
void check_size(std::size_t k, std::size_t m, std::uint64_t limit, bool is_streamed) {
  const std::size_t least = std::min(k, m - k);  // k and m − k give the same variety.
  const std::map<std::pair<std::size_t, std::size_t>, double> published{
      {{3, 6}, 26}, {{3, 7}, 1272}, {{3, 8}, 188112}, {{3, 9}, 74570400}, {{4, 8}, 5211816}};
  const auto known = published.find({least, m});
  const double size = least == 2                 ? std::tgamma(m - 2.0)
                      : known != published.end() ? known->second
                                                 : 0;
  const double allowed = static_cast<double>(limit) * (is_streamed ? streaming_allowance : 1);
  if (size == 0)
    throw error("the model has more than 74,570,400 critical points, which is too many");
  if (size > allowed) refuse(readable_count(size), static_cast<std::uint64_t>(allowed));
}

landscape landscape_of(const configuration& points) {
  landscape land{.variables = points.variables.size(),
                 .data_size = points.minors.size(),
                 .shape = {.theta = points.variables.size(), .p = points.minors.size()},
                 .starts = {to_doubles(points.inside)},
                 .probes_first_variable = true};
  land.build = [minors = points.minors](circuit& graph, const expressions& x,
                                        const expressions& u) {
    objective made{.weights = u};
    for (const polynomial& minor : minors) made.p.push_back(to_expression(graph, minor, x));
    return made;
  };
  if (points.k == 2) {
    land.bound = std::llround(std::tgamma(points.m - 2.0));
    land.bound_is_attained = true;
  }
  return land;
}

rational_matrix affine_forms(const configuration& points) {
  rational_matrix forms;
  const rational_vector origin(points.variables.size());
  for (const polynomial& minor : points.minors) {
    rational_vector& row = forms.emplace_back();
    for (std::size_t j = 0; j < origin.size(); ++j) row.push_back(minor.derivative(j)(origin));
    row.push_back(minor(origin));
  }
  return forms;
}

/// One weight for each minor that varies; those of constant minors may be given, and do not matter.
observations weights_of(const configuration& points, table data) {
  data = choose_reading(std::move(data), [&](const table& each) {
    return each.cells.size() == points.varies.size() || each.cells.size() == points.minors.size();
  });
  if (data.cells.size() == points.varies.size() && data.row_names.empty() &&
      data.column_names.empty()) {
    table kept{.source = data.source, .rows = points.minors.size(), .columns = 1};
    for (std::size_t i = 0; i < data.cells.size(); ++i) {
      if (points.varies[i]) kept.cells.push_back(data.cells[i]);
    }
    data = std::move(kept);
  }
  return counts_of(data, points.names);
}

std::vector<double> solve_by_chambers(const configuration& points, const observations& weights,
                                      const fit_options& options, fit& result) {
  const rational_matrix forms = affine_forms(points);
  if (options.all) result.critical = solve_chambers(forms, weights.exact, options);
  const chamber_centre best = chamber_maximum(forms, weights.exact, to_doubles(points.inside));
  grade_maximum(result, best.is_certified ? completeness::proved : completeness::numerical,
                best.is_certified ? "it is a certified critical point of a concave function"
                                  : "the potential is concave, but the point has no certificate");
  return best.point;
}

fit fit_cegm(std::size_t k, std::size_t m, const data_source& source, const fit_options& options) {
  check_size(k, m,
             options.all ? options.most_points
             : k == 2    ? UINT64_MAX
                         : default_most_points,
             k == 2);
  const configuration points = configuration_of(k, m);
  const observations weights = weights_of(points, source({}));
  fit result{.dimension = points.variables.size()};
  std::vector<double> x;
  if (k == 2 && std::ranges::count(weights.values, 0) == 0 && !options.on_proof) {
    x = solve_by_chambers(points, weights, options, result);
  } else {
    const scaled_data scaled = scale_exactly(weights.exact);
    x = maximise(landscape_of(points), {scaled.values, scaled.values}, options, result).theta;
    unscale(result, scaled);
  }
  rational_vector at;
  for (std::size_t i = 0; i < x.size(); ++i) {
    result.theta.push_back({points.variables[i], x[i]});
    at.push_back(rational::from_binary(x[i]));
  }
  std::vector<double> minors;
  for (std::size_t i = 0; i < points.minors.size(); ++i) {
    minors.push_back(points.minors[i](at).to_double());
    if (weights.values[i] > 0) {
      result.log_likelihood += weights.values[i] * std::log(minors[i]);
    } else if (minors[i] < 1e-14) {
      result.boundary.push_back(points.names[i] + " >= 0");
    }
  }
  result.details.push_back({"minors", points.names});
  result.details.push_back({"p", minors});
  return result;
}

description describe_cegm(std::size_t k, std::size_t m, const describe_options& options) {
  check_size(k, m, options.most_points, k == 2);
  const configuration points = configuration_of(k, m);
  description made{.kind = "cegm",
                   .parameters = points.variables,
                   .outcomes = points.names,
                   .dimension = points.variables.size()};
  std::vector<std::string> formulas;
  formulas.reserve(points.minors.size());
  for (const auto& minor : points.minors) formulas.push_back(minor.to_string(points.variables));
  made.details.push_back({"p", formulas});
  if (k > 2) {
    find_ml_degree(made, landscape_of(points), options);
    return made;
  }
  made.ml_degree = count_bounded_chambers(affine_forms(points));
  if (!made.ml_degree) {
    const fit_options counting{.list_points = false};
    const rational_vector ones(points.minors.size(), 1);
    made.ml_degree = solve_chambers(affine_forms(points), ones, counting).complex;
  }
  made.details.push_back({"complete", std::string("proved")});
  return made;
}

}  // namespace

model cegm_family(std::string_view name) {
  const auto numbers = numbers_in(name);
  if (numbers.size() != 2 || numbers[0] < 2 || numbers[1] < numbers[0] + 2) {
    throw usage_error("'{}' is no CEGM model; expected cegm:K:M with K >= 2 and M >= K + 2", name);
  }
  return {std::bind_front(fit_cegm, numbers[0], numbers[1]),
          std::bind_front(describe_cegm, numbers[0], numbers[1])};
}

}  // namespace dnadice::counts::critical
