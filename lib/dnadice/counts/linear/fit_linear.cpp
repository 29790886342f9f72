#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>

#include "dnadice/counts/exact/polyhedron.hpp"
#include "dnadice/counts/linear/climb.hpp"
#include "dnadice/counts/linear/linear_model.hpp"
#include "dnadice/counts/statistics.hpp"
#include "dnadice/numeric/linear_algebra.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::counts {
namespace {

/// The maximum of one model for one table, and what can be said about it.
class linear_fitter {
 public:
  linear_fitter(const linear_model& model, std::span<const double> counts)
      : model_(model), counts_(counts), start_(position_at(model.inside)) {
    for (std::size_t i = 0; i < counts.size(); ++i) {
      if (counts[i] > 0 && start_.value(i) == 0)
        throw error("outcome {} was seen, but the model makes it impossible", model.outcomes[i]);
    }
    best_ = climb(start_, counts);
  }

  std::vector<double> p() const { return probabilities(best_); }
  std::vector<double> refit(std::span<const double> counts) const {
    return probabilities(climb(start_, counts));
  }

  std::vector<std::string> boundary() const {
    std::vector<std::string> names;
    for (std::size_t k = 0; k < best_.constraints; ++k) {
      if (best_.value(best_.outcomes + k) <= 0) names.push_back(model_.constraint_names[k]);
    }
    return names;
  }

  std::vector<estimate> estimates() const {
    std::vector<estimate> result;
    result.reserve(model_.theta.size());
    for (std::size_t j = 0; j < model_.theta.size(); ++j)
      result.push_back({model_.parameters[j], parameter(best_, j)});
    // A parameter that the binding constraints fix is that number, with no rounding.
    rational_matrix fixed;
    for (std::size_t k = 0; k < best_.constraints; ++k) {
      if (best_.value(best_.outcomes + k) <= 0) fixed.push_back(model_.constraints[k]);
    }
    fixed.push_back(model_.scale);
    fixed = transpose(fixed);
    for (std::size_t j = 0; j < result.size(); ++j) {
      if (const auto mix = solve(fixed, model_.theta[j])) result[j].value = mix->back().to_double();
    }
    return result;
  }

  /// From the observed information, (1.22) in Pachter and Sturmfels (2005).
  void add_standard_errors(std::vector<estimate>& theta) const {
    std::vector<double> gradients;
    for (std::size_t j = 0; j < theta.size(); ++j) {
      for (const double slope : level_slopes(j, theta[j].value))
        gradients.push_back(slope / best_.value(scale_row()));
    }
    const std::vector<double> errors = standard_errors(observed_information(), gradients);
    for (std::size_t j = 0; j < errors.size(); ++j) theta[j].standard_error = errors[j];
  }

  void add_profiles(std::vector<estimate>& theta, double depth) const {
    std::once_flag made;
    std::unique_ptr<polyhedron> domain;
    const auto limit = [&](std::size_t j, int side) {
      if (const auto wall = wall_ahead(j, side)) {
        if (const auto end = profile_towards(*wall, j, depth)) return *end;
      }
      // The exact end of the range costs far more, and is seldom needed.
      std::call_once(made, [&] {
        domain = std::make_unique<polyhedron>(model_.constraints, model_.unknowns());
      });
      polyhedron walked = *domain;
      const rational level = dot(model_.theta[j], model_.inside) / dot(model_.scale, model_.inside);
      const far_end end = extreme(walked, model_.theta[j], model_.scale, level, side);
      if (end.point.empty()) return end.value;
      return profile_towards(position_at(end.point), j, depth).value_or(end.value);
    };
    parallel_for(theta.size(),
                 [&](std::size_t j) { theta[j].profile = {limit(j, -1), limit(j, 1)}; });
  }

  /// Finds whether other points are as good, and if so the range of each parameter over them.
  bool add_ties(std::vector<estimate>& theta) const {
    rational_matrix observed;
    for (std::size_t i = 0; i < counts_.size(); ++i) {
      if (counts_[i] > 0) observed.push_back(model_.p[i]);
    }
    const rational_matrix flat = kernel(slopes(observed), model_.unknowns());
    if (flat.empty()) return false;
    const auto on_flat = [&](const rational_vector& form, std::size_t row) {
      rational_vector shorter = multiply(flat, form);
      shorter.push_back(rational::from_binary(best_.value(row)));
      return shorter;
    };
    rational_matrix constraints;
    for (std::size_t k = 0; k < best_.constraints; ++k) {
      constraints.push_back(on_flat(model_.constraints[k], best_.outcomes + k));
      constraints.back().back() = std::max(constraints.back().back(), rational());
    }
    polyhedron ties(constraints, flat.size());
    const rational_vector scale = on_flat(model_.scale, scale_row());
    for (std::size_t j = 0; j < theta.size(); ++j) {
      const rational_vector form = on_flat(model_.theta[j], theta_row(j));
      const rational level = form.back() / scale.back();
      const interval range{extreme(ties, form, scale, level, -1).value,
                           extreme(ties, form, scale, level, 1).value};
      if (range.high - range.low > 1e-12 * std::abs(theta[j].value) + 1e-14) theta[j].ties = range;
      theta[j].is_example = theta[j].ties.has_value();
    }
    return std::ranges::any_of(theta, [](const estimate& each) { return each.ties.has_value(); });
  }

 private:
  struct far_end {
    double value;
    rational_vector point;  ///< Empty if it lies at infinity.
  };

  std::vector<double> observed_information() const {
    const std::size_t size = model_.unknowns();
    std::vector<double> information(size * size);
    for (std::size_t i = 0; i < counts_.size(); ++i) {
      const std::vector<double>& form = start_.forms[i];
      const double weight = counts_[i] > 0 ? counts_[i] / std::pow(best_.value(i), 2) : 0;
      for (std::size_t at = 0; at < information.size(); ++at)
        information[at] += weight * form[at / size] * form[at % size];
    }
    return information;
  }

