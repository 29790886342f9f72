#include <algorithm>
#include <cmath>

#include "dnadice/counts/critical/landscape.hpp"
#include "dnadice/numeric/linear_algebra.hpp"
#include "dnadice/numeric/newton.hpp"

namespace dnadice::counts::critical {
namespace {

constexpr std::size_t start_count = 24;

/// The stages' outputs at real inputs.
std::vector<std::vector<double>> evaluate_at(const homotopy::program& code,
                                             std::span<const double> at, const sample& given,
                                             double barrier) {
  homotopy::point inputs(at.begin(), at.end());
  inputs.insert(inputs.end(), given.data.begin(), given.data.end());
  inputs.emplace_back(barrier);
  std::vector<std::vector<double>> reals;
  for (const auto& outputs : homotopy::evaluate(code, inputs)) {
    reals.emplace_back();
    for (const auto value : outputs) reals.back().push_back(value.real());
  }
  return reals;
}

}  // namespace

local_search::local_search(const landscape& land) : land_(land) {
  circuit graph;
  const expressions at = graph.inputs(land.variables), data = graph.inputs(land.data_size);
  const expressions barrier = graph.inputs(1);
  const objective of = land.build(graph, at, data);
  expressions functions{of.smooth}, factors{graph.one()};
  for (std::size_t i = 0; i < of.p.size(); ++i) {
    factors.push_back((of.weights[i] + barrier[0]) * reciprocal(functions.emplace_back(of.p[i])));
  }
  for (const auto& constraint : of.constraints) {
    factors.push_back(barrier[0] * reciprocal(functions.emplace_back(constraint)));
  }
  const expressions gradient = graph.pull_back(functions, factors, at);
  expressions information = jacobian(gradient, at);
  for (auto& entry : information) entry = -entry;
  values_ = compile(graph, {at, data, barrier}, {{of.smooth}, of.p, of.constraints});
  slopes_ = compile(graph, {at, data, barrier}, {gradient, information});
  walls_ = compile(graph, {at, data, barrier}, {of.constraints, jacobian(of.constraints, at)});
}

std::optional<double> local_search::height(std::span<const double> at, const sample& given,
                                           double barrier) const {
  const auto values = evaluate_at(values_, at, given, barrier);
  double total = values[0][0];
  for (std::size_t i = 0; i < values[1].size(); ++i) {
    total += (given.weights[i] + barrier) * std::log(values[1][i]);
  }
  for (const double slack : values[2]) total += barrier * std::log(slack);
  return std::isfinite(total) ? std::optional(total) : std::nullopt;
}

std::optional<candidate> local_search::climb(std::vector<double> start, const sample& given) const {
  if (!height(start, given, 1)) return {};
  for (const double barrier : {1e-2, 1e-4, 1e-6, 1e-8, 1e-10, 1e-12, 1e-14}) {
    const auto expand = [&](std::span<const double> at) {
      auto slopes = evaluate_at(slopes_, at, given, barrier);
      const double here = height(at, given, barrier).value_or(NAN);
      const auto gain = [=, this, &given](std::span<const double> step) {
        std::vector<double> next(at.size());
        std::ranges::transform(at, step, next.begin(), std::plus());
        const double rounding = 1e-14 * (1 + std::abs(here));
        return height(next, given, barrier).value_or(NAN) - here + rounding;
      };
      return local_expansion{std::move(slopes[0]), std::move(slopes[1]), gain};
    };
    maximise_by_newton(start, expand, 1e-13 + 2e-3 * barrier, 100);
  }
  return candidate_of(start, given);
}

candidate local_search::candidate_of(const std::vector<double>& at, const sample& given) const {
  const auto values = evaluate_at(values_, at, given, 0);
  candidate made{at, values[1], values[2], values[0][0]};
  const auto touches = [](double slack) { return std::abs(slack) < 1e-10; };
  std::ranges::replace_if(made.constraints, touches, 0);
  for (std::size_t i = 0; i < made.p.size(); ++i) {
    if (given.weights[i] != 0) {
      made.objective += given.weights[i] * std::log(made.p[i]);
    } else if (touches(made.p[i])) {
      made.p[i] = 0;
    }
  }
  return made;
}

candidate local_search::settle(const candidate& rough, const sample& given) const {
  std::vector<double> at = rough.theta;
  for (int round = 0; round < 4; ++round) {
    const auto walls = evaluate_at(walls_, at, given, 0);
    std::vector<double> misses, slopes;
    for (std::size_t i = 0; i < walls[0].size(); ++i) {
      if (rough.constraints[i] != 0) continue;
      misses.emplace_back(walls[0][i]);
      std::copy_n(&walls[1][i * at.size()], at.size(), std::back_inserter(slopes));
    }
    const std::vector<double> step = shortest_solution(slopes, misses, misses.size());
    for (std::size_t j = 0; j < step.size(); ++j) at[j] -= step[j];
  }
  const candidate settled = candidate_of(at, given);
  const auto is_inside = [](double slack) { return slack >= 0; };
  const bool is_valid = std::ranges::all_of(settled.p, is_inside) &&
                        std::ranges::all_of(settled.constraints, is_inside);
  return is_valid && settled.objective > rough.objective - 1e-6 ? settled : rough;
}

std::vector<std::vector<double>> local_search::starts(const sample& given,
                                                      std::uint64_t seed) const {
  std::vector<std::vector<double>> found = land_.starts;
  std::erase_if(found, [&](const auto& at) { return !height(at, given, 1); });
  homotopy::random_source random(seed);
  for (int attempt = 0; attempt < 4000 && found.size() < start_count; ++attempt) {
    // The unit cube, a corner of it that holds a simplex, and cubes of either sign and any size.
    const int kind = attempt % 4;
    const double high = kind == 0   ? 1
                        : kind == 1 ? 2.0 / static_cast<double>(land_.variables + 2)
                                    : std::pow(10, random.uniform(-1, 2));
    std::vector<double> at(land_.variables);
    for (double& value : at) value = random.uniform(kind == 3 ? -high : 0, high);
    if (height(at, given, 1)) found.push_back(std::move(at));
  }
  return found;
}

std::vector<double> local_search::information(std::span<const double> at,
                                              const sample& given) const {
  return evaluate_at(slopes_, at, given, 0)[1];
}

}  // namespace dnadice::counts::critical
