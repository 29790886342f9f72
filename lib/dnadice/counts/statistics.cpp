#include "dnadice/counts/statistics.hpp"

#include <fmt/format.h>
#include <boost/math/special_functions/gamma.hpp>
#include <boost/math/tools/toms748_solve.hpp>
#include <boost/random/binomial_distribution.hpp>
#include <boost/random/mersenne_twister.hpp>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>

#include "dnadice/support/parallel.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice::counts {
namespace {

double total_of(std::span<const double> counts) {
  return std::accumulate(counts.begin(), counts.end(), 0.0);
}

bool underflows(std::span<const double> p, std::span<const double> log_p, std::size_t i) {
  return !log_p.empty() && p[i] < 1e-280;
}

double pearson_statistic(std::span<const double> counts, std::span<const double> p) {
  const double total = total_of(counts);
  double statistic = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const double expected = total * p[i];
    if (counts[i] != expected) statistic += std::pow(counts[i] - expected, 2) / expected;
  }
  return statistic;
}

double chi_squared_tail(double statistic, std::int64_t degrees) {
  namespace policies = boost::math::policies;
  if (!std::isfinite(statistic)) return 0;
  return boost::math::gamma_q(
      degrees / 2.0, statistic / 2,
      policies::make_policy(policies::promote_double<false>(),
                            policies::overflow_error<policies::ignore_error>()));
}

std::vector<double> multinomial_sample(std::int64_t size, std::span<const double> p,
                                       std::uint64_t seed) {
  boost::random::mt19937_64 random(seed);
  // Each place holds the probability that is left from there on, until it is drawn.
  std::vector<double> sample(p.size());
  std::partial_sum(p.rbegin(), p.rend(), sample.rbegin());
  for (std::size_t i = 0; i < p.size(); ++i) {
    const double chance = p[i] > 0 ? std::min(p[i] / sample[i], 1.0) : 0;
    const std::int64_t drawn =
        boost::random::binomial_distribution<std::int64_t>(size, chance)(random);
    sample[i] = drawn;
    size -= drawn;
  }
  return sample;
}

/// Whether the second sample of each pair has the lower G by more than chance, and by so much of
/// its spread that a correction cannot be trusted.
bool drifts(std::span<const double> first, std::span<const double> second) {
  const double count = first.size();
  const double mean = total_of(first) / count;
  double variance = 0;
  for (const double g : first) variance += (g - mean) * (g - mean) / count;
  return mean - total_of(second) / count > (0.3 + 2 * std::sqrt(2 / count)) * std::sqrt(variance);
}

/// The share of samples from the fitted distribution that, fitted in turn, fit at least as badly.
///
/// A fit to sparse counts follows their noise, so its samples fit better than the data would. A
/// sample from each sample's own fit measures that bias, and corrects it (the fast double bootstrap
/// of Davidson and MacKinnon, 2007). Gives nothing where the bias is large.
std::optional<double> bootstrap(const fit& result, std::size_t replicates, std::uint64_t seed,
                                const refit& again, bool sparse) {
  constexpr std::uint64_t seed_stride = 0x9e3779b97f4a7c15;
  const std::int64_t size = std::llround(std::clamp(total_of(result.data.values), 1.0, 4e18));
  std::vector<double> first(replicates), second(replicates);
  std::atomic<std::size_t> done = 0;
  parallel_for(replicates, [&](std::size_t replicate) {
    const auto sample = multinomial_sample(size, result.p, seed * seed_stride + replicate);
    const std::vector<double> fitted = again(sample);
    first[replicate] = g_statistic(sample, fitted);
    if (sparse) {
      const auto next = multinomial_sample(size, fitted, ~(seed * seed_stride + replicate));
      second[replicate] = g_statistic(next, again(next));
    }
    report_progress(fmt::format("bootstrap {} of {}", ++done, replicates));
  });
  const auto count_from = [&](double g) -> std::size_t {
    constexpr double rounding = 1e-9;
    return std::ranges::count_if(first,
                                 [&](double x) { return x >= g * (1 - rounding) - rounding; });
  };
  std::size_t as_bad = count_from(result.tests->g);
  if (sparse && as_bad < replicates) {
    if (drifts(first, second)) return std::nullopt;
    std::ranges::sort(second, std::greater());
    as_bad =
        std::max(as_bad, count_from(std::nextafter(second[as_bad], HUGE_VAL) * (1 + 1e-8) + 1e-8));
  }
  return (as_bad + 1.0) / (replicates + 1.0);
}

