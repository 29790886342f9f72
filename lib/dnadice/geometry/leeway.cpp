#include "dnadice/geometry/leeway.hpp"

#include <fmt/core.h>

#include <set>

#include "dnadice/geometry/bound.hpp"

namespace dnadice::geometry {
namespace {

leeway to_first_wall(const vector& costs, const vector& direction, std::span<const vector> walls) {
  leeway least;
  for (const vector& wall : walls) {
    const leeway here{dot(wall, costs), -dot(wall, direction)};
    if (here.denominator > 0 && multiply_add(here.numerator, least.denominator, 0) <
                                    multiply_add(least.numerator, here.denominator, 0))
      least = here;
  }
  return least;
}

}  // namespace

// Newton's method (Eisner and Severance 1976): ask at the first known wall, and a better point
// found there gives a nearer wall.
std::vector<leeway> leeways(const point& given, const vector& costs,
                            std::span<const vector> directions, const range& allowed,
                            const oracle& best, const hull_options& options) {
  std::vector<vector> walls = allowed.normals();
  std::vector<half_space> planes{{costs, dot(costs, given)}};
  std::set<vector> asked{{}, combine(1, costs, 0, costs)};
  const auto limit_for = [&](const vector& end) {
    std::vector<half_space> known = planes;
    known.emplace_back(negated(end), -dot(end, given));
    return options.limited_axis ? upper_bound(*options.limited_axis, options.box, known)
                                : INT64_MAX;
  };
  for (;;) {
    std::vector<leeway> found;
    std::vector<question> questions;
    for (const vector& direction : directions) {
      const leeway far = found.emplace_back(to_first_wall(costs, direction, walls));
      const vector end = combine(far.denominator, costs, far.numerator, direction);
      if (asked.insert(end).second) questions.push_back({end, limit_for(end)});
    }
    if (questions.empty()) return found;
    const std::vector<point> answers = best(questions);
    for (std::size_t k = 0; k < answers.size(); ++k) {
      walls.push_back(difference(answers[k], given));
      planes.emplace_back(questions[k].costs, dot(questions[k].costs, answers[k]));
    }
    if (options.on_progress) options.on_progress(fmt::format("{} costs tried", planes.size()));
  }
}

}  // namespace dnadice::geometry
