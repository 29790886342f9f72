#include "dnadice/geometry/vectors.hpp"

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <numeric>
#include <optional>

#include "dnadice/support/error.hpp"

namespace dnadice::geometry {
namespace {

using big_integer = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                                  boost::multiprecision::et_off>;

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
  constexpr unsigned most_bits = 120;
  std::array<big_integer, max_dimension + 1> sum;
  big_integer divisor = 0;
  for (std::size_t k = 0; k < sum.size(); ++k) {
    sum[k] = big_integer(p) * big_integer(a[k]) + big_integer(q) * big_integer(b[k]);
    divisor = gcd(divisor, sum[k]);
  }
  vector result{};
  for (std::size_t k = 0; k < sum.size(); ++k) {
    if (sum[k] == 0) continue;
    const big_integer size = abs(sum[k] / divisor);
    if (msb(size) >= most_bits) report_overflow();
    const big_integer high = size >> 64;
    const big_integer low = size & UINT64_MAX;
    result[k] = sum[k].sign() * (integer{high.convert_to<std::uint64_t>()} << 64 |
                                 low.convert_to<std::uint64_t>());
  }
  return result;
}

}  // namespace

void report_overflow() {
  throw error("the polytope needs integers of more than 120 bits; use a shorter input or a range "
              "with fewer digits");
}

integer total_magnitude(const vector& costs) {
  integer sum = 0;
  for (std::size_t k = 0; k < max_dimension; ++k) sum += magnitude(costs[k]);
  return sum;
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
