// All that needs Eigen, which is slow to compile.

#include "dnadice/counts/dense.hpp"

#include <Eigen/Cholesky>

#include <cmath>
#include <numeric>

#include "dnadice/counts/statistics.hpp"

namespace dnadice::counts {
namespace {

/// The transpose of a matrix given row by row.
Eigen::Map<const Eigen::MatrixXd> as_columns(std::span<const double> rows, std::size_t width) {
  return {rows.data(), static_cast<Eigen::Index>(width),
          static_cast<Eigen::Index>(rows.size() / width)};
}

}  // namespace

std::vector<double> least_squares(std::span<const double> matrix, std::span<const double> right) {
  constexpr double dependent = 1e-12;
  const Eigen::Index columns = matrix.size() / right.size();
  std::vector<double> solution(columns);
  if (columns == 0) return solution;
  Eigen::MatrixXd basis(right.size(), columns + 1);
  basis << as_columns(matrix, columns).transpose(), as_columns(right, 1).transpose();
  const Eigen::RowVectorXd lengths = basis.colwise().norm();
  // Modified Gram–Schmidt on the matrix and the right side together is as stable as Householder's
  // method (Björck 1967), and drops a dependent column by its own length, whatever its scale.
  Eigen::MatrixXd shares = Eigen::MatrixXd::Zero(columns, columns + 1);
  for (Eigen::Index j = 0; j < columns; ++j) {
    const double square = basis.col(j).squaredNorm();
    if (std::sqrt(square) <= dependent * lengths[j]) continue;
    for (Eigen::Index k = j + 1; k <= columns; ++k) {
      shares(j, k) = basis.col(j).dot(basis.col(k)) / square;
      basis.col(k) -= shares(j, k) * basis.col(j);
    }
  }
  for (Eigen::Index j = columns - 1; j >= 0; --j) {
    solution[j] = shares(j, columns);
    shares.col(columns) -= solution[j] * shares.col(j);
  }
  return solution;
}

std::vector<double> solve_semidefinite(std::span<const double> matrix,
                                       std::span<const double> right) {
  constexpr double dependent = 1e-14;
  const auto given = as_columns(matrix, right.size());
  // With a unit diagonal, a rare feature's equation counts as much as a common one's.
  const Eigen::ArrayXd diagonal = given.diagonal();
  const Eigen::VectorXd scales = (diagonal > 0).select(diagonal.rsqrt(), 0);
  Eigen::MatrixXd factor = scales.asDiagonal() * given * scales.asDiagonal();
  // Cholesky's method, which goes on at a dependent column where Eigen's would fail.
  const Eigen::Index size = factor.rows();
  Eigen::VectorXd x = scales.cwiseProduct(as_columns(right, right.size()));
  for (Eigen::Index j = 0; j < size; ++j) {
    auto column = factor.col(j).tail(size - j);
    column.noalias() -= factor.bottomLeftCorner(size - j, j) * factor.row(j).head(j).transpose();
    if (column[0] > dependent) {
      column /= std::sqrt(column[0]);
    } else {
      column.setZero();
      column[0] = HUGE_VAL;
    }
  }
  factor.triangularView<Eigen::Lower>().solveInPlace(x);
  factor.triangularView<Eigen::Lower>().transpose().solveInPlace(x);
  x = x.cwiseProduct(scales);
  return {x.begin(), x.end()};
}

std::vector<double> standard_errors(std::span<const double> information,
                                    std::span<const double> gradients) {
  const Eigen::Index size = std::llround(std::sqrt(information.size()));
  if (size == 0) return {};
  const Eigen::LLT<Eigen::MatrixXd> factors(as_columns(information, size));
  if (factors.info() != Eigen::Success) return {};
  Eigen::MatrixXd directions = Eigen::MatrixXd::Identity(size, size);
  if (!gradients.empty()) directions = as_columns(gradients, size);
  factors.matrixL().solveInPlace(directions);
  const Eigen::RowVectorXd errors = directions.colwise().norm();
  return {errors.begin(), errors.end()};
}

}  // namespace dnadice::counts
