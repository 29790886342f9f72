// Fits data simulated from each family. No printed p-value may reject the true model, and no
// interval may miss the true parameter, much more often than once in twenty.

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <numbers>

#include "catch.hpp"
#include "dnadice/counts/model.hpp"
#include "dnadice/support/random.hpp"

namespace dnadice::counts {
namespace {

struct experiment {
  std::string model;          ///< A name, or the keys of a file.
  std::vector<double> theta;  ///< The first of the true parameters.
  std::function<table(random_numbers&, const tally&)> draw;
  int trials;
  std::string expected;  ///< What must be printed in most trials.
};

auto multinomial(std::vector<double> p, int size) {
  return [p = std::move(p), size](random_numbers& random, const tally&) {
    table data{"sample", p.size(), 1, {}, {}, rational_vector(p.size())};
    for (int k = 0; k < size; ++k) data.cells[random.pick(p)] += 1;
    return data;
  };
}

/// The overlapping words of independent letters.
auto random_words(std::size_t size) {
  return [size](random_numbers& random, const tally& asked) {
    const std::size_t words = std::size_t{1} << (2 * asked.length);
    table data{"sample", words, 1, {}, {}, rational_vector(words)};
    for (std::size_t k = 1, word = 0; k <= size; ++k) {
      word = (4 * word + random.pick(std::vector{0.4, 0.1, 0.2, 0.3})) % words;
      if (k >= asked.length) data.cells[word] += 1;
    }
    return data;
  };
}

/// Two independent variables of variance 1.
auto normal_pairs(std::size_t size) {
  return [size](random_numbers& random, const tally&) {
    table data{"sample", size, 2};
    while (data.cells.size() < 2 * size) {
      const double radius = std::sqrt(-2 * std::log1p(-random.uniform()));
      const double value = radius * std::cos(2 * std::numbers::pi * random.uniform());
      data.cells.emplace_back(std::llround(1024 * value), 1024);
    }
    return data;
  };
}

std::vector<double> outer(const std::vector<double>& rows, const std::vector<double>& columns) {
  std::vector<double> cells;
  for (const double row : rows) {
    for (const double column : columns) cells.push_back(row * column);
  }
  return cells;
}

void check_calibration(const experiment& run) {
  const model family = run.model.starts_with("kind")
                           ? open_model(model_value::parse("format = 1\n" + run.model, "model"))
                           : open_model(run.model);
  std::map<std::string, int> printed, wrong;
  const auto record = [&](const std::string& what, bool is_wrong) {
    ++printed[what];
    wrong[what] += is_wrong;
  };
  const int trials = run.trials;
  for (int trial = 0; trial < trials; ++trial) {
    const auto data = [&](const tally& asked) {
      random_numbers random(7, trial);
      return run.draw(random, asked);
    };
    const bool resamples = run.expected == "bootstrap" || run.expected.empty();
    const fit result = mle(family, data, {.seed = trial + 1U, .bootstrap = resamples ? 19 : 0});
    if (const auto& tests = result.tests) {
      if (tests->chi_squared_p_value) record("chi-squared", *tests->chi_squared_p_value <= 0.05);
      if (tests->g_p_value) record("G", *tests->g_p_value <= 0.05);
      if (tests->bootstrap) record("bootstrap", tests->bootstrap->p_value <= 0.05);
    }
    for (std::size_t j = 0; j < run.theta.size(); ++j) {
      const estimate& each = result.theta[j];
      if (!each.profile && !each.standard_error) continue;
      const double half = 1.96 * each.standard_error.value_or(0);
      const auto [low, high] =
          each.profile.value_or(interval{each.value - half, each.value + half});
      record(fmt::format("interval {}", j), run.theta[j] < low || run.theta[j] > high);
    }
  }
  INFO(run.model);
  for (const auto& [what, count] : wrong) {
    INFO(what);
    // A rate of 6%, and three standard deviations.
    CHECK(count <= 0.06 * trials + 3 * std::sqrt(0.06 * 0.94 * trials));
  }
  if (!run.expected.empty()) CHECK(2 * printed[run.expected] > trials);
}

}  // namespace

TEST_CASE("closed forms are calibrated") {
  const std::string horn = "kind = 'horn'\nmatrix = [[2, 1, 0], [0, 1, 1], [-2, -2, -1]]";
  const std::vector<double> uneven{0.1, 0.2, 0.3, 0.4}, six(6, 1.0 / 6);
  for (const experiment& run : std::vector<experiment>{
           {"independence:4x4", uneven, multinomial(outer(uneven, uneven), 900), 900, "G"},
           {"independence:2x2", {0.5}, multinomial({1, 1, 1, 1}, 24), 900, "interval 0"},
           {"independence:6x6", six, multinomial(outer(six, six), 90), 450, "bootstrap"},
           {"independence:4x4", uneven, multinomial(outer(uneven, uneven), 20), 600, ""},
           {"coin-tree", {0.3}, multinomial({0.09, 0.21, 0.7}, 300), 900, "G"},
           {"coin-tree", {0.1}, multinomial({0.01, 0.09, 0.9}, 20), 900, "bootstrap"},
           {horn, {0.09, 0.21, 0.7}, multinomial({0.09, 0.21, 0.7}, 300), 900, "G"},
           {horn, {0.01, 0.09}, multinomial({0.01, 0.09, 0.9}, 20), 300, "bootstrap"}})
    check_calibration(run);
}

TEST_CASE("Markov chains are calibrated") {
  const std::vector<double> letters{0.4, 0.1, 0.2, 0.3};
  for (const experiment& run :
       std::vector<experiment>{{"markov:0", letters, random_words(1500), 600, "G"},
                               {"markov:1", letters, random_words(2500), 300, "chi-squared"},
                               {"markov:1", letters, random_words(150), 300, ""},
                               {"markov:2", letters, random_words(1000), 120, ""},
                               {"markov:3", letters, random_words(1000), 45, ""}})
    check_calibration(run);
}

TEST_CASE("linear and toric models are calibrated") {
  const std::string genotypes = "kind = 'toric'\nmatrix = [[2, 1, 0]]\nweights = [1, 2, 1]";
  const std::string linkage =
      "kind = 'polynomial'\nparameters = ['t']\np = ['2 + t', '1 - t', '1 - t', 't']";
  for (const experiment& run : std::vector<experiment>{
           {genotypes, {1.5}, multinomial({0.36, 0.48, 0.16}, 200), 900, "G"},
           {genotypes, {1.0 / 9}, multinomial({0.01, 0.18, 0.81}, 10), 450, "bootstrap"},
           {linkage, {0.6}, multinomial({2.6, 0.4, 0.4, 0.6}, 300), 900, "G"},
           {linkage, {0.2}, multinomial({2.2, 0.8, 0.8, 0.2}, 30), 450, "bootstrap"},
           {"diana", {0, 0}, multinomial({1, 1, 1, 1}, 400), 450, "bootstrap"},
           {"diana", {0.5, 0.2}, multinomial({0.204, 0.288, 0.301, 0.207}, 60), 450, "bootstrap"}})
    check_calibration(run);
}

TEST_CASE("models solved by homotopy are calibrated") {
  const std::string curve =
      "kind = 'polynomial'\nparameters = ['s']\np = ['s^2', 's*(1-s)', '1-s']\n"
      "constraints = ['0 <= s <= 1']";
  const std::string conic = "kind = 'polynomial'\noutcomes = 3\nequations = ['4*p0*p2 - p1^2']";
  const std::string variances =
      "kind = 'gaussian'\nlinear = 'concentration'\nbasis = [[[1, 0], [0, 0]], [[0, 0], [0, 1]]]";
  for (const experiment& run : std::vector<experiment>{
           {curve, {0.3}, multinomial({0.09, 0.21, 0.7}, 300), 30, "G"},
           {curve, {0.1}, multinomial({0.01, 0.09, 0.9}, 20), 20, "bootstrap"},
           {conic, {}, multinomial({0.36, 0.48, 0.16}, 200), 30, "G"},
           {"rank:3x3:2", {}, multinomial({9, 5, 1, 5, 5, 5, 1, 5, 9}, 900), 20, "G"},
           {variances, {1, 1}, normal_pairs(80), 60, "interval 0"},
           {variances, {1, 1}, normal_pairs(6), 60, ""}})
    check_calibration(run);
}

}  // namespace dnadice::counts
