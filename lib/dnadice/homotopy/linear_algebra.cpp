#include "dnadice/homotopy/linear_algebra.hpp"

#include <algorithm>
#include <cmath>

namespace dnadice::homotopy {
namespace {

/// Rows of A followed by those of B, brought to orthonormal rows of A by Gram–Schmidt, the longest
/// remainder first. Returns the rows that do not depend on the others.
std::vector<point> orthonormal_rows(std::vector<point> rows, std::size_t width, double tolerance) {
  const auto inner = [&](const point& a, const point& b) {
    scalar total = 0;
    for (std::size_t j = 0; j < width; ++j) total += a[j] * std::conj(b[j]);
    return total;
  };
  const auto length = [&](const point& row) { return std::sqrt(inner(row, row).real()); };
  const auto shrink = [](point& row, double by) {
    for (scalar& entry : row) entry /= by;
  };
  const auto reduce = [&](point& row, const point& unit) {
    const scalar shadow = inner(row, unit);
    for (std::size_t j = 0; j < row.size(); ++j) row[j] -= shadow * unit[j];
  };
  for (point& row : rows) shrink(row, length(row) + 1e-300);
  std::vector<point> basis;
  while (!rows.empty()) {
    const auto longest = std::ranges::max_element(rows, {}, length);
    point unit = std::move(*longest);
    rows.erase(longest);
    if (!(length(unit) > tolerance)) break;
    for (const point& earlier : basis) reduce(unit, earlier);  // Twice is enough (Kahan).
    shrink(unit, length(unit));
    for (point& row : rows) reduce(row, unit);
    basis.push_back(std::move(unit));
  }
  return basis;
}

std::vector<point> side_by_side(const point& a, const point& b, std::size_t rows) {
  std::vector<point> joined(rows);
  for (const point* part : {&a, &b}) {
    for (std::size_t at = 0; at < part->size(); ++at) {
      joined[at / (part->size() / rows)].push_back((*part)[at]);
    }
  }
  return joined;
}

}  // namespace

point shortest_solution(const point& a, const point& b, std::size_t rows) {
  if (rows == 0) return {};
  const std::size_t width = a.size() / rows, columns = b.size() / rows;
  point x(width * columns);
  for (const point& row : orthonormal_rows(side_by_side(a, b, rows), width, 1e-12)) {
    for (std::size_t at = 0; at < x.size(); ++at) {
      x[at] += std::conj(row[at / columns]) * row[width + at % columns];
    }
  }
  return x;
}

point nearest_solution(const point& a, const point& b, std::size_t rows) {
  const std::size_t width = a.size() / rows;
  point gram(width * width), right(width);  // The normal equations.
  for (std::size_t at = 0; at < a.size(); ++at) {
    const std::size_t row = at / width, i = at % width;
    right[i] += std::conj(a[at]) * b[row];
    for (std::size_t j = 0; j < width; ++j)
      gram[i * width + j] += std::conj(a[at]) * a[row * width + j];
  }
  return shortest_solution(gram, right, width);
}

std::size_t numerical_rank(const point& a, std::size_t rows) {
  return rows == 0 ? 0 : orthonormal_rows(side_by_side(a, {}, rows), a.size() / rows, 1e-8).size();
}

}  // namespace dnadice::homotopy
