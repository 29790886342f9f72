#pragma once

#include <vector>

namespace dnadice::output::report {

struct xy {
  double x = 0;
  double y = 0;

  friend xy operator+(xy a, xy b) { return {a.x + b.x, a.y + b.y}; }
  friend xy operator-(xy a, xy b) { return {a.x - b.x, a.y - b.y}; }
  friend xy operator*(double factor, xy a) { return {factor * a.x, factor * a.y}; }
};

using polygon = std::vector<xy>;

struct box {
  xy low;
  xy high;

  xy size() const { return high - low; }
  polygon corners() const { return {low, {high.x, low.y}, high, {low.x, high.y}}; }
  /// Larger on every side by a share of its size. A flat box gains a unit.
  box padded(double share) const;
};

/// a·x + b·y + c, and the half-plane where that is not negative.
struct plane_form {
  double a;
  double b;
  double c;

  double operator()(xy at) const { return a * at.x + b * at.y + c; }
  plane_form operator-() const { return {-a, -b, -c}; }
};

/// Of one point or more.
box bounds(const polygon& points);
xy mean(const polygon& points);
double area(const polygon& corners);
xy direction(double angle);

/// The part of a convex polygon in a half-plane.
polygon clipped(const polygon& corners, const plane_form& side);
/// Where the form's line crosses the edges of a polygon.
polygon crossings(const polygon& corners, const plane_form& line);

}  // namespace dnadice::output::report
