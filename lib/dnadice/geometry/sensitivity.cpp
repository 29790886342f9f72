#include "dnadice/geometry/sensitivity.hpp"

#include <fmt/core.h>

#include <set>

#include "dnadice/support/progress.hpp"

namespace dnadice::geometry {
namespace {

step_length to_first_wall(const vector& costs, const vector& direction,
                          std::span<const vector> walls) {
  step_length least;
  for (const vector& wall : walls) {
    const step_length here{dot(wall, costs), -dot(wall, direction)};
    if (here.denominator > 0 && multiply_add(here.numerator, least.denominator, 0) <
                                    multiply_add(least.numerator, here.denominator, 0))
      least = here;
  }
  return least;
}

}  // namespace

// Newton's method (Eisner and Severance 1976): ask at the first known wall, and a better point
// found there gives a nearer wall.
std::vector<step_length> sensitivity(const point& given, const vector& costs,
                                     std::span<const vector> directions, const range& allowed,
                                     const oracle& best, const hull_options& options) {
  std::vector<vector> walls = allowed.normals();
  std::vector<half_space> planes{{costs, dot(costs, given)}};
  std::set<vector> asked{{}, combine(1, costs, 0, costs)};
  for (;;) {
    std::vector<step_length> found;
    std::vector<question> questions;
    for (const vector& direction : directions) {
      const step_length far = found.emplace_back(to_first_wall(costs, direction, walls));
      const vector end = combine(far.denominator, costs, far.numerator, direction);
      if (!asked.insert(end).second) continue;
      question open{end};
      if (options.limits) open.within = pocket_of(end, dot(end, given), *options.limits, planes);
      if (open.within || !options.limits) questions.push_back(open);
    }
    if (questions.empty()) return found;
    const std::vector<point> answers = best(questions);
    for (std::size_t k = 0; k < answers.size(); ++k) {
      walls.push_back(difference(answers[k], given));
      planes.emplace_back(questions[k].costs, dot(questions[k].costs, answers[k]));
    }
    report_progress(fmt::format("{} costs tried", planes.size()));
  }
}

}  // namespace dnadice::geometry
