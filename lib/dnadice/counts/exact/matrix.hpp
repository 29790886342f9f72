#pragma once

#include "dnadice/counts/exact/rational.hpp"

namespace dnadice::counts {

/// Rows of equal length.
using rational_matrix = std::vector<rational_vector>;

/// A reduced row echelon form without its zero rows.
struct echelon {
  rational_matrix rows;
  std::vector<std::size_t> pivots;  ///< The first independent columns, one for each row.
};

echelon row_reduce(const rational_matrix& matrix);
inline std::size_t rank(const rational_matrix& matrix) { return row_reduce(matrix).pivots.size(); }
rational_matrix transpose(const rational_matrix& matrix);
rational_vector multiply(const rational_matrix& matrix, std::span<const rational> x);

/// A basis of the solutions of `matrix` x = 0. Each vector has 1 in one column that is no pivot,
/// 0 in the other such columns, and nothing but 0 after its 1.
rational_matrix kernel(const rational_matrix& matrix, std::size_t columns);

/// A solution of `matrix` x = `right`, if there is one. The matrix has at least one row.
std::optional<rational_vector> solve(rational_matrix matrix, std::span<const rational> right);

}  // namespace dnadice::counts