std::size_t default_replicates(double cost, bool inside) {
  return cost < 3e6 ? 999 : inside ? 0 : cost < 1e8 ? 99 : 19;
}

/// A cell with the expected count m adds about 1/6m to the mean of G (Williams 1976), and 1/m to
/// the variance of Pearson's statistic. Each p-value is given if its statistic is off by little.
void add_asymptotic_tests(fit& result) {
  goodness& tests = *result.tests;
  const double total = total_of(result.data.values);
  double least = HUGE_VAL, reciprocals = 0;
  for (const double p : result.p) {
    if (p == 0) continue;
    least = std::min(least, p * total);
    reciprocals += 1 / (p * total);
  }
  const double variance = 2.0 * tests.degrees_of_freedom;
  if (least >= least_expected || (least >= 1 && reciprocals <= 0.1 * variance))
    tests.chi_squared_p_value = chi_squared_tail(tests.chi_squared, tests.degrees_of_freedom);
  if (tests.chi_squared_p_value && reciprocals / 6 <= 0.07 * std::sqrt(variance))
    tests.g_p_value = chi_squared_tail(tests.g, tests.degrees_of_freedom);
  if (tests.g_p_value) return;
  result.notes.push_back(fmt::format(
      "Expected counts as low as {:.2g} are too small for the χ² distribution, so {}.", least,
      tests.chi_squared_p_value ? "G has no p-value" : "chi-squared and G have no p-values"));
}

void add_bootstrap(fit& result, std::size_t replicates, std::uint64_t seed, const refit& again) {
  const bool sparse = is_sparse(result);
  std::optional<double> p_value = bootstrap(result, replicates, seed, again, sparse);
  if (!p_value) {
    result.notes.emplace_back(
        "The counts are too few for so many parameters: a bootstrap would reject a true model too "
        "often, so it has no p-value.");
    return;
  }
  // The truth may lie on more constraints than the fit. Given those that bind, G has a degree of
  // freedom more for each (Cox and Shi 2023).
  if (const std::size_t bound = std::min(result.boundary.size(), result.dimension);
      bound > 0 && !sparse) {
    p_value = std::max(*p_value,
                       chi_squared_tail(result.tests->g, result.tests->degrees_of_freedom + bound));
  }
  result.tests->bootstrap = {replicates, *p_value};
}

}  // namespace

// Each term has (u − expected) taken off, which sums to 0 and keeps the terms from cancelling when
// counts are in the billions.
double g_statistic(std::span<const double> counts, std::span<const double> p,
                   std::span<const double> log_p) {
  const double total = total_of(counts);
  double half = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const double expected = total * p[i];
    const double excess = counts[i] - expected;
    const double log_ratio = underflows(p, log_p, i) ? std::log(counts[i] / total) - log_p[i]
                                                     : std::log1p(excess / expected);
    half += counts[i] > 0 ? counts[i] * log_ratio - excess : expected;
  }
  return std::max(2 * half, 0.0);
}

double log_likelihood(std::span<const double> counts, std::span<const double> p,
                      std::span<const double> log_p) {
  long double total = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] > 0) total += counts[i] * (underflows(p, log_p, i) ? log_p[i] : std::log(p[i]));
  }
  return static_cast<double>(total);
}

