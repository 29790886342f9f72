// Times the stages that the command line runs together. critical.py runs it and reads its JSON.
//
// bench_critical paths COUNT...   one parameter homotopy to a 4 × 4 table, at rank 2
// bench_critical nudged COUNT...  a 5 × 5 table at rank 3, each count raised by up to 1e-7
// bench_critical chambers M        the critical points of M(0,M)

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <tbb/global_control.h>

#include <algorithm>
#include <ctime>

#include "dnadice/counts/critical/rank.hpp"
#include "dnadice/counts/linear/centres.hpp"
#include "dnadice/counts/linear/chambers.hpp"

namespace {

using namespace dnadice;
using namespace dnadice::counts;

double cpu_seconds(const auto& work) {
  const std::clock_t before = std::clock();
  work();
  return static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC;
}

std::string as_json(const homotopy::point& values) {
  std::vector<std::string> pairs;
  for (const auto z : values) pairs.push_back(fmt::format("[{}, {}]", z.real(), z.imag()));
  return fmt::format("[{}]", fmt::join(pairs, ", "));
}

void time_paths(const rational_vector& counts) {
  const homotopy::compiled_family system(critical::rank_equations({4, 4, 2}));
  const auto start = homotopy::solve_generic(system, {});
  const auto scaled = critical::scale_exactly(counts).values;
  const homotopy::point target(scaled.begin(), scaled.end());
  std::size_t found = 0;
  double seconds = 0;
  constexpr std::uint64_t routes = 10;
  for (std::uint64_t seed = 0; seed < routes; ++seed) {
    seconds += cpu_seconds([&] { found += solve(system, start, target, {seed}).regular.size(); });
  }
  std::vector<std::string> tables;
  for (const auto& each : certify(system, start.q, start.solutions.points())) {
    tables.push_back(as_json(centres(std::span(each.value().observed).first(counts.size()))));
  }
  fmt::print(R"({{"seconds": {}, "found": {}, "target": {}, "start": {}, "tables": [{}]}})",
             seconds / routes, static_cast<double>(found) / routes, as_json(target),
             as_json(start.q), fmt::join(tables, ", "));
}

/// Without the trace test, so the counts are of certified points only.
void count_nudged(const rational_vector& counts) {
  const homotopy::compiled_family system(critical::rank_equations({5, 5, 3}));
  const auto scaled = critical::scale_exactly(counts);
  homotopy::random_source random(1);
  homotopy::point target;
  for (const double value : scaled.values) {
    target.emplace_back(value + random.uniform(0, 1e-7) * scaled.factor);
  }
  const auto found = solve(system, homotopy::solve_generic(system, {.is_hasty = true}), target, {});
  fmt::print(R"({{"complex": {}, "real": {}}})", found.regular.size(),
             std::ranges::count(found.regular, true, &homotopy::certificate::is_real));
}

void time_chambers(std::size_t points) {
  const std::size_t unknowns = points - 3;
  rational_matrix forms;  // xᵢ, xᵢ − 1 and xᵢ − xⱼ.
  for (std::size_t i = 0; i < unknowns; ++i) {
    for (std::size_t other = 0; other < i + 2; ++other) {
      rational_vector& form = forms.emplace_back(unknowns + 1);
      form[i] = 1;
      if (other <= i) form[other == i ? unknowns : other] = -1;
    }
  }
  rational_vector weights;
  for (std::size_t i = 0; i < forms.size(); ++i) weights.emplace_back(1 + (37 * i + 11) % 99);
  const potential sum(forms, weights);
  const centre_certifier certifier(forms, weights);
  double certifying = 0;
  std::size_t certified = 0;
  const double total = cpu_seconds([&] {
    for_each_chamber_batch(forms, [&](const chamber_batch& batch) {
      const std::vector<double> starts = batch();
      std::vector<double> centres = starts;
      centre_points(sum, centres);
      certifying += cpu_seconds([&] {
        for (std::size_t at = 0, width = sum.point_size(); at < starts.size(); at += width) {
          certified += certifier.certify({&centres[at], width}, {&starts[at], width});
        }
      });
    });
  });
  fmt::print(R"({{"solving": {}, "certifying": {}, "certified": {}}})", total - certifying,
             certifying, certified);
}

}  // namespace

int main(int count, char** words) {
  const std::vector<std::string> given(words + 1, words + count);
  const tbb::global_control one_core(tbb::global_control::max_allowed_parallelism, 1);
  rational_vector counts;
  for (std::size_t i = 1; i < given.size(); ++i) counts.emplace_back(std::stoi(given[i]));
  if (counts.size() == 16 && given[0] == "paths") {
    time_paths(counts);
  } else if (counts.size() == 25 && given[0] == "nudged") {
    count_nudged(counts);
  } else if (counts.size() == 1 && given[0] == "regions") {
    time_chambers(std::stoul(given[1]));
  } else {
    fmt::print(stderr, "usage: bench_critical paths COUNT... | nudged COUNT... | regions M\n");
    return 2;
  }
}
