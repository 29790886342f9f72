#include "dnadice/output/report/drawing/polygon.hpp"

#include <algorithm>
#include <cmath>

namespace dnadice::output::report {
namespace {

polygon cut(const polygon& corners, const plane_form& side, bool keep_corners) {
  polygon kept;
  for (std::size_t k = 0; k < corners.size(); ++k) {
    const xy from = corners[k];
    const xy to = corners[(k + 1) % corners.size()];
    if (keep_corners && side(from) >= 0) kept.push_back(from);
    // A corner on the line is kept once.
    if (keep_corners && (side(from) == 0 || side(to) == 0)) continue;
    if ((side(from) >= 0) != (side(to) >= 0))
      kept.push_back(from + side(from) / (side(from) - side(to)) * (to - from));
  }
  return kept;
}

}  // namespace

box box::padded(double share) const {
  const xy margin{size().x > 0 ? share * size().x : 1, size().y > 0 ? share * size().y : 1};
  return {low - margin, high + margin};
}

box bounds(const polygon& points) {
  const auto [left, right] = std::ranges::minmax(points, {}, &xy::x);
  const auto [bottom, top] = std::ranges::minmax(points, {}, &xy::y);
  return {{left.x, bottom.y}, {right.x, top.y}};
}

xy mean(const polygon& points) {
  xy sum;
  for (const xy& point : points) sum = sum + point;
  return 1.0 / points.size() * sum;
}

double area(const polygon& corners) {
  double twice = 0;
  for (std::size_t k = 2; k < corners.size(); ++k) {
    const xy a = corners[k - 1] - corners[0];
    const xy b = corners[k] - corners[0];
    twice += a.x * b.y - a.y * b.x;
  }
  return std::abs(twice) / 2;
}

xy direction(double angle) { return {std::cos(angle), std::sin(angle)}; }

polygon clipped(const polygon& corners, const plane_form& side) { return cut(corners, side, true); }

polygon crossings(const polygon& corners, const plane_form& line) {
  return cut(corners, line, false);
}

}  // namespace dnadice::output::report
