#include "dnadice/numeric/linear_algebra.hpp"

#include <Eigen/Cholesky>
#include <Eigen/QR>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace dnadice {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;
using complex_entries = std::span<const std::complex<double>>;

MatrixXd as_matrix(std::span<const double> entries, std::size_t rows) {
  const auto width = static_cast<Eigen::Index>(rows == 0 ? 0 : entries.size() / rows);
  return Eigen::Map<const MatrixXd>(entries.data(), width, rows).transpose();
}

/// Each entry becomes a 2 × 2 block that multiplies as it does, so one real decomposition serves.
MatrixXd as_matrix(complex_entries entries, std::size_t rows) {
  const std::size_t width = rows == 0 ? 0 : entries.size() / rows;
  MatrixXd real(2 * rows, 2 * width);
  for (std::size_t at = 0; at < entries.size(); ++at) {
    const std::size_t i = 2 * (at / width), j = 2 * (at % width);
    real(i, j) = real(i + 1, j + 1) = entries[at].real();
    real(i + 1, j) = entries[at].imag();
    real(i, j + 1) = -entries[at].imag();
  }
  return real;
}

std::vector<double> real_entries(const MatrixXd& matrix) {
  const MatrixXd by_rows = matrix.transpose();
  return {by_rows.data(), by_rows.data() + by_rows.size()};
}

std::vector<std::complex<double>> complex_entries_of(const MatrixXd& blocks) {
  std::vector<std::complex<double>> entries;
  for (Eigen::Index i = 0; i < blocks.rows(); i += 2) {
    for (Eigen::Index j = 0; j < blocks.cols(); j += 2)
      entries.emplace_back(blocks(i, j), blocks(i + 1, j));
  }
  return entries;
}

/// What scales each length to 1, and leaves 0 as it is.
VectorXd reciprocals(VectorXd lengths) {
  for (double& length : lengths) length = length > 1e-300 ? 1 / length : 0;
  return lengths;
}

/// Columns that are within `tolerance` of the span of others count as dependent.
Eigen::CompleteOrthogonalDecomposition<MatrixXd> decomposed(const MatrixXd& a, double tolerance) {
  Eigen::CompleteOrthogonalDecomposition<MatrixXd> factors;
  factors.setThreshold(tolerance);
  factors.compute(a);
  return factors;
}

MatrixXd minimum_norm(const MatrixXd& a, const MatrixXd& b, double tolerance) {
  if (a.isZero(0)) return MatrixXd::Zero(a.cols(), b.cols());
  return decomposed(a, tolerance).solve(b);
}

MatrixXd shortest(const MatrixXd& a, const MatrixXd& b) {
  if (a.size() == 0) return {};
  const VectorXd scales = reciprocals(a.rowwise().norm());
  return minimum_norm(scales.asDiagonal() * a, scales.asDiagonal() * b, 1e-12);
}

std::size_t rank_of(const MatrixXd& a) {
  if (a.isZero(0)) return 0;
  const VectorXd scales = reciprocals(a.rowwise().norm());
  return decomposed(scales.asDiagonal() * a, 1e-8).rank();
}

/// Of a symmetric matrix scaled to a unit diagonal, so that a rare feature's equation counts as
/// much as a common one's.
struct scaled_cholesky {
  scaled_cholesky(std::span<const double> upper, std::size_t size) {
    const Eigen::Map<const MatrixXd> lower(upper.data(), size, size);
    scales = reciprocals(lower.diagonal().cwiseAbs().cwiseSqrt());
    factors.compute(MatrixXd(scales.asDiagonal() * lower * scales.asDiagonal()));
  }

  /// Leaves out the columns whose pivots are rounding.
  MatrixXd solve(const MatrixXd& right) const {
    MatrixXd x = factors.transpositionsP() * MatrixXd(scales.asDiagonal() * right);
    factors.matrixL().solveInPlace(x);
    for (Eigen::Index j = 0; j < x.rows(); ++j) {
      const double pivot = factors.vectorD()[j];
      x.row(j) *= pivot > 1e-14 ? 1 / pivot : 0;
    }
    factors.matrixU().solveInPlace(x);
    return scales.asDiagonal() * MatrixXd(factors.transpositionsP().transpose() * x);
  }

  VectorXd scales;
  Eigen::LDLT<MatrixXd> factors;
};

}  // namespace

std::vector<double> shortest_solution(std::span<const double> a, std::span<const double> b,
                                      std::size_t rows) {
  return real_entries(shortest(as_matrix(a, rows), as_matrix(b, rows)));
}

std::vector<std::complex<double>> shortest_solution(complex_entries a, complex_entries b,
                                                    std::size_t rows) {
  return complex_entries_of(shortest(as_matrix(a, rows), as_matrix(b, rows)));
}

std::vector<std::complex<double>> nearest_solution(complex_entries a, complex_entries b) {
  return complex_entries_of(minimum_norm(as_matrix(a, b.size()), as_matrix(b, b.size()), 1e-6));
}

// Householder's method is stable for rows of very different sizes if the largest come first (Cox
// and Higham 1998).
std::vector<double> least_squares(std::span<const double> a, std::span<const double> b) {
  if (a.empty()) return {};
  MatrixXd matrix = as_matrix(a, b.size());
  const VectorXd scales = reciprocals(matrix.colwise().norm());
  matrix *= scales.asDiagonal();
  const VectorXd sizes = matrix.rowwise().norm();
  std::vector<Eigen::Index> order(b.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](Eigen::Index row) { return sizes[row]; });
  MatrixXd sorted(matrix.rows(), matrix.cols()), right(matrix.rows(), 1);
  for (Eigen::Index row = 0; row < matrix.rows(); ++row) {
    sorted.row(row) = matrix.row(order[row]);
    right(row, 0) = b[order[row]];
  }
  return real_entries(scales.asDiagonal() * minimum_norm(sorted, right, 1e-12));
}

std::size_t numerical_rank(std::span<const double> a, std::size_t rows) {
  return rank_of(as_matrix(a, rows));
}

std::size_t numerical_rank(complex_entries a, std::size_t rows) {
  return rank_of(as_matrix(a, rows)) / 2;
}

std::vector<double> solve_semidefinite(std::span<const double> matrix,
                                       std::span<const double> right) {
  if (right.empty()) return {};
  return real_entries(scaled_cholesky(matrix, right.size()).solve(as_matrix(right, right.size())));
}

std::vector<double> standard_errors(std::span<const double> information,
                                    std::span<const double> gradients) {
  const std::size_t size = std::llround(std::sqrt(information.size()));
  if (size == 0) return {};
  const scaled_cholesky inverse(information, size);
  if (!(inverse.factors.vectorD().array() > 1e-14).all()) return {};
  MatrixXd directions = MatrixXd::Identity(size, size);
  if (!gradients.empty()) directions = as_matrix(gradients, gradients.size() / size).transpose();
  return real_entries(
      directions.cwiseProduct(inverse.solve(directions)).colwise().sum().cwiseSqrt());
}

}  // namespace dnadice
