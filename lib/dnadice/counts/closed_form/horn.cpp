// Every model of ML degree one has the maximum  p_j = λ_j Π_i (row i of H · counts) ^ H_ij  for
// some Horn matrix H, whose columns sum to 0 (Huh 2014; Duarte, Marigliano and Sturmfels 2021).

#include <algorithm>
#include <cmath>
#include <random>

#include "dnadice/counts/closed_form/closed_form.hpp"
#include "dnadice/counts/invariants.hpp"
#include "dnadice/counts/statistics.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::counts {
namespace {

struct horn_pair {
  std::vector<std::string> outcomes;
  std::vector<std::vector<int>> matrix;
  rational_vector coefficients;
};

template <class Number>
Number row_total(const std::vector<int>& row, std::span<const Number> counts) {
  Number total{};
  for (std::size_t j = 0; j < row.size(); ++j) total += counts[j] * row[j];
  return total;
}

/// Where a row's total is 0, this is the limit as one and the same small number is added to every
/// count.
template <class Number>
std::vector<Number> horn_map(const horn_pair& horn, std::vector<Number> p,
                             std::span<const Number> counts) {
  using std::pow;
  const std::vector<Number> ones(p.size(), 1);
  const Number size = row_total(std::vector<int>(p.size(), 1), counts);
  std::vector<int> orders(p.size());
  for (const std::vector<int>& row : horn.matrix) {
    const Number total = row_total(row, counts);
    const bool vanishes = total == Number();
    const Number base = (vanishes ? row_total<Number>(row, ones) : total) / size;
    for (std::size_t j = 0; j < p.size(); ++j) {
      if (row[j] != 0) p[j] *= pow(base, row[j]);
      if (vanishes) orders[j] += row[j];
    }
  }
  for (std::size_t j = 0; j < p.size(); ++j) p[j] *= orders[j] == 0;
  return p;
}

rational_vector exact_maximum(const horn_pair& horn, std::span<const rational> counts) {
  return horn_map(horn, horn.coefficients, counts);
}

std::vector<double> rounded_maximum(const horn_pair& horn, std::span<const double> counts) {
  return horn_map(horn, to_doubles(horn.coefficients), counts);
}

rational_vector random_counts(std::size_t size, std::mt19937& random) {
  rational_vector counts(size);
  for (rational& count : counts) count = 1 + random() % 100'000;
  return counts;
}

/// ∂ ln p_j / ∂ count_k, which is symmetric. No row's total may be 0.
template <class Number>
std::vector<std::vector<Number>> horn_jacobian(const horn_pair& horn,
                                               std::span<const Number> counts) {
  std::vector jacobian(counts.size(), std::vector<Number>(counts.size()));
  for (const std::vector<int>& row : horn.matrix) {
    const Number total = row_total(row, counts);
    for (std::size_t j = 0; j < row.size(); ++j) {
      for (std::size_t k = 0; k < row.size() && row[j] != 0; ++k)
        jacobian[j][k] += row[j] * row[k] / total;
    }
  }
  return jacobian;
}

std::size_t horn_dimension(const horn_pair& horn) {
  std::mt19937 random;
  return rank(horn_jacobian<rational>(horn, random_counts(horn.outcomes.size(), random)));
}

std::vector<std::vector<int>> read_horn_matrix(const model_value& value) {
  const rational_matrix exact = read_matrix(value);
  std::vector<std::vector<int>> matrix;
  for (const model_value& line : value.items()) {
    std::vector<int> row;
    for (const model_value& entry : line.items()) row.push_back(entry.integer(-100, 100));
    const auto [least, most] = std::ranges::minmax(row);
    if (least < 0 && most > 0) line.fail("a row of a Horn matrix has entries of one sign only");
    if (least != 0 || most != 0) matrix.push_back(row);
  }
  if (exact[0].size() < 2 || exact[0].size() > 256)
    value.fail("expected 2 to 256 columns, one for each outcome");
  for (std::size_t number = 1; const rational_vector& column : transpose(exact)) {
    if (!sum(column).is_zero())
      value.fail(fmt::format("each column must sum to 0, but column {} sums to {}", number,
                             sum(column).to_string()));
    ++number;
  }
  return matrix;
}

/// Whether the probabilities are positive and sum to 1, at random counts and so at all.
bool gives_distributions(const horn_pair& horn) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 4; ++trial) {
    const rational_vector p = exact_maximum(horn, random_counts(horn.outcomes.size(), random));
    if (sum(p) != 1 || std::ranges::min(p).sign() <= 0) return false;
  }
  return true;
}

/// Signs alone are enough for a staged tree. Otherwise the sum of 1 determines the coefficients.
void find_coefficients(horn_pair& horn) {
  const std::size_t size = horn.outcomes.size();
  const rational_vector ones(size, 1);
  for (const rational& value : horn_map<rational>(horn, ones, ones))
    horn.coefficients.emplace_back(value.sign());
  if (gives_distributions(horn)) return;
  std::mt19937 random;
  rational_matrix values;
  while (values.size() < size)
    values.push_back(horn_map<rational>(horn, ones, random_counts(size, random)));
  if (const auto solution = solve(values, ones)) horn.coefficients = *solution;
}

