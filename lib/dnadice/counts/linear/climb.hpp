#pragma once

#include <span>
#include <vector>

namespace dnadice::counts {

/// A point in a polyhedron, with the affine forms that matter there. Each form is its coefficients
/// and then its value at the point, which so keeps its own precision however small it gets.
struct position {
  /// First the probabilities, then the constraints, then any that just follow the point.
  std::vector<std::vector<double>> forms;
  std::size_t outcomes = 0;
  std::size_t constraints = 0;

  double value(std::size_t form) const { return forms[form].back(); }
  std::vector<double> values(std::size_t first, std::size_t count) const;

  void move(std::span<const double> direction, double length);
  /// From now on the point moves only so that this combination of coordinates stays as it is.
  void hold(std::vector<double> coefficients);
};

/// Moves to a maximum of Σ count ln(probability) on which no constraint is negative, by Newton's
/// method on one face after another. The constraints that bind come out as exactly 0. At the
/// start, none may be negative, and every outcome that has a count must have some probability.
position climb(position start, std::span<const double> counts);

}  // namespace dnadice::counts
