#include "dnadice/homotopy/generic.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "dnadice/numeric/linear_algebra.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice::homotopy {
namespace {

/// Draws the unknowns, solves the linear equations for data at which they are a solution, and
/// follows that solution to `q`, which is better scaled.
path seed_path(const compiled_family& system, random_source& random, const point& q, arc& way) {
  point both = random.vector(system.unknowns + system.parameters);
  const std::size_t drawn = system.unknowns - system.multipliers;
  for (int round = 0; round < 2; ++round) {
    const auto values = evaluate(system.joint, both);
    const point step = shortest_solution(values[1], values[0], system.unknowns);
    for (std::size_t i = 0; i < step.size(); ++i) both[drawn + i] -= step[i];
  }
  const auto middle = both.begin() + static_cast<std::ptrdiff_t>(system.unknowns);
  way = arc::between(point(middle, both.end()), q, random.vector(q.size(), 2));
  return {.x = point(both.begin(), middle), .along = &way};
}

std::vector<point> first_solutions(const compiled_family& system, random_source& random,
                                   const point& q) {
  std::vector<point> found;
  for (int attempt = 0; attempt < 4 && found.empty(); ++attempt) {
    std::array<arc, 8> ways;
    std::vector<path> paths;
    paths.reserve(ways.size());
    for (arc& way : ways) paths.push_back(seed_path(system, random, q, way));
    track(system, paths, attempt == 0 ? precision::doubles : precision::double_doubles);
    for (path& each : paths) {
      if (each.arrived) found.push_back(std::move(each.x));
    }
  }
  return found;
}

/// The solutions over the line q + t·direction form a curve. This family cuts it with
/// a·t·y + b·t + c·y + d = 0, where y is the probe; its last unknown is t. The parameters are q,
/// the direction, the probe's coefficients if it is a linear form, and a, b, c, d. All of them
/// move in the search, since a fixed curve has far points that no loop of slices reaches.
family slices_of_curves(const family& whole) {
  const std::size_t size = whole.parameters;
  const std::size_t form = whole.probe ? 0 : whole.unknowns - whole.multipliers;
  const auto equations = [=](circuit& graph, const expressions& all, const expressions& q) {
    const expressions x(all.begin(), all.end() - 1);
    const expression& t = all.back();
    expressions moved;
    for (std::size_t i = 0; i < size; ++i) moved.push_back(q[i] + q[size + i] * t);
    expression y = whole.probe ? whole.probe(graph, x, moved).front() : expression();
    for (std::size_t i = 0; i < form; ++i) y += q[2 * size + i] * x[i];
    const auto slice = std::span(q).last(4);
    expressions made = whole.equations(graph, x, moved);
    made.push_back((slice[0] * t + slice[2]) * y + slice[1] * t + slice[3]);
    return made;
  };
  return {
      .unknowns = whole.unknowns + 1, .parameters = 2 * size + form + 4, .equations = equations};
}

/// Over a whole slice, and over no part of one, the sum of t is linear in d. Returns its
/// curvature, relative to that of its terms.
double trace_curvature(const compiled_family& slices, const fibre& slice) {
  point direction(slice.q.size());
  direction.back() = 1;
  scalar total = 0, lost = 0;
  double size = 0;
  for (const scalar term : accelerations(slices, slice.q, direction, slice.solutions.points())) {
    const scalar rounded = total + term, share = rounded - total;  // Knuth's exact sum.
    lost += (total - (rounded - share)) + (term - share);
    total = rounded;
    size += std::abs(term);
  }
  return size == 0 ? 0 : std::abs(total + lost) / size;
}

generic_solutions solve_smaller(const family& system, const settings& limits) {
  generic_solutions found = solve_generic(compiled_family(*system.smaller), limits);
  circuit graph;
  const expressions x = graph.inputs(system.smaller->unknowns), q = graph.inputs(system.parameters);
  const program rest = compile(graph, {x, q}, {system.eliminated(graph, x, q)});
  point_set whole;
  for (point solution : found.solutions.points()) {
    point inputs = solution;
    inputs.insert(inputs.end(), found.q.begin(), found.q.end());
    std::ranges::copy(evaluate(rest, inputs)[0], std::back_inserter(solution));
    whole.insert(std::move(solution));
  }
  found.solutions = std::move(whole);
  return found;
}

}  // namespace

// The test of Leykin, Rodriguez and Sottile (2018). The slice t·(y + b) = 0 is the fibre together
// with the points at which y = −b, so monodromy has to find those too.
bool trace_test(const compiled_family& system, fibre& known, random_source& random,
                const settings& limits) try {
  const compiled_family slices(slices_of_curves(system));
  point q = random.vector(slices.parameters);
  std::ranges::copy(known.q, q.begin());
  std::fill(q.end() - 2, q.end(), 0);
  std::vector<point> lifted = known.solutions.points();
  for (point& x : lifted) x.emplace_back(0);
  settings roomier = limits;
  roomier.most_points *= 16;
  monodromy search(slices, q, lifted, random, roomier, "points for the trace test");
  bool passed = false;
  for (int quiet = 0; !passed && quiet < (lifted.size() < 2000 ? 12 : 2);) {
    quiet = search.add_arc() == 0 ? quiet + 1 : 0;
    const double curvature = trace_curvature(slices, search.first());
    report_progress(fmt::format("trace test: off by {:.0e}", curvature));
    passed = curvature <= 1e-20;
  }
  const auto& points = search.first().solutions.points();
  for (std::size_t i = lifted.size(); i < points.size(); ++i) {
    if (std::abs(points[i].back()) > 1e-10) continue;
    known.solutions.insert({points[i].begin(), points[i].end() - 1});
    known.partners.push_back(no_partner);
  }
  return passed;
} catch (const too_large&) {
  return false;
}

generic_solutions solve_generic(const compiled_family& system, const settings& limits) {
  if (system.smaller) return solve_smaller(system, limits);
  if (system.bound_is_attained && *system.bound > limits.most_points) {
    throw too_large(static_cast<double>(*system.bound), true);
  }
  random_source random(limits.seed);
  const point q = random.vector(system.parameters);
  const auto seeds = first_solutions(system, random, q);
  if (seeds.empty()) return {{q}};

  monodromy search(system, q, seeds, random, limits, "solutions for generic data");
  // Without a count to meet, the trace test finds the last few solutions as well.
  for (int quiet = 0; !search.meets_bound() && quiet < (system.bound_is_attained ? 20 : 1);) {
    const std::size_t found = search.add_arc(), size = search.first().solutions.size();
    const bool is_large = size > 2000 && !system.bound_is_attained;
    quiet = found == 0 || is_large ? quiet + 1 : 0;
  }
  generic_solutions found{search.fuller()};
  if (search.meets_bound()) {
    found.complete = evidence::bound;
  } else if (!system.bound_is_attained && !limits.is_hasty &&
             trace_test(system, found, random, limits)) {
    found.complete = evidence::trace_test;
  }
  return found;
}

}  // namespace dnadice::homotopy
