#pragma once

#include "dnadice/counts/model.hpp"
#include "dnadice/counts/polynomial_model.hpp"

namespace dnadice::counts {

/// Probabilities that are affine forms in some unknowns, on a polyhedron with an interior.
/// See exact/polyhedron.hpp for how forms and points are written.
struct linear_model {
  std::vector<std::string> parameters;
  std::vector<std::string> parameter_variables;  ///< Names in polynomials, but for derived ones.
  std::vector<std::string> outcomes;
  std::vector<std::string> outcome_variables;  ///< The outcomes' names in polynomials.
  rational_matrix p;                           ///< These sum to 1.
  rational_matrix constraints;  ///< At least 0 on the domain, where no p is negative.
  std::vector<std::string> constraint_names;
  /// A parameter is its form over `scale`, which is 1 unless p had to be divided by its sum.
  /// Those beyond `parameter_variables` are derived from the others.
  rational_matrix theta;
  rational_vector scale;
  rational_vector inside;  ///< A point at which every constraint is positive.

  std::size_t unknowns() const { return inside.size() - 1; }
};

/// Throws an `error` if no distribution meets the constraints.
linear_model make_linear_model(const polynomial_model& written);

/// Mixtures of distributions, one a row. The parameters are their weights, the last derived.
linear_model make_mixture_model(const rational_matrix& components,
                                const std::vector<std::string>& names,
                                std::vector<std::string> outcomes);

/// The forms without their constants.
rational_matrix slopes(rational_matrix forms);

fit fit_linear(const linear_model& model, observations data, const fit_options& options);
/// Adds the critical points to a fit, and for one or two parameters their exact equations.
void add_critical_points(const linear_model& model, fit& result, const fit_options& options);
description describe_linear(const linear_model& model);
model as_model(const linear_model& linear);

}  // namespace dnadice::counts