horn_pair read_horn_pair(const model_value& file) {
  file.allow_only({"format", "kind", "matrix", "coefficients", "outcomes"});
  horn_pair horn{{}, read_horn_matrix(file["matrix"]), {}};
  const std::size_t size = file["matrix"].items()[0].items().size();
  horn.outcomes = read_names(file, "outcomes", size, "p", 0);
  if (const auto given = file.find("coefficients")) {
    horn.coefficients = read_rationals(*given);
    if (horn.coefficients.size() != size)
      given->fail(fmt::format("expected {} numbers, one for each column", size));
    if (!gives_distributions(horn))
      given->fail(
          "with these the probabilities are not positive with sum 1; leave them out to have them "
          "found");
  } else {
    find_coefficients(horn);
    if (!gives_distributions(horn))
      file["matrix"].fail(
          "found no coefficients with which the probabilities are positive with sum 1");
  }
  return horn;
}

/// The best distribution for each value of p_j is the maximum for another count of outcome j,
/// which is the Lagrange multiplier's doing. That count may fall until a row's total is 0.
interval horn_profile(const horn_pair& horn, const fit& result, std::size_t j) {
  // Counts of exactly 0 would hide the direction in which probability leaves outcome j.
  rational_vector counts = result.data.exact;
  for (rational& count : counts) count += count.is_zero() ? rational(1, std::int64_t{1} << 40) : 0;
  std::optional<rational> room;
  for (const std::vector<int>& row : horn.matrix) {
    if (row[j] == 0) continue;
    const rational to_zero = row_total<rational>(row, counts) / row[j];
    room = room ? std::min(*room, to_zero) : to_zero;
  }
  if (!room) return {result.p[j], result.p[j]};
  const auto tilted = [&](double doublings) {
    rational_vector changed = counts;
    changed[j] += *room * (rational::from_binary(std::exp2(doublings)) - 1);
    return to_doubles(exact_maximum(horn, changed));
  };
  const auto drop = [&](double doublings) {
    return likelihood_drop(result.data.values, result.p, tilted(doublings));
  };
  const double depth = profile_drop(is_sparse(result));
  return {result.p[j] > 0 ? tilted(profile_end(drop, 0, -160, depth))[j] : 0,
          tilted(profile_end(drop, 0, 160, depth))[j]};
}

/// By the delta method. The maximum does not change with the scale of the counts.
void add_horn_errors(const horn_pair& horn, fit& result) {
  const std::vector<double>& counts = result.data.values;
  const double total = sum(result.data.exact).to_double();
  const auto jacobian = horn_jacobian<double>(horn, counts);
  for (std::size_t j = 0; j < counts.size(); ++j) {
    double variance = 0;
    for (std::size_t k = 0; k < counts.size(); ++k)
      variance += total * result.p[k] * std::pow(jacobian[j][k], 2);
    result.theta[j].standard_error = result.p[j] * std::sqrt(variance);
  }
}

fit fit_horn(const horn_pair& horn, observations data, const fit_options& options) {
  fit result{.data = std::move(data), .dimension = horn_dimension(horn)};
  result.exact_p = exact_maximum(horn, result.data.exact);
  result.p = to_doubles(result.exact_p);
  const std::vector<std::string> names = variables_for(horn.outcomes);
  for (std::size_t j = 0; j < names.size(); ++j) {
    result.theta.push_back({names[j], result.p[j], result.exact_p[j]});
    if (result.exact_p[j].is_zero()) result.boundary.push_back(names[j] + " >= 0");
  }
  if (result.boundary.empty() && !is_sparse(result)) {
    add_horn_errors(horn, result);
  } else {
    parallel_for(names.size(),
                 [&](std::size_t j) { result.theta[j].profile = horn_profile(horn, result, j); });
  }
  assess(result, options,
         [&](std::span<const double> counts) { return rounded_maximum(horn, counts); });
  if (options.all) add_only_critical_point(result);
  return result;
}

}  // namespace

model horn_model(const model_value& file) {
  const horn_pair horn = read_horn_pair(file);
  return {[horn](const data_source& data, const fit_options& options) {
            const table given = data(tally::for_outcomes(horn.outcomes.size()));
            return fit_horn(horn, counts_of(given, horn.outcomes), options);
          },
          [horn](const describe_options& options) {
            description result{"horn", {}, horn.outcomes, horn_dimension(horn), 1};
            add_sampled_invariants(
                result, options.degree, horn.outcomes.size(),
                [&](const rational_vector& counts) { return exact_maximum(horn, counts); });
            result.details.push_back({"coefficients", rational_matrix{horn.coefficients}});
            return result;
          }};
}

}  // namespace dnadice::counts
