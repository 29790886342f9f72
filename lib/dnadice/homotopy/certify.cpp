#include "dnadice/homotopy/certify.hpp"

#include <algorithm>

namespace dnadice::homotopy {

point centres(std::span<const enclosure> discs) {
  point values;
  for (const auto& disc : discs) values.push_back(disc.centre);
  return values;
}

bool overlap(std::span<const enclosure> a, std::span<const enclosure> b) {
  // The factor covers the rounding of the comparison itself.
  return std::ranges::equal(a, b, [](const enclosure& one, const enclosure& other) {
    return !(std::abs(one.centre - other.centre) > 1.001 * (one.radius + other.radius));
  });
}

bool is_decisive(const certificate& found, bool equations_are_real) {
  const auto is_tight = [](const enclosure& disc) {
    return disc.radius <= 1e-12 * (1 + std::abs(disc.centre));
  };
  return std::ranges::all_of(found.box, is_tight) &&
         std::ranges::all_of(found.observed, is_tight) &&
         (found.is_real || !equations_are_real ||
          std::ranges::any_of(found.box, &enclosure::is_not_real));
}

bool is_real(const compiled_family& system, const point& q) {
  return system.is_real && std::ranges::all_of(q, [](scalar value) { return value.imag() == 0; });
}

}  // namespace dnadice::homotopy
