#include <algorithm>
#include <cmath>

#include "dnadice/counts/statistics.hpp"
#include "dnadice/counts/toric/face.hpp"
#include "dnadice/counts/toric/log_linear.hpp"
#include "dnadice/counts/toric/toric_model.hpp"
#include "dnadice/numeric/linear_algebra.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::counts {
namespace {

rational_matrix chosen_rows(const rational_matrix& matrix, std::span<const std::size_t> rows) {
  rational_matrix result;
  for (const std::size_t row : rows) result.push_back(matrix[row]);
  return result;
}

/// Each outcome's features, and 1.
rational_matrix as_points(rational_matrix features, std::size_t outcomes) {
  features.emplace_back(outcomes, 1);
  return transpose(features);
}

/// The mean of the observed columns lies inside one face of the columns' polytope, and only the
/// outcomes of that face have probability. Among them a maximum exists, whatever the offsets.
struct facial_model {
  facial_model(const rational_matrix& features, std::span<const double> counts)
      : points(as_points(features, counts.size())), normal(face_normal(points, counts)) {
    for (const rational_vector& point : points) {
      possible.push_back(dot(point, normal).is_zero());
      if (possible.back()) face.push_back(point);
    }
    kept = free_parameters(transpose(face));
    on_face.emplace(chosen_rows(features, kept), counts.size());
  }

  /// The coefficients are those of the features `kept`.
  log_linear::solution maximise(std::span<const double> counts, std::vector<double> offsets) const {
    for (std::size_t i = 0; i < offsets.size(); ++i) {
      if (!possible[i]) offsets[i] = -HUGE_VAL;
    }
    return on_face->maximise(counts, offsets);
  }

  rational_matrix points;
  rational_vector normal;
  std::vector<bool> possible;
  rational_matrix face;
  std::vector<std::size_t> kept;
  std::optional<log_linear> on_face;
};

class toric_fitter {
 public:
  toric_fitter(const toric_model& model, std::span<const double> counts)
      : counts_(counts),
        free_(free_parameters(model.matrix)),
        features_(chosen_rows(model.matrix, free_)),
        whole_(features_, counts.size()),
        seen_(features_, counts) {
    for (const rational& weight : model.weights) offsets_.push_back(std::log(weight.to_double()));
  }

  std::size_t dimension() const { return free_.size(); }
  double cost() const { return whole_.cost(); }
  bool on_face(std::size_t outcome) const { return seen_.possible[outcome]; }
  std::vector<double> refit(std::span<const double> counts) const {
    return whole_.maximise(counts, offsets_).p;
  }

  /// A parameter that the face does not determine runs off along the normal, to 0 or infinity.
  void maximise(fit& result) const {
    const log_linear::solution best = seen_.maximise(counts_, offsets_);
    result.p = best.p;
    result.log_p = best.log_p;
    for (std::size_t k = 0; k < seen_.kept.size(); ++k)
      result.theta[free_[seen_.kept[k]]].value = std::exp(best.coefficients[k]);
    for (const rational_vector& flat : kernel(seen_.face, dimension() + 1)) {
      for (std::size_t j = 0; j < dimension(); ++j) {
        const int side = seen_.normal[j].sign();
        if (!flat[j].is_zero())
          result.theta[free_[j]].value = side > 0 ? 0 : side < 0 ? HUGE_VAL : NAN;
      }
    }
  }

  void add_standard_errors(fit& result) const {
    std::vector<double> means = result.p;
    for (const double total = sum(result.data.exact).to_double(); double& mean : means)
      mean *= total;
    const std::vector<double> errors = standard_errors(whole_.information(means));
    for (std::size_t j = 0; j + 1 < errors.size(); ++j)
      result.theta[free_[j]].standard_error = result.theta[free_[j]].value * errors[j];
  }

  void add_profiles(fit& result) const {
    const double least_g = g_statistic(counts_, result.p, result.log_p);
    const double depth = profile_drop(is_sparse(result));
    parallel_for(dimension(),
                 [&](std::size_t j) { add_profile(j, least_g, depth, result.theta[free_[j]]); });
  }

