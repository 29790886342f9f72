#pragma once

// Small dense problems, solved by Eigen in one source file, since its decompositions compile
// slowly. A matrix is its rows, end to end.

#include <complex>
#include <span>
#include <vector>

namespace dnadice {

/// The shortest X with `a`·X = `b`, in which rows may depend on others. Both have `rows` rows.
std::vector<double> shortest_solution(std::span<const double> a, std::span<const double> b,
                                      std::size_t rows);
std::vector<std::complex<double>> shortest_solution(std::span<const std::complex<double>> a,
                                                    std::span<const std::complex<double>> b,
                                                    std::size_t rows);

/// The shortest x among those that bring `a`·x nearest to the vector `b`.
std::vector<std::complex<double>> nearest_solution(std::span<const std::complex<double>> a,
                                                   std::span<const std::complex<double>> b);

/// An x that brings `a`·x nearest to `b`, whatever the scales of the rows and of the columns.
std::vector<double> least_squares(std::span<const double> a, std::span<const double> b);

/// The numerical rank, after each row is scaled to length 1.
std::size_t numerical_rank(std::span<const double> a, std::size_t rows);
std::size_t numerical_rank(std::span<const std::complex<double>> a, std::size_t rows);

/// Solves a positive semidefinite system, of which the upper triangle is read. Columns that
/// depend on others, to within rounding, get 0.
std::vector<double> solve_semidefinite(std::span<const double> matrix,
                                       std::span<const double> right);

/// Roots of the diagonal of the inverse of an information matrix (minus the Hessian of the
/// log-likelihood). Empty if it is not positive definite. Given the `gradients` of some functions
/// of the parameters, a row each, the standard errors are of those functions.
std::vector<double> standard_errors(std::span<const double> information,
                                    std::span<const double> gradients = {});

}  // namespace dnadice
