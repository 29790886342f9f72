#include "dnadice/counts/statistics.hpp"

#include <boost/math/special_functions/gamma.hpp>
#include <boost/math/tools/toms748_solve.hpp>
#include <boost/random/binomial_distribution.hpp>
#include <boost/random/mersenne_twister.hpp>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>

#include "dnadice/support/error.hpp"
#include "dnadice/support/parallel.hpp"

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

/// The share of samples from the fitted distribution that, fitted in turn, fit at least as badly.
bootstrap_test bootstrap(const fit& result, std::size_t replicates, const fit_options& options,
                         const refit& again) {
  constexpr double rounding = 1e-9;
  constexpr std::uint64_t seed_stride = 0x9e3779b97f4a7c15;
  const std::int64_t size = std::llround(std::clamp(total_of(result.data.values), 1.0, 4e18));
  const double threshold = result.tests->g * (1 - rounding) - rounding;
  std::atomic<std::size_t> as_bad = 0;
  std::atomic<std::size_t> done = 0;
  parallel_for(replicates, [&](std::size_t replicate) {
    const auto sample = multinomial_sample(size, result.p, options.seed * seed_stride + replicate);
    as_bad += g_statistic(sample, again(sample)) >= threshold;
    if (options.on_progress)
      options.on_progress(fmt::format("bootstrap {} of {}", ++done, replicates));
  });
  return {replicates, (as_bad + 1.0) / (replicates + 1.0)};
}

std::size_t default_replicates(double cost) { return cost < 3e6 ? 999 : cost < 1e8 ? 99 : 19; }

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
  const std::size_t replicates =
      options.bootstrap.value_or(inside ? 0 : default_replicates(cost + 100.0 * counts.size()));
  if (again && replicates > 0) tests.bootstrap = bootstrap(result, replicates, options, again);
  if (!inside || tests.degrees_of_freedom == 0) return;
  tests.chi_squared_p_value = chi_squared_tail(tests.chi_squared, tests.degrees_of_freedom);
  tests.g_p_value = chi_squared_tail(g, tests.degrees_of_freedom);
  const auto sparse =
      std::ranges::count_if(result.p, [&](double p) { return p > 0 && p * total < 5; });
  if (5 * sparse > possible && !tests.bootstrap) {
    result.notes.push_back(
        fmt::format("{} of {} expected counts are below 5, so the p-values are rough{}.", sparse,
                    possible, again ? "; --bootstrap 999 gives a better one" : ""));
  }
}

double profile_end(const std::function<double(double)>& drop, double best, double limit) {
  // In roots, the drop is nearly linear in the share of the way to the limit.
  const auto excess = [&](double share) {
    return std::sqrt(std::clamp(drop(best + share * (limit - best)), 0.0, 1e100)) -
           std::sqrt(profile_drop);
  };
  if (limit == best) return limit;
  double low = 0;
  double low_excess = -std::sqrt(profile_drop);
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
