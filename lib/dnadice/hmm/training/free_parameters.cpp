#include "dnadice/hmm/training/free_parameters.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "dnadice/support/error.hpp"

namespace dnadice::hmm {
namespace {

constexpr std::size_t most_sweeps = 100'000;

/// For each entry, one entry that stands for all that are tied to it.
std::vector<std::size_t> tied_groups(const model& hmm) {
  std::vector<std::size_t> leaders(hmm.parameters().size());
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto leader = [&](std::size_t place) {
    while (leaders[place] != place) place = leaders[place] = leaders[leaders[place]];
    return place;
  };
  for (const std::vector<std::string>& group : hmm.tie()) {
    for (const std::string& reference : group) {
      const std::vector<std::size_t> first = hmm.entries(group.front());
      const std::vector<std::size_t> other = hmm.entries(reference);
      for (std::size_t k = 0; k < std::min(first.size(), other.size()); ++k) {
        if (first[k] != absent && other[k] != absent && hmm.parameters()[first[k]] > 0 &&
            hmm.parameters()[other[k]] > 0)
          leaders[leader(other[k])] = leader(first[k]);
      }
    }
  }
  for (std::size_t place = 0; place < leaders.size(); ++place) leaders[place] = leader(place);
  return leaders;
}

}  // namespace

free_parameters::free_parameters(const model& hmm)
    : fixed_values_(hmm.parameters()), variable_of_(hmm.parameters().size(), fixed) {
  const std::vector<std::size_t> leaders = tied_groups(hmm);
  std::vector<bool> frozen(leaders.size());
  for (const std::string& reference : hmm.freeze()) {
    for (const std::size_t place : hmm.entries(reference)) {
      if (place != absent) frozen[leaders[place]] = true;
    }
  }
  for (std::size_t place = 0; place < leaders.size(); ++place) {
    if (frozen[leaders[place]] &&
        std::abs(hmm.parameters()[place] - hmm.parameters()[leaders[place]]) > 1e-12)
      throw error(
          "a tie joins a frozen entry to one that differs from it; make them equal in the model");
  }
  std::size_t place = 0;
  for (const std::size_t size : hmm.row_sizes()) {
    double free_sum = 0;
    bool whole = true;
    for (const std::size_t end = place + size; place < end; ++place) {
      if (hmm.parameters()[place] == 0) continue;
      if (frozen[leaders[place]]) {
        whole = false;
        continue;
      }
      std::size_t& variable = variable_of_[leaders[place]];
      if (variable == fixed) {
        variable = members_.size();
        members_.push_back(0);
      }
      members_[variable] += 1;
      entries_.push_back({place, variable_of_[place] = variable, budgets_.size()});
      free_sum += hmm.parameters()[place];
    }
    if (free_sum > 0) budgets_.push_back(whole ? 1 : free_sum);
  }
}

std::size_t free_parameters::dimension() const {
  std::vector<std::multiset<std::size_t>> rows(budgets_.size());
  for (const entry& each : entries_) rows[each.row].insert(each.variable);
  return members_.size() - std::min(members_.size(), std::set(rows.begin(), rows.end()).size());
}

std::vector<double> free_parameters::sum_by_variable(std::span<const double> values) const {
  std::vector<double> sums(members_.size());
  for (const entry& each : entries_) sums[each.variable] += values[each.place];
  return sums;
}

// At the maximum, a variable is its weight over the sum of its rows' Lagrange multipliers. Scaling
// each multiplier by its row's excess finds them: at once, unless single entries of rows are tied.
std::vector<double> free_parameters::solve(const std::vector<double>& weights,
                                           std::vector<double> multipliers) const {
  std::vector<double> result = fixed_values_;
  for (std::size_t sweep = 0; sweep < most_sweeps; ++sweep) {
    std::vector<double> divisors(members_.size());
    std::vector<double> sums(budgets_.size());
    for (const entry& each : entries_) divisors[each.variable] += multipliers[each.row];
    for (const entry& each : entries_)
      sums[each.row] += result[each.place] = weights[each.variable] / divisors[each.variable];
    bool met = true;
    for (std::size_t row = 0; row < sums.size(); ++row) {
      if (std::abs(sums[row] - budgets_[row]) <= 1e-13 * budgets_[row]) continue;
      multipliers[row] *= sums[row] / budgets_[row];
      met = false;
    }
    if (met) return result;
  }
  throw error("the model's ties and frozen entries leave a row that cannot sum to 1");
}

std::vector<double> free_parameters::maximise(std::span<const double> counts,
                                              std::span<const double> prior,
                                              std::span<const double> current) const {
  // An idle row asks for its present values, too faintly to move an entry that it is tied to.
  constexpr double faint = 0x1p-60;
  std::vector<double> weights = sum_by_variable(counts);
  std::vector<double> seen(budgets_.size());
  for (const entry& each : entries_) seen[each.row] += weights[each.variable];
  std::vector<double> multipliers(budgets_.size());
  for (const entry& each : entries_) {
    const bool idle = seen[each.row] < 1e-290;
    weights[each.variable] += idle ? faint * current[each.place] : prior[each.place];
    multipliers[each.row] = idle ? faint : 1;
  }
  return solve(weights, multipliers);
}

void free_parameters::normalise(std::vector<double>& weights) const {
  weights = solve(sum_by_variable(weights), std::vector<double>(budgets_.size(), 1));
}

void free_parameters::average(std::vector<double>& values) const {
  const std::vector<double> sums = sum_by_variable(values);
  std::ranges::fill(values, 0);
  for (const entry& each : entries_)
    values[each.place] = sums[each.variable] / members_[each.variable];
}

// Takes from each row the multiple of its probabilities that would change its sum. Rows that share
// variables disturb each other, so this is repeated until none does.
void free_parameters::project(std::vector<double>& gradient,
                              std::span<const double> probabilities) const {
  double size = 0;
  for (const entry& each : entries_) size += std::abs(gradient[each.place]);
  for (std::size_t sweep = 0; sweep < most_sweeps; ++sweep) {
    average(gradient);
    std::vector<double> excess(budgets_.size());
    for (const entry& each : entries_) excess[each.row] += gradient[each.place];
    if (std::ranges::all_of(excess, [&](double sum) { return std::abs(sum) <= 1e-13 * size; }))
      return;
    for (const entry& each : entries_)
      gradient[each.place] -= excess[each.row] * probabilities[each.place] / budgets_[each.row];
  }
}

}  // namespace dnadice::hmm
