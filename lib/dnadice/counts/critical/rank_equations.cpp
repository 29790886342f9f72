// A table P of rank r is critical for the counts U if U = P ⋆ (1 + Λ), cell by cell, for some Λ
// that is orthogonal to the rows and to the columns of P. In a chart,
//
//     P = A·[I; L]·C·[I; R]ᵀ·Bᵀ   and   Λ = A·[−Lᵀ; I]·Z·[−Rᵀ; I]ᵀ·Bᵀ,
//
// with as many unknowns L, R, C and Z as the table has cells. A and B are arbitrary rotations, so
// that symmetric data and zero cells put no solution outside the chart.

#include <cmath>
#include <memory>

#include "dnadice/counts/critical/expressions.hpp"
#include "dnadice/counts/critical/rank.hpp"
#include "dnadice/numeric/linear_algebra.hpp"

namespace dnadice::counts::critical {
namespace {

using homotopy::point;

template <class Entry>
struct grid {
  std::size_t rows, columns;
  std::vector<Entry> entries = std::vector<Entry>(rows * columns);

  Entry& operator()(std::size_t i, std::size_t j) { return entries[i * columns + j]; }
  const Entry& operator()(std::size_t i, std::size_t j) const { return entries[i * columns + j]; }

  grid block(std::size_t top, std::size_t left, std::size_t height, std::size_t width) const {
    grid made{height, width};
    for (std::size_t at = 0; at < height * width; ++at) {
      made.entries[at] = (*this)(top + at / width, left + at % width);
    }
    return made;
  }
  grid transposed() const {
    grid made{columns, rows};
    for (std::size_t at = 0; at < entries.size(); ++at)
      made(at % columns, at / columns) = entries[at];
    return made;
  }
  grid operator*(const grid& other) const {
    grid made{rows, other.columns};
    for (std::size_t i = 0; i < rows; ++i) {
      for (std::size_t j = 0; j < other.columns; ++j) {
        for (std::size_t k = 0; k < columns; ++k) made(i, j) += (*this)(i, k) * other(k, j);
      }
    }
    return made;
  }
};

/// A product of reflections, so that it is exactly orthogonal.
grid<expression> rotation(circuit& graph, std::size_t size, std::uint64_t seed) {
  homotopy::random_source random(seed);
  grid<expression> made{size, size};
  for (std::size_t i = 0; i < size; ++i) made(i, i) = graph.one();
  for (std::size_t round = 0; round < size; ++round) {
    grid<expression> normal{size, 1};
    for (auto& entry : normal.entries)
      entry = graph.constant(std::round(random.uniform(-999, 999)));
    const expression twice = graph.constant(2) * reciprocal((normal.transposed() * normal)(0, 0));
    const auto shadow = made * normal * normal.transposed();
    for (std::size_t at = 0; at < size * size; ++at) made.entries[at] -= twice * shadow.entries[at];
  }
  return made;
}

/// Bases of a subspace and of its orthogonal complement.
std::array<grid<expression>, 2> frames(circuit& graph, const grid<expression>& turn,
                                       const grid<expression>& slopes) {
  const std::size_t size = turn.rows, rank = slopes.columns;
  grid<expression> both{size, size};
  for (std::size_t i = 0; i < size; ++i) both(i, i) = graph.one();
  for (std::size_t i = rank; i < size; ++i) {
    for (std::size_t j = 0; j < rank; ++j) both(j, i) = -(both(i, j) = slopes(i - rank, j));
  }
  both = turn * both;
  return {both.block(0, 0, size, rank), both.block(0, rank, size, size - rank)};
}

struct chart {
  chart(circuit& graph, const table_shape& shape, const expressions& x)
      : left(rotation(graph, shape.rows, 1)), right(rotation(graph, shape.columns, 2)) {
    auto next = x.begin();
    const auto take = [&](std::size_t rows, std::size_t columns) {
      grid<expression> made{rows, columns};
      for (auto& entry : made.entries) entry = *next++;
      return made;
    };
    const auto [m, n, r] = shape;
    const auto [column_space, left_kernel] = frames(graph, left, take(m - r, r));
    const auto [row_space, right_kernel] = frames(graph, right, take(n - r, r));
    const auto middle = take(r, r);
    core = middle.entries;
    coordinates.assign(x.begin(), next);
    table = (column_space * middle * row_space.transposed()).entries;
    ratios = (left_kernel * take(m - r, n - r) * right_kernel.transposed()).entries;
    for (auto& entry : ratios) entry += graph.one();
  }

