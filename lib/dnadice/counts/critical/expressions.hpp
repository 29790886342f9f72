#pragma once

#include "dnadice/counts/exact/polynomial.hpp"
#include "dnadice/homotopy/circuit.hpp"

namespace dnadice::counts::critical {

using homotopy::circuit;
using homotopy::expression;
using homotopy::expressions;

/// Exactly: a quotient of sums of doubles.
expression to_expression(circuit& graph, const rational& value);
/// As a product of its irreducible factors, so that s·(1 − s)⁴ keeps its digits near 1.
expression to_expression(circuit& graph, const polynomial& value, const expressions& variables);

/// A multiple of some data whose entries are doubles of size about 1.
struct scaled_data {
  std::vector<double> values;
  double factor;  ///< values = factor · data
  bool is_exact;  ///< Whether no entry was rounded.
};

scaled_data scale_exactly(const rational_vector& data);

/// Of a square matrix, given by rows, in any ring.
template <class Ring>
Ring determinant(const std::vector<Ring>& entries, std::size_t size) {
  if (size == 1) return entries[0];
  Ring total = entries[0];  // Replaced by the first term; a ring need not have a default zero.
  for (std::size_t column = 0; column < size; ++column) {
    std::vector<Ring> minor;
    for (std::size_t at = size; at < entries.size(); ++at) {
      if (at % size != column) minor.push_back(entries[at]);
    }
    const Ring part = entries[column] * determinant(minor, size - 1);
    total = column == 0 ? part : column % 2 == 0 ? total + part : total - part;
  }
  return total;
}

}  // namespace dnadice::counts::critical
