#include "dnadice/homotopy/point_set.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace dnadice::homotopy {
namespace {

double taxicab(scalar z) { return std::abs(z.real()) + std::abs(z.imag()); }

/// A mean of bounded functions of the coordinates, which moves by at most 8 times the distance.
double search_key(const point& x) {
  double key = 0, angle = 1;
  for (const scalar z : x) {
    angle = std::fmod(angle + std::numbers::phi, 1.0);
    key += (angle * z.real() + (1 - angle) * z.imag()) / (1 + taxicab(z));
  }
  return x.empty() ? 0 : key / static_cast<double>(x.size());
}

}  // namespace

double distance(const point& a, const point& b) {
  double largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const double apart = taxicab(a[i] - b[i]) / (1 + std::max(taxicab(a[i]), taxicab(b[i])));
    if (!(apart <= largest)) largest = std::isnan(apart) ? HUGE_VAL : apart;
  }
  return largest;
}

std::vector<std::size_t> point_set::near(const point& x, double tolerance) const {
  const double key = search_key(x);
  std::vector<std::size_t> found;
  for (auto at = by_key_.lower_bound(key - 8 * tolerance);
       at != by_key_.end() && at->first <= key + 8 * tolerance; ++at) {
    if (distance(x, points_[at->second]) <= tolerance) found.push_back(at->second);
  }
  return found;
}

std::size_t point_set::insert(point x) {
  by_key_.emplace(search_key(x), points_.size());
  points_.push_back(std::move(x));
  return points_.size() - 1;
}

scalar random_source::number(double size) {
  const double modulus = size * uniform(0.5, 1.5);
  return std::polar(modulus, uniform(0, 2 * std::numbers::pi));
}

point random_source::vector(std::size_t count, double size) {
  point values(count);
  for (scalar& value : values) value = number(size);
  return values;
}

}  // namespace dnadice::homotopy