  /// The greatest or least of form / scale, starting from a value that it takes (Dinkelbach).
  static far_end extreme(polyhedron& domain, const rational_vector& form,
                         const rational_vector& scale, rational level, int side) {
    while (true) {
      rational_vector excess = form;
      for (std::size_t j = 0; j < form.size(); ++j) excess[j] = (form[j] - level * scale[j]) * side;
      const auto [point, bounded] = domain.maximise(excess);
      if (!bounded) return {side * HUGE_VAL, {}};
      if (dot(excess, point).sign() <= 0) return {level.to_double(), point};
      if (dot(scale, point).sign() <= 0) return {side * HUGE_VAL, point};
      level = dot(form, point) / dot(scale, point);
    }
  }

  /// From an inner maximum, nearly where the line on which a parameter moves most cheaply leaves
  /// the domain.
  std::optional<position> wall_ahead(std::size_t j, int side) const {
    if (!boundary().empty() || best_.value(scale_row()) <= 0) return std::nullopt;
    position there = start_;
    for (std::size_t row = 0; row < there.forms.size(); ++row)
      there.forms[row].back() = best_.value(row);
    const std::vector<double> direction =
        solve_semidefinite(observed_information(), level_slopes(j, parameter(best_, j)));
    double fastest = 0;
    for (std::size_t row = there.outcomes; row < scale_row(); ++row) {
      const double rate =
          std::inner_product(direction.begin(), direction.end(), there.forms[row].begin(), 0.0);
      fastest = std::max(fastest, -side * rate / there.value(row));
    }
    if (fastest == 0) return std::nullopt;
    there.move(direction, 0.99 * side / fastest);
    if (side * (parameter(there, j) - parameter(best_, j)) <= 0) return std::nullopt;
    return there;
  }

  /// Walks from the maximum towards `target`. Each point of the way gives a value to hold the
  /// parameter at, and a start from which to climb. Gives nothing if the interval goes beyond.
  std::optional<double> profile_towards(const position& target, std::size_t j, double depth) const {
    const auto part_way = [&](double share) {
      position there = target;
      for (std::size_t row = 0; row < there.forms.size(); ++row)
        there.forms[row].back() = share * target.value(row) + (1 - share) * best_.value(row);
      return there;
    };
    const double share = profile_end(
        [&](double trial) {
          position there = part_way(trial);
          there.hold(level_slopes(j, parameter(there, j)));
          return likelihood_drop(counts_, p(), probabilities(climb(there, counts_)));
        },
        0, 1, depth);
    const bool past_infinity = part_way(share).value(scale_row()) * best_.value(scale_row()) <= 0;
    if (share == 1 || past_infinity) return std::nullopt;
    return parameter(part_way(share), j);
  }

  /// The coefficients of a form that is 0 where parameter `j` is `level`.
  std::vector<double> level_slopes(std::size_t j, double level) const {
    std::vector<double> result(model_.unknowns());
    for (std::size_t k = 0; k < result.size(); ++k)
      result[k] = start_.forms[theta_row(j)][k] - level * start_.forms[scale_row()][k];
    return result;
  }

  position position_at(const rational_vector& point) const {
    position there{{}, model_.p.size(), model_.constraints.size()};
    const rational_matrix scale{model_.scale};
    for (const rational_matrix* forms : {&model_.p, &model_.constraints, &scale, &model_.theta}) {
      for (const rational_vector& form : *forms)
        there.forms.emplace_back(to_doubles(form)).back() = dot(form, point).to_double();
    }
    return there;
  }

  std::vector<double> probabilities(const position& there) const {
    std::vector<double> result = there.values(0, there.outcomes);
    for (std::size_t i = 0; i < result.size(); ++i) {
      // Of a probability that has been brought down to 0, only rounding is left.
      if (counts_[i] == 0 && result[i] < 1e-15 * start_.value(i)) result[i] = 0;
    }
    return result;
  }

  std::size_t scale_row() const { return model_.p.size() + model_.constraints.size(); }
  std::size_t theta_row(std::size_t j) const { return scale_row() + 1 + j; }
  double parameter(const position& there, std::size_t j) const {
    return there.value(theta_row(j)) / there.value(scale_row());
  }

  const linear_model& model_;
  std::span<const double> counts_;
  position start_;
  position best_;
};

}  // namespace

fit fit_linear(const linear_model& model, observations data, const fit_options& options) {
  fit result{.data = std::move(data)};
  const linear_fitter fitter(model, result.data.values);
  result.theta = fitter.estimates();
  result.p = fitter.p();
  result.dimension = rank(slopes(model.p));
  result.boundary = fitter.boundary();
  const double unknowns = model.unknowns();
  const double cost = (unknowns + 10) * unknowns * unknowns * model.p.size();
  const bool tied = fitter.add_ties(result.theta);
  if (tied) {
    result.notes.emplace_back(
        "The maximum is not unique: these data do not identify the parameters. The estimates are "
        "one of many points that fit equally well.");
  }
  if (!tied && result.boundary.empty() && !is_sparse(result)) {
    fitter.add_standard_errors(result.theta);
  } else if (profiles_affordable(result, cost)) {
    fitter.add_profiles(result.theta, profile_drop(is_sparse(result)));
  }
  result.derived.assign(result.theta.begin() + model.parameter_variables.size(),
                        result.theta.end());
  result.theta.resize(model.parameter_variables.size());
  assess(
      result, options, [&](std::span<const double> counts) { return fitter.refit(counts); }, cost);
  return result;
}

}  // namespace dnadice::counts
