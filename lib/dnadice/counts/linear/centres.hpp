#pragma once

#include <span>
#include <vector>

#include "dnadice/counts/exact/matrix.hpp"

namespace dnadice::counts {

/// Σ weight · ln |form|, in doubles and without the coefficients that are 0.
struct potential {
  struct entry {
    std::size_t unknown;
    double coefficient;
  };
  struct weighted_form {
    std::vector<entry> entries;  ///< In the order of the unknowns.
    double constant;
    double weight;
  };

  potential(const rational_matrix& exact_forms, std::span<const rational> weights);

  std::size_t unknowns;
  std::vector<weighted_form> forms;

  /// A point is the values of the forms, and then its coordinates.
  std::size_t point_size() const { return forms.size() + unknowns; }
};

/// Moves each of the consecutive points to the maximum of its bounded chamber, by Newton's method
/// with one chamber in each SIMD lane. In a very thin chamber a point may come out wrong or NaN.
/// It takes the steps of `climb`, without constraints, in a thirteenth of the time.
void centre_points(const potential& sum, std::span<double> points);

/// Proves that Newton's method converges from a point to a critical point in the same chamber.
///
/// Divided by its least weight, minus the potential is self-concordant. Its Newton decrement λ at
/// the point is shown to be below 0.01; a critical point then exists (Nesterov and Nemirovskii
/// 1994), at which each form differs from its value here by a share of at most λ / (1 − λ).
class centre_certifier {
 public:
  centre_certifier(const rational_matrix& forms, std::span<const rational> weights);

  /// Whether the coordinates of `point` are so near the centre of the chamber that has the signs
  /// of the values in `chamber`.
  bool certify(std::span<const double> point, std::span<const double> chamber) const;

  /// The signs of `others` at the centre that the coordinates `x` were certified to be near. A form
  /// that cannot be told from 0 in about a hundred digits has the sign 0.
  std::vector<int> signs_at_centre(std::span<const double> x, const rational_matrix& others) const;

 private:
  bool certify_in_doubles(std::span<const double> x, std::span<const double> chamber) const;
  bool certify_exactly(std::span<const double> x, std::span<const double> chamber) const;

  rational_matrix forms_;
  rational_vector weights_;
  potential rounded_;
  rational largest_square_;  ///< Of λ, for the weights as they are.
  rational inverse_bound_;   ///< On 1 / (least eigenvalue of AᵀA).
  double square_limit_;      ///< The first over the second.
};

}  // namespace dnadice::counts
