#pragma once

#include "dnadice/counts/model.hpp"
#include "dnadice/homotopy/solve.hpp"

namespace dnadice::counts::critical {

/// What a family's observed functions are, in this order. The objective is
/// smooth + Σ weight·log p, on the domain where no p and no constraint is negative.
struct layout {
  std::size_t theta = 0, p = 0;
  static constexpr std::size_t smooth = 1;
  std::size_t constraints = 0;
  std::size_t checks = 0;  ///< Vanish on the model; other solutions are dropped.
  std::size_t guards = 0;  ///< Vanish where the model is singular.
  /// How many eigenvalues of the Hessian are positive at a maximum: one for each equation.
  std::size_t equations = 0;
  /// Whether the unknowns are parameters, so that several solutions may be one distribution.
  bool is_many_to_one = false;
  bool is_partial = false;  ///< Whether the equations leave out a part of the model.
};

/// A real point of the domain.
struct candidate {
  std::vector<double> theta, p, constraints;  ///< Those that vanish are exactly 0.
  double objective = 0;
  /// A guess is only near the domain, and counts for nothing until it has been moved into it.
  enum basis : std::uint8_t { guess, estimate, certificate } rests_on = estimate;

  bool is_certified() const { return rests_on == certificate; }
};

/// The point, if it is real and in the domain to within the radii.
std::optional<candidate> candidate_at(std::span<const homotopy::enclosure> observed,
                                      const layout& shape, std::span<const double> weights);

/// The ends of paths that are such points, singular ones included.
std::vector<candidate> candidates_among(const homotopy::solutions& found, const layout& shape,
                                        std::span<const double> weights);

/// The solutions for one set of data, sorted into kinds.
struct classified_points {
  critical_set critical;  ///< The `log_likelihood` of a point is its objective.
  std::vector<candidate> candidates;
  homotopy::evidence complete = homotopy::evidence::none;  ///< Of all solutions, boundary included.
  std::vector<detail> details;
  std::vector<std::string> notes;
};

/// Solves for the data `q`, classifies each solution, and hands the proof to `options.on_proof`.
classified_points solve_and_classify(const homotopy::compiled_family& system, const layout& shape,
                                     const homotopy::point& q, std::span<const double> weights,
                                     const fit_options& options, std::string_view about);

/// Counts the critical points for random complex data, into `ml_degree` and `complete`. The last
/// `levels` parameters are 0.
void find_ml_degree(description& into, const homotopy::compiled_family& system, const layout& shape,
                    std::size_t levels, const describe_options& options);

}  // namespace dnadice::counts::critical