double likelihood_drop(std::span<const double> counts, std::span<const double> best,
                       std::span<const double> other) {
  return (g_statistic(counts, other) - g_statistic(counts, best)) / 2;
}

bool profiles_affordable(fit& result, double cost) {
  constexpr double fits_per_interval = 20;
  if (fits_per_interval * cost * result.theta.size() < 3e10) return true;
  result.notes.emplace_back("The model is too large for profile intervals.");
  return false;
}

bool is_sparse(const fit& result) {
  const double total = total_of(result.data.values);
  return std::ranges::any_of(result.p, [&](double p) {
    return (p > 0 || !result.boundary.empty()) && p * total < least_expected;
  });
}

void assess(fit& result, const fit_options& options, const refit& again, double cost) {
  const std::vector<double>& counts = result.data.values;
  const double total = total_of(counts);
  const bool inside = result.boundary.empty();
  // Inside the model, an outcome of probability 0 is one that the model rules out.
  const std::int64_t ruled_out = result.log_p.empty() ? std::ranges::count(result.p, 0)
                                                      : std::ranges::count(result.log_p, -HUGE_VAL);
  const std::int64_t possible = std::ssize(counts) - (inside ? ruled_out : 0);
  const double g = g_statistic(counts, result.p, result.log_p);
  result.log_likelihood = log_likelihood(counts, result.p, result.log_p);
  goodness& tests =
      result.tests.emplace(goodness{g / (2 * total), pearson_statistic(counts, result.p), g,
                                    std::max<std::int64_t>(possible - 1 - result.dimension, 0)});
  if (result.data.overlaps) {
    for (auto* estimates : {&result.theta, &result.derived}) {
      for (estimate& each : *estimates) {
        each.standard_error.reset();
        each.profile.reset();
      }
    }
    result.notes.emplace_back(
        "The words overlap, so they are not independent draws, and give no errors or p-values.");
    result.remedies.push_back({"step", "set to their length avoids the overlap"});
    return;
  }
  if (!std::ranges::all_of(result.data.exact, &rational::is_integer)) {
    result.notes.emplace_back("The counts are not whole numbers, so there are no p-values.");
    return;
  }
  const bool is_testable = !inside || tests.degrees_of_freedom > 0;
  if (inside && is_testable) add_asymptotic_tests(result);
  const bool is_wanted = is_testable && !tests.chi_squared_p_value;
  const std::size_t replicates = options.bootstrap.value_or(
      is_wanted ? default_replicates(cost + 100.0 * counts.size(), inside) : 0);
  if (again && replicates > 0) {
    add_bootstrap(result, replicates, options.seed, again);
  } else if (again && is_wanted && !options.bootstrap) {
    result.remedies.push_back({"bootstrap", "999 tests the fit by simulation"});
  } else if (!again && !inside) {
    result.notes.emplace_back(
        "The χ² distribution fails on the boundary, so there are no p-values.");
  }
}

double profile_end(const std::function<double(double)>& drop, double best, double limit,
                   double depth) {
  // In roots, the drop is nearly linear in the share of the way to the limit.
  const auto excess = [&](double share) {
    return std::sqrt(std::clamp(drop(best + share * (limit - best)), 0.0, 1e100)) -
           std::sqrt(depth);
  };
  if (limit == best) return limit;
  double low = 0;
  double low_excess = -std::sqrt(depth);
  for (const double high : {0x1p-6, 0.5, 1 - 0x1p-10, 1 - 0x1p-40}) {
    const double high_excess = excess(high);
    if (high_excess >= 0) {
      boost::uintmax_t evaluations = 60;
      const auto [below, above] = boost::math::tools::toms748_solve(
          excess, low, high, low_excess, high_excess, boost::math::tools::eps_tolerance<double>(32),
          evaluations);
      return best + (below + above) / 2 * (limit - best);
    }
    low = high;
    low_excess = high_excess;
  }
  return limit;
}

}  // namespace dnadice::counts