 private:
  void add_profile(std::size_t j, double least_g, double depth, estimate& parameter) const {
    rational_matrix others = features_;
    others.erase(others.begin() + j);
    const facial_model held(others, counts_);
    const bool finite = std::isnormal(parameter.value);
    // The others reach the same face and the same fit, wherever this one is held.
    if (held.possible == seen_.possible && held.kept.size() == seen_.kept.size()) {
      parameter.value = NAN;
      parameter.profile = {0, HUGE_VAL};
      return;
    }
    const std::vector<double> feature = to_doubles(features_[j]);
    const auto drop = [&](double coefficient) {
      std::vector<double> offsets = offsets_;
      for (std::size_t i = 0; i < offsets.size(); ++i) offsets[i] += coefficient * feature[i];
      const log_linear::solution best = held.maximise(counts_, offsets);
      return (g_statistic(counts_, best.p, best.log_p) - least_g) / 2;
    };
    // The search starts inside the interval, and widens until it has passed the end.
    const auto [least, most] = std::ranges::minmax(feature);
    const auto walk = [&, unit = 1 / (most - least)](double from, int side, bool inside) {
      double step = side * unit;
      while (std::abs(step) < 1e4 * unit && (drop(from + step) < depth) != inside) step *= 2;
      return from + step;
    };
    const int open_side = finite ? 0 : parameter.value == 0 ? -1 : 1;
    const double start = finite ? std::log(parameter.value) : walk(0, open_side, true);
    const auto end = [&](int side) {
      return std::exp(side == open_side
                          ? side * HUGE_VAL
                          : profile_end(drop, start, walk(start, side, false), depth));
    };
    parameter.profile = {end(-1), end(1)};
  }

  std::span<const double> counts_;
  std::vector<std::size_t> free_;
  rational_matrix features_;
  log_linear whole_;
  facial_model seen_;
  std::vector<double> offsets_;
};

/// Birch's theorem: the maximum is where the fitted means of the matrix's rows are those observed.
void add_birch_conditions(const toric_model& model, fit& result) {
  const rational total = sum(result.data.exact);
  std::vector<double> observed;
  std::vector<double> fitted;
  for (const rational_vector& row : model.matrix) {
    observed.push_back((dot(row, result.data.exact) / total).to_double());
    fitted.push_back(0);
    for (std::size_t i = 0; i < row.size(); ++i) fitted.back() += row[i].to_double() * result.p[i];
    const auto [least, most] = std::ranges::minmax(to_doubles(row));
    if (!(std::abs(fitted.back() - observed.back()) <= 1e-9 * std::max(-least, most)))
      throw error("Newton's method did not meet Birch's conditions; rescale the matrix's rows");
  }
  result.details.push_back({"observed_means", observed});
  result.details.push_back({"fitted_means", fitted});
}

}  // namespace

fit fit_toric(const toric_model& model, observations data, const fit_options& options) {
  fit result{.data = std::move(data)};
  for (const std::string& name : model.parameters) result.theta.push_back({name, 1});
  const toric_fitter fitter(model, result.data.values);
  fitter.maximise(result);
  result.dimension = fitter.dimension();
  add_birch_conditions(model, result);
  const std::vector<std::string> variables = variables_for(model.outcomes);
  for (std::size_t i = 0; i < result.p.size(); ++i) {
    if (!fitter.on_face(i)) result.boundary.push_back(variables[i] + " >= 0");
  }
  if (result.dimension < model.parameters.size())
    result.notes.emplace_back(
        "Parameters whose rows add nothing to those above them are held at 1.");
  if (result.boundary.empty() && !is_sparse(result)) {
    fitter.add_standard_errors(result);
  } else if (profiles_affordable(result, fitter.cost())) {
    fitter.add_profiles(result);
  }
  assess(
      result, options, [&](std::span<const double> counts) { return fitter.refit(counts); },
      fitter.cost());
  return result;
}

}  // namespace dnadice::counts
