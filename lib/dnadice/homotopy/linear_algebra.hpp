#pragma once

#include "dnadice/homotopy/circuit.hpp"

namespace dnadice::homotopy {

// A matrix is a `point` of its rows, end to end.

/// The shortest X with `a`·X = `b`, leaving out the rows that depend on others. Both have `rows`
/// rows.
point shortest_solution(const point& a, const point& b, std::size_t rows);

/// The shortest x among those that bring `a`·x nearest to the vector `b`.
point nearest_solution(const point& a, const point& b, std::size_t rows);

/// The numerical rank, after each row is scaled to length 1.
std::size_t numerical_rank(const point& a, std::size_t rows);

}  // namespace dnadice::homotopy
