#include <algorithm>
#include <cmath>

#include "dnadice/likelihood/exact/polyhedron.hpp"
#include "dnadice/likelihood/statistics.hpp"
#include "dnadice/likelihood/toric/log_linear.hpp"
#include "dnadice/likelihood/toric/toric_model.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::likelihood {
namespace {

rational_matrix chosen_rows(const rational_matrix& matrix, std::span<const std::size_t> rows) {
  rational_matrix result;
  for (const std::size_t row : rows) result.push_back(matrix[row]);
  return result;
}

class toric_fitter {
 public:
  toric_fitter(const toric_model& model, std::span<const double> counts)
      : counts_(counts),
        free_(free_parameters(model.matrix)),
        features_(chosen_rows(model.matrix, free_)),
        whole_(features_, counts.size()),
        points_(counts.size()) {
    for (std::size_t i = 0; i < counts.size(); ++i) {
      offsets_.push_back(std::log(model.weights[i].to_double()));
      for (const rational_vector& row : features_) points_[i].push_back(row[i]);
      points_[i].emplace_back(1);
    }
    find_normal();
  }

  std::size_t dimension() const { return free_.size(); }
  double cost() const { return whole_.cost(); }
  bool on_face(std::size_t outcome) const { return dot(points_[outcome], normal_).is_zero(); }
  std::vector<double> refit(std::span<const double> counts) const {
    return whole_.maximise(counts, offsets_).p;
  }

  /// Fits the outcomes of the face. A parameter along which the normal points runs off to 0 or
  /// infinity, and another that the face does not determine has no value.
  void maximise(fit& result) const {
    std::vector<double> offsets = offsets_;
    rational_matrix face;
    for (std::size_t i = 0; i < offsets.size(); ++i) {
      if (on_face(i)) face.push_back(points_[i]);
      if (!on_face(i)) offsets[i] = -HUGE_VAL;
    }
    std::vector<std::size_t> kept = free_parameters(transpose(face));
    const auto best =
        log_linear(chosen_rows(features_, kept), offsets.size()).maximise(counts_, offsets);
    result.p = best.p;
    for (std::size_t k = 0; k < kept.size(); ++k)
      result.theta[free_[kept[k]]].value = std::exp(best.coefficients[k]);
    for (const rational_vector& flat : kernel(face, dimension() + 1)) {
      for (std::size_t j = 0; j < dimension(); ++j) {
        const int side = normal_[j].sign();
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
    const std::vector<double> near_best = whole_.maximise(counts_, offsets_).coefficients;
    parallel_for(dimension(), [&](std::size_t j) {
      rational_matrix others = features_;
      others.erase(others.begin() + j);
      const log_linear held(others, counts_.size());
      const std::vector<double> feature = to_doubles(features_[j]);
      const auto drop = [&](double coefficient) {
        std::vector<double> offsets = offsets_;
        for (std::size_t i = 0; i < offsets.size(); ++i) offsets[i] += coefficient * feature[i];
        return likelihood_drop(counts_, result.p, held.maximise(counts_, offsets).p);
      };
      const auto end = [&](int side) {
        const double limit = near_best[j] + side * reach(feature, near_best[j]);
        const double found =
            normal_[j].sign() == -side ? limit : profile_end(drop, near_best[j], limit);
        return std::exp(found == limit ? side * HUGE_VAL : found);
      };
      result.theta[free_[j]].profile = {end(-1), end(1)};
    });
  }

 private:
  /// A change in a coefficient that is as good as infinite.
  static double reach(std::span<const double> feature, double coefficient) {
    const auto [least, most] = std::ranges::minmax(feature);
    return 40 / (most - least) + 2 * std::abs(coefficient);
  }

  /// The mean of the observed columns lies inside one face of the columns' polytope, and only the
  /// outcomes of that face have probability. Its normal is 0 on them and positive on the others.
  void find_normal() {
    rational_matrix seen;
    rational_matrix unseen;
    for (std::size_t i = 0; i < counts_.size(); ++i)
      (counts_[i] > 0 ? seen : unseen).push_back(points_[i]);
    normal_.resize(dimension() + 1);
    const rational_matrix candidates = unseen.empty() ? unseen : kernel(seen, normal_.size());
    if (candidates.empty()) return;
    for (rational_vector& point : unseen) (point = multiply(candidates, point)).emplace_back();
    rational_vector mix = polyhedron(unseen, candidates.size()).inside();
    normal_ = multiply(transpose(candidates), mix);
  }

  std::span<const double> counts_;
  std::vector<std::size_t> free_;
  rational_matrix features_;
  log_linear whole_;
  std::vector<double> offsets_;
  rational_matrix points_;  ///< Each outcome's features, and 1.
  rational_vector normal_;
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

fit fit_toric(const toric_model& model, counts data, const fit_options& options) {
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
  if (result.boundary.empty()) {
    fitter.add_standard_errors(result);
  } else if (profiles_affordable(result, fitter.cost())) {
    fitter.add_profiles(result);
  }
  assess(
      result, options, [&](std::span<const double> counts) { return fitter.refit(counts); },
      fitter.cost());
  return result;
}

}  // namespace dnadice::likelihood
