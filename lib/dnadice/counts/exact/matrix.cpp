#include "dnadice/counts/exact/matrix.hpp"

#include <algorithm>

#include "dnadice/counts/exact/flint.hpp"

#include <flint/fmpq_mat.h>

namespace dnadice::counts {

echelon row_reduce(const rational_matrix& matrix) {
  if (matrix.empty() || matrix.front().empty()) return {};
  const std::size_t columns = matrix.front().size();
  fmpq_mat_t work;
  fmpq_mat_init(work, matrix.size(), columns);
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    for (std::size_t j = 0; j < columns; ++j)
      fmpq_set(fmpq_mat_entry(work, i, j), raw(matrix[i][j]));
  }
  echelon result{rational_matrix(fmpq_mat_rref(work, work), rational_vector(columns)), {}};
  for (std::size_t i = 0; i < result.rows.size(); ++i) {
    rational_vector& row = result.rows[i];
    for (std::size_t j = 0; j < columns; ++j) fmpq_swap(raw(row[j]), fmpq_mat_entry(work, i, j));
    result.pivots.push_back(std::ranges::find_if_not(row, &rational::is_zero) - row.begin());
  }
  fmpq_mat_clear(work);
  return result;
}

rational_matrix transpose(const rational_matrix& matrix) {
  rational_matrix result(matrix.empty() ? 0 : matrix.front().size());
  for (const rational_vector& row : matrix) {
    for (std::size_t j = 0; j < row.size(); ++j) result[j].push_back(row[j]);
  }
  return result;
}

rational_vector multiply(const rational_matrix& matrix, std::span<const rational> x) {
  rational_vector result;
  result.reserve(matrix.size());
  for (const rational_vector& row : matrix) result.push_back(dot(row, x));
  return result;
}

rational_matrix kernel(const rational_matrix& matrix, std::size_t columns) {
  const echelon reduced = row_reduce(matrix);
  rational_matrix basis;
  for (std::size_t free = 0; free < columns; ++free) {
    if (std::ranges::binary_search(reduced.pivots, free)) continue;
    rational_vector& solution = basis.emplace_back(columns);
    solution[free] = 1;
    for (std::size_t i = 0; i < reduced.rows.size(); ++i)
      solution[reduced.pivots[i]] = -reduced.rows[i][free];
  }
  return basis;
}

std::optional<rational_vector> solve(rational_matrix matrix, std::span<const rational> right) {
  rational_vector solution(matrix.front().size());
  for (std::size_t i = 0; i < matrix.size(); ++i) matrix[i].push_back(right[i]);
  const echelon reduced = row_reduce(matrix);
  for (std::size_t i = 0; i < reduced.rows.size(); ++i) {
    if (reduced.pivots[i] == solution.size()) return std::nullopt;
    solution[reduced.pivots[i]] = reduced.rows[i].back();
  }
  return solution;
}

}  // namespace dnadice::counts
