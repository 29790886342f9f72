#pragma once

#include "dnadice/counts/critical/landscape.hpp"
#include "dnadice/counts/polynomial_model.hpp"

namespace dnadice::counts::critical {

/// The log-likelihood of a polynomial model. Its data are the counts of the possible outcomes.
struct polynomial_landscape : landscape {
  std::vector<std::size_t> outcomes = {};  ///< Those that the model does not rule out.
  std::size_t dimension = 0;
  std::vector<std::string> notes = {};
};

polynomial_landscape parametrised_landscape(const polynomial_model& model);
polynomial_landscape implicit_landscape(const polynomial_model& model);

/// `add_sampled_invariants` of the outcomes `p`.
std::vector<polynomial> add_invariants(description& into, std::size_t degree,
                                       std::span<const polynomial> p);

/// Moves a maximum that has no certificate onto the equations and constraints that it touches, in
/// exact arithmetic. Beside a cusp they vanish in doubles at points far from the model.
void move_onto_model(fit& result, const polynomial_model& model);

/// Marks the parameters that can change at the maximum without changing what was observed.
/// With `bound`, the constraints that bind there are held.
void mark_undetermined(fit& result, const polynomial_model& model, bool bound);

/// The most critical points that a complete intersection of these degrees in the simplex of that
/// dimension can have (Hoşten, Khetan and Sturmfels 2005, Theorem 5).
double intersection_bound(std::span<const int> degrees, std::size_t dimension);

}  // namespace dnadice::counts::critical
