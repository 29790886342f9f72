#pragma once

#include "dnadice/counts/critical/grade.hpp"

namespace dnadice::counts::critical {

struct table_shape {
  std::size_t rows, columns, rank;

  std::size_t cells() const { return rows * columns; }
  std::size_t shorter() const { return std::min(rows, columns); }
  /// The rank whose critical points are in bijection with these (Draisma and Rodriguez 2014).
  std::size_t dual_rank() const { return shorter() - rank + 1; }
  std::size_t dimension() const { return rank * (rows + columns - rank) - 1; }
};

/// The ML degree of tables of rank 2 (Rodriguez and Wang 2017).
double rank_two_degree(std::size_t rows, std::size_t columns);

/// The square system of Hauenstein, Rodriguez and Sturmfels (2014), for 1 < rank < shorter().
/// Its parameters are the counts.
homotopy::family rank_equations(const table_shape& shape);
layout rank_layout(const table_shape& shape);

/// Σ weight · (distribution over the rows) ⊗ (distribution over the columns).
struct mixture {
  std::vector<double> weights;
  std::vector<std::vector<double>> rows, columns;
  std::vector<double> p;
  double log_likelihood;
};

/// The best that EM reaches from that many random starts. If given, `target` is a table that EM
/// also tries to factor, as a start for the counts.
mixture best_mixture(const table_shape& shape, std::span<const double> counts, std::size_t starts,
                     std::uint64_t seed, std::span<const double> target = {});

/// For each class of the mixtures of two that give one table, the least and the greatest weight
/// that it can have; first the class that can be heavier.
std::vector<std::vector<double>> weight_ranges(const table_shape& shape, std::span<const double> p);

}  // namespace dnadice::counts::critical
