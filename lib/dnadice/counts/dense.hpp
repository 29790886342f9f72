#pragma once

#include <span>
#include <vector>

namespace dnadice::counts {

/// An x that minimises |`matrix` x − `right`|, for a matrix given row by row. Columns that depend
/// on others, to within rounding, get 0.
std::vector<double> least_squares(std::span<const double> matrix, std::span<const double> right);

/// Solves a positive semidefinite system, of which the upper triangle is read. Columns that
/// depend on earlier ones, to within rounding, get 0.
std::vector<double> solve_semidefinite(std::span<const double> matrix,
                                       std::span<const double> right);

}  // namespace dnadice::counts
