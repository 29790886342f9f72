#include "dnadice/em/iterate.hpp"

#include <algorithm>
#include <cmath>

#include "catch.hpp"
#include "dnadice/support/progress.hpp"

using namespace dnadice;

namespace {

/// The linkage of Dempster, Laird and Rubin (1977): 197 animals in classes of 125, 18, 20 and 34.
em::step linkage_step(const em::parameters& at) {
  const double hidden = 125 * at[0] / (2 + at[0]);
  const std::vector<double> counts{hidden + 34, 38};
  return {125 * std::log(2 + at[0]) + 38 * std::log(at[1]) + 34 * std::log(at[0]),
          {counts[0] / (hidden + 72), 38 / (hidden + 72)},
          counts};
}

void normalise_coin(em::parameters& at) { em::normalise_rows(at, std::vector<std::size_t>{2}); }

}  // namespace

TEST_CASE("plain and accelerated steps reach the root of the likelihood equation") {
  const em::fit found = em::iterate({linkage_step, normalise_coin}, {0.5, 0.5},
                                    {.tolerance = 1e-15, .accelerate = GENERATE(false, true)});
  CHECK(found.converged);
  CHECK(found.best[0] == Approx((15 + std::sqrt(53809)) / 394).epsilon(1e-8));
}

TEST_CASE("each pass records its own objective, and a step that loses is dropped") {
  std::vector<double> seen;
  const auto update = [&](const em::parameters& at) {
    em::step step = linkage_step(at);
    if (seen.size() == 2) step.objective -= 100;
    seen.push_back(step.objective);
    return step;
  };
  const em::fit found = em::iterate({update, normalise_coin}, {0.1, 0.9}, {.iterations = 3});
  CHECK(found.objectives == seen);
  CHECK(found.objective == seen[1]);
}

TEST_CASE("a stop ends the iteration before the next pass") {
  std::stop_source source;
  const job_scope job({.stop = source.get_token()});
  std::size_t passes = 0;
  const auto on_iteration = [&](const em::fit&) {
    if (++passes == 2) source.request_stop();
  };
  CHECK_THROWS_AS(
      em::iterate({linkage_step, normalise_coin}, {0.1, 0.9}, {.on_iteration = on_iteration}),
      stopped);
  CHECK(passes == 2);
}
