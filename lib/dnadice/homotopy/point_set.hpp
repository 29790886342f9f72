#pragma once

#include <map>
#include <optional>
#include <random>
#include <vector>

#include "dnadice/homotopy/circuit.hpp"

namespace dnadice::homotopy {

/// The largest difference of two coordinates, relative to 1 plus their size.
double distance(const point& a, const point& b);

/// Points, with a search for those that are near a given one.
class point_set {
 public:
  /// The indices of all points within that `distance`.
  std::vector<std::size_t> near(const point& x, double tolerance) const;
  std::size_t insert(point x);

  std::size_t size() const { return points_.size(); }
  const std::vector<point>& points() const { return points_; }

 private:
  std::vector<point> points_;
  std::multimap<double, std::size_t> by_key_;
};

/// Random numbers that are the same with every standard library.
class random_source {
 public:
  explicit random_source(std::uint64_t seed) : engine_(seed) {}

  double uniform(double low, double high) {
    return low + (high - low) * static_cast<double>(engine_() >> 11U) * 0x1p-53;
  }
  /// A complex number of any direction, and of a modulus near `size`.
  scalar number(double size = 1);
  point vector(std::size_t count, double size = 1);

 private:
  std::mt19937_64 engine_;
};

}  // namespace dnadice::homotopy
