#pragma once

#include "dnadice/homotopy/solve.hpp"

/// xⁿ + q₀·xⁿ⁻¹ + … = 0, whose observed function is x².
inline dnadice::homotopy::family monic_polynomials(std::size_t degree) {
  using namespace dnadice::homotopy;
  return {.unknowns = 1,
          .parameters = degree,
          .equations =
              [](circuit& graph, const expressions& x, const expressions& q) {
                expression value = graph.one();
                for (const expression& coefficient : q) value = value * x[0] + coefficient;
                return expressions{value};
              },
          .observed = [](circuit&, const expressions& x,
                         const expressions&) { return expressions{x[0] * x[0]}; }};
}

/// The parameters at which that family has these roots.
inline dnadice::homotopy::point with_roots(const dnadice::homotopy::point& roots) {
  dnadice::homotopy::point coefficients{1};
  for (const auto root : roots) {
    coefficients.emplace_back(0);
    for (std::size_t k = coefficients.size() - 1; k > 0; --k) {
      coefficients[k] -= root * coefficients[k - 1];
    }
  }
  return {coefficients.begin() + 1, coefficients.end()};
}

inline bool holds(const dnadice::homotopy::enclosure& disc, std::complex<long double> value) {
  return std::abs(std::complex<long double>(disc.centre) - value) <= disc.radius;
}