  grid<expression> left, right;
  expressions core, coordinates;  ///< C; and L, R and C.
  expressions table, ratios;      ///< P, whose sum is that of U; and 1 + Λ.
};

/// ML duality: the partner's table is P′ = Ω / P, where Ω = U ⋆ (row sums)·(column sums) / total.
/// It is written through U / P = 1 + Λ, which holds at zero cells too.
point dual_solution(const table_shape& shape, const homotopy::program& tables, const point& x,
                    const point& counts) {
  const auto [m, n, r] = shape;
  using numbers = grid<homotopy::scalar>;
  const auto values = homotopy::evaluate(tables, x);
  numbers table{m, n}, multipliers{m, n};
  point row_sums(m), column_sums(n);
  homotopy::scalar total = 0;
  for (std::size_t at = 0; at < m * n; ++at) {
    row_sums[at / n] += counts[at];
    column_sums[at % n] += counts[at];
    total += counts[at];
  }
  for (std::size_t at = 0; at < m * n; ++at) {
    const auto independent = row_sums[at / n] * column_sums[at % n] / total;
    table.entries[at] = independent * values[1][at];
    multipliers.entries[at] = values[0][at] / independent - 1.0;
  }
  const numbers back = numbers{m, m, values[2]}.transposed(), right{n, n, values[3]};
  table = back * table * right;
  const numbers core = table.block(0, 0, r, r);
  const auto slopes = [&](const numbers& square, const numbers& beside) {
    const point found = shortest_solution(square.entries, beside.entries, square.rows);
    return numbers{beside.rows, beside.columns, found}.transposed();
  };
  point image;
  for (const numbers& part : {slopes(core.transposed(), table.block(r, 0, m - r, r).transposed()),
                              slopes(core, table.block(0, r, r, n - r)), core,
                              (back * multipliers * right).block(r, r, m - r, n - r)}) {
    image.insert(image.end(), part.entries.begin(), part.entries.end());
  }
  return image;
}

}  // namespace

// For m ≤ n the degree is Σ cᵢ·iⁿ⁻¹ over 0 < i < m. Continued to n < m, that sum is the degree of
// the transposed table less (−1)ᵐ⁺ⁿ·(m − n), which gives the values that start its recurrence.
double rank_two_degree(std::size_t rows, std::size_t columns) {
  const std::size_t shorter = std::min(rows, columns), longer = std::max(rows, columns);
  if (longer > 60) return shorter == 2 ? 1 : HUGE_VAL;
  rational_matrix degrees(shorter + 1, rational_vector(longer + 1));
  rational_vector recurrence{1};  // The coefficients of Π (1 − i·z).
  for (std::size_t m = 2; m <= shorter; ++m) {
    recurrence.emplace_back();
    for (std::size_t k = m - 1; k > 0; --k) recurrence[k] -= recurrence[k - 1] * (m - 1);
    rational_vector& sums = degrees[m];
    for (std::size_t n = 1; n < m; ++n) {
      sums[n] = degrees[n][m] - rational(m - n) * ((m + n) % 2 == 0 ? 1 : -1);
    }
    for (std::size_t n = m; n <= longer; ++n) {
      for (std::size_t k = 1; k < m; ++k) sums[n] -= recurrence[k] * sums[n - k];
    }
  }
  return degrees[shorter][longer].to_double();
}

layout rank_layout(const table_shape& shape) { return {.p = shape.cells(), .guards = 1}; }

homotopy::family rank_equations(const table_shape& shape) {
  homotopy::family made{.unknowns = shape.cells(),
                        .parameters = shape.cells(),
                        .multipliers = shape.cells() - shape.dimension() - 1};
  made.equations = [=](circuit& graph, const expressions& x, const expressions& counts) {
    const chart at(graph, shape, x);
    expressions misses;
    for (std::size_t i = 0; i < x.size(); ++i)
      misses.push_back(at.table[i] * at.ratios[i] - counts[i]);
    return misses;
  };
  made.observed = [=](circuit& graph, const expressions& x, const expressions& counts) {
    const chart at(graph, shape, x);
    expressions shown;
    for (const auto& cell : at.table) shown.push_back(cell * reciprocal(homotopy::sum(counts)));
    shown.emplace_back();
    shown.push_back(determinant(at.core, shape.rank));
    return shown;
  };
  // Of Σ U log P − Σ P, whose maxima are those of the likelihood.
  made.hessian = [=](circuit& graph, const expressions& x, const expressions& counts) {
    const chart at(graph, shape, x);
    expressions slopes;
    for (std::size_t i = 0; i < x.size(); ++i) {
      slopes.push_back(counts[i] * reciprocal(at.table[i]) - graph.one());
    }
    return jacobian(graph.pull_back(at.table, slopes, at.coordinates), at.coordinates);
  };
  made.probe = [=](circuit& graph, const expressions& x, const expressions&) {
    return chart(graph, shape, x).ratios;
  };
  if (shape.rank == shape.dual_rank()) {
    circuit graph;
    const expressions x = graph.inputs(shape.cells());
    const chart at(graph, shape, x);
    made.partner = std::bind_front(
        dual_solution, shape,
        compile(graph, {x}, {at.table, at.ratios, at.left.entries, at.right.entries}));
  }
  if (shape.rank == 2 || shape.dual_rank() == 2) {
    made.bound = static_cast<std::uint64_t>(rank_two_degree(shape.rows, shape.columns));
    made.bound_is_attained = true;
  }
  return made;
}

}  // namespace dnadice::counts::critical
