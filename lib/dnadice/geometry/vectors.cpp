#include "dnadice/geometry/vectors.hpp"

#include <gmpxx.h>

#include <algorithm>
#include <numeric>
#include <optional>

#include "dnadice/support/error.hpp"

namespace dnadice::geometry {
namespace {

mpz_class to_big(integer value) {
  return (mpz_class(static_cast<long>(value >> 64)) << 64) + static_cast<unsigned long>(value);
}

integer from_big(const mpz_class& value) {
  constexpr std::size_t most_bits = 120;
  if (mpz_sizeinbase(value.get_mpz_t(), 2) > most_bits) report_overflow();
  const mpz_class size = abs(value);
  return sgn(value) * (integer{mpz_class(size >> 64).get_ui()} << 64 | size.get_ui());
}

std::optional<vector> combine_small(integer p, const vector& a, integer q, const vector& b) {
  std::array<std::int64_t, max_dimension + 1> sum{};
  std::int64_t divisor = 0;
  for (std::size_t k = 0; k < sum.size(); ++k) {
    std::int64_t first = 0;
    std::int64_t second = 0;
    if (__builtin_mul_overflow(p, a[k], &first) || __builtin_mul_overflow(q, b[k], &second) ||
        __builtin_add_overflow(first, second, &sum[k]) || sum[k] == INT64_MIN) {
      return std::nullopt;
    }
    if (divisor != 1) divisor = std::gcd(divisor, divisor == 0 ? sum[k] : sum[k] % divisor);
  }
  vector result{};
  for (std::size_t k = 0; k < sum.size(); ++k) result[k] = divisor > 1 ? sum[k] / divisor : sum[k];
  return result;
}

vector combine_big(integer p, const vector& a, integer q, const vector& b) {
  std::array<mpz_class, max_dimension + 1> sum;
  mpz_class divisor = 0;
  for (std::size_t k = 0; k < sum.size(); ++k) {
    sum[k] = to_big(p) * to_big(a[k]) + to_big(q) * to_big(b[k]);
    divisor = gcd(divisor, sum[k]);
  }
  vector result{};
  for (std::size_t k = 0; divisor != 0 && k < sum.size(); ++k)
    result[k] = from_big(sum[k] / divisor);
  return result;
}

}  // namespace

void report_overflow() {
  throw error(
      "the polytope needs integers of more than 120 bits; use a shorter input or a range "
      "with fewer digits");
}

vector unit_vector(std::size_t axis) {
  vector result{};
  result.at(axis) = 1;
  return result;
}

vector negated(vector v) {
  for (integer& coordinate : v) coordinate = -coordinate;
  return v;
}

vector difference(const point& a, const point& b) {
  vector result{};
  for (std::size_t k = 0; k < max_dimension; ++k) result[k] = integer{a[k]} - b[k];
  return result;
}

point translated(point a, const point& b) {
  for (std::size_t k = 0; k < max_dimension; ++k) a[k] += b[k];
  return a;
}

vector combine(integer p, const vector& a, integer q, const vector& b) {
  const std::optional<vector> small = combine_small(p, a, q, b);
  return small ? *small : combine_big(p, a, q, b);
}

}  // namespace dnadice::geometry
