#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace dnadice::geometry {

/// Every operation on these is checked: results are exact, or an `error` is thrown.
__extension__ using integer = __int128;

inline constexpr std::size_t max_dimension = 5;

/// What one solution counts. Coordinates beyond the dimension in use are 0, here and below.
using point = std::array<std::int64_t, max_dimension>;

/// A cost for each count, or the normal of an inequality on such costs. The last coordinate is 0
/// but where a hull keeps the least total cost in it.
using vector = std::array<integer, max_dimension + 1>;

[[noreturn]] void report_overflow();

inline integer multiply_add(integer a, integer b, integer sum) {
  integer product = 0;
  if (a == static_cast<std::int64_t>(a) && b == static_cast<std::int64_t>(b)) {
    product = integer{static_cast<std::int64_t>(a)} * static_cast<std::int64_t>(b);
  } else if (__builtin_mul_overflow(a, b, &product)) {
    report_overflow();
  }
  if (__builtin_add_overflow(sum, product, &sum)) report_overflow();
  return sum;
}

template <class Coordinate, std::size_t Size>
integer dot(const vector& a, const std::array<Coordinate, Size>& b) {
  integer sum = 0;
  for (std::size_t k = 0; k < Size; ++k) sum = multiply_add(a[k], b[k], sum);
  return sum;
}

inline integer magnitude(integer value) { return value < 0 ? -value : value; }

/// The nearest double; quick for the small values that are the rule.
inline double to_double(integer value) {
  const auto small = static_cast<std::int64_t>(value);
  return small == value ? static_cast<double>(small) : static_cast<double>(value);
}

/// The sum of the magnitudes of the costs.
inline integer total_magnitude(const vector& costs) {
  integer sum = 0;
  for (std::size_t k = 0; k < max_dimension; ++k) sum += magnitude(costs[k]);
  return sum;
}

vector unit_vector(std::size_t axis);
vector negated(vector v);
vector difference(const point& a, const point& b);
point translated(point a, const point& b);

/// The shortest integer vector in the direction of p·a + q·b.
vector combine(integer p, const vector& a, integer q, const vector& b);

}  // namespace dnadice::geometry
