#include "dnadice/em/free_parameters.hpp"

#include <cmath>
#include <numeric>

#include "catch.hpp"
#include "dnadice/support/random.hpp"

using namespace dnadice;

namespace {

/// A reference is the number of a place.
em::parameter_space numbered_space(em::parameters start, std::vector<std::size_t> row_sizes,
                                   std::vector<std::vector<std::string>> ties) {
  const auto entries = [](std::string_view name) {
    return std::vector<std::size_t>{std::stoul(std::string(name))};
  };
  return {std::move(start), std::move(row_sizes), entries, {}, std::move(ties)};
}

std::vector<double> random_weights(std::size_t size, double decades, random_numbers& random) {
  std::vector<double> weights(size);
  for (double& weight : weights) weight = std::pow(10, decades * random.uniform());
  return weights;
}

/// Four rows of three, with ties between single entries of different rows.
em::parameter_space tangled_space() {
  return numbered_space(em::parameters(12, 1.0 / 3), {3, 3, 3, 3},
                        {{"0", "3"}, {"4", "6", "9"}, {"10", "11"}});
}

}  // namespace

TEST_CASE("tied stays pool their rows, however rare the switches") {
  const double stays = GENERATE(10.0, 1e6, 1e10);
  const double switches = GENERATE(0.0, 3.0);
  const em::parameter_space space =
      numbered_space({0.999, 0.001, 1e-4, 0.9999}, {2, 2}, {{"0", "3"}});
  const em::parameters best = em::free_parameters(space).maximise(
      std::vector{stays, 5.0, switches, 2 * stays}, std::vector<double>(4), space.start);
  const double leave = (5 + switches) / (3 * stays + 5 + switches);
  CHECK_THAT(best, Catch::Matchers::Approx(std::vector{1 - leave, leave, leave, 1 - leave})
                       .epsilon(0)
                       .margin(1e-12));
}

TEST_CASE("under any ties the M-step is a distribution that no feasible change improves") {
  random_numbers random(GENERATE(range(0, 30)));
  const em::parameter_space space = tangled_space();
  const em::free_parameters free(space);
  CHECK(free.dimension() == 4);
  const std::vector<double> uses = random_weights(12, 7, random);
  const auto objective = [&](const em::parameters& at) {
    return std::transform_reduce(at.begin(), at.end(), uses.begin(), 0.0, std::plus(),
                                 [](double p, double count) { return count * std::log(p); });
  };
  const em::parameters best = free.maximise(uses, std::vector<double>(12), space.start);
  CHECK(best[4] == best[9]);
  for (std::size_t at = 0; at < 12; at += 3)
    CHECK(best[at] + best[at + 1] + best[at + 2] == Approx(1).epsilon(1e-12));
  for (int trial = 0; trial < 10; ++trial) {
    em::parameters moved = best;
    for (double& p : moved) p *= 1 + 0.01 * random.uniform();
    free.normalise(moved);
    CHECK(objective(moved) < objective(best));
  }
}

TEST_CASE("a projected gradient is the slope through normalise") {
  random_numbers random(GENERATE(range(0, 10)));
  const em::free_parameters free(tangled_space());
  em::parameters at = random_weights(12, 3, random);
  free.normalise(at);
  const std::vector<double> slopes = random_weights(12, 1, random);
  std::vector<double> direction = random_weights(12, 1, random);
  free.average(direction);
  const auto objective = [&](double step) {
    em::parameters moved = at;
    for (std::size_t k = 0; k < 12; ++k) moved[k] *= std::exp(step * direction[k]);
    free.normalise(moved);
    double sum = 0;
    for (std::size_t k = 0; k < 12; ++k) sum += slopes[k] * std::log(moved[k]);
    return sum;
  };
  std::vector<double> gradient = slopes;
  free.project(gradient, at);
  CHECK(std::inner_product(gradient.begin(), gradient.end(), direction.begin(), 0.0) ==
        Approx((objective(1e-5) - objective(-1e-5)) / 2e-5).margin(1e-4));
}

TEST_CASE("ties that cannot hold are errors") {
  CHECK_THROWS_WITH(em::free_parameters(numbered_space({0.5, 0.5, 0, 1}, {2, 2}, {{"1", "2"}})),
                    Catch::Matchers::StartsWith("the tie of 1 and 2 joins a probability of 0"));
  em::parameter_space space =
      numbered_space({0.5, 0.5, 0.25, 0.25, 0.5}, {2, 3}, {{"0", "1", "2", "3"}});
  space.freeze = {"4"};
  CHECK_THROWS_WITH(em::free_parameters(space).normalise(space.start),
                    Catch::Matchers::EndsWith("a row that cannot sum to 1"));
}
