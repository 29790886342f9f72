#include "dnadice/em/free_parameters.hpp"

#include <Eigen/SparseCholesky>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "dnadice/support/error.hpp"

namespace dnadice::em {
namespace {

/// Calls `visit(a, b, name of a, name of b)` for each two places that a tie joins.
void for_tied_places(const parameter_space& space, const auto& visit) {
  const auto is_zero = [&](std::size_t at) { return at == no_place || space.start[at] == 0; };
  for (const std::vector<std::string>& group : space.tie) {
    for (const std::string& reference : group) {
      const std::vector<std::size_t> first = space.entries(group.front());
      const std::vector<std::size_t> other = space.entries(reference);
      for (std::size_t k = 0; k < std::min(first.size(), other.size()); ++k) {
        if (is_zero(first[k]) != is_zero(other[k])) {
          throw error(
              "the tie of {} and {} joins a probability of 0, which training never changes, to one "
              "above 0; make both 0 or neither",
              group.front(), reference);
        }
        if (!is_zero(first[k])) visit(first[k], other[k], group.front(), reference);
      }
    }
  }
}

/// For each entry, one entry that stands for all that are tied to it.
std::vector<std::size_t> tied_groups(const parameter_space& space) {
  std::vector<std::size_t> leaders(space.start.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto leader = [&](std::size_t place) {
    while (leaders[place] != place) place = leaders[place] = leaders[leaders[place]];
    return place;
  };
  for_tied_places(space, [&](std::size_t a, std::size_t b, const auto&, const auto&) {
    leaders[leader(b)] = leader(a);
  });
  for (std::size_t place = 0; place < leaders.size(); ++place) leaders[place] = leader(place);
  return leaders;
}

/// Whether each leader's group is frozen.
std::vector<bool> frozen_groups(const parameter_space& space, std::span<const std::string> more,
                                const std::vector<std::size_t>& leaders) {
  std::vector<bool> frozen(leaders.size());
  for (const std::span<const std::string> references : {std::span(space.freeze), more}) {
    for (const std::string& reference : references) {
      const std::vector<std::size_t> places = space.entries(reference);
      if (places.empty()) {
        throw usage_error(
            "cannot freeze '{}', which names nothing in the model; expected one like next, emit or "
            "STATE.emit",
            reference);
      }
      for (const std::size_t place : places) {
        if (place != no_place) frozen[leaders[place]] = true;
      }
    }
  }
  for_tied_places(space, [&](std::size_t a, std::size_t b, const auto& first, const auto& other) {
    if (frozen[leaders[a]] && std::abs(space.start[a] - space.start[b]) > 1e-12) {
      throw error(
          "a tie joins a frozen entry to one that differs from it; make {} and {} equal in the "
          "model",
          first, other);
    }
  });
  return frozen;
}

}  // namespace

free_parameters::free_parameters(const parameter_space& space, std::span<const std::string> freeze)
    : fixed_values_(space.start), variable_of_(space.start.size(), fixed) {
  const std::vector<std::size_t> leaders = tied_groups(space);
  const std::vector<bool> frozen = frozen_groups(space, freeze, leaders);
  std::size_t place = 0;
  for (const std::size_t size : space.row_sizes) {
    double free_sum = 0;
    bool whole = true;
    for (const std::size_t end = place + size; place < end; ++place) {
      if (space.start[place] == 0) continue;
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
      free_sum += space.start[place];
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

/// For each variable, the sum over the rows of its entries.
std::vector<double> free_parameters::sum_of_rows(const std::vector<double>& by_row) const {
  std::vector<double> sums(members_.size());
  for (const entry& each : entries_) sums[each.variable] += by_row[each.row];
  return sums;
}

/// The x, one for each row, that takes away every row's excess if each variable falls by its slope
/// times `sum_of_rows(x)`.
std::vector<double> free_parameters::solve_rows(const std::vector<double>& slopes,
                                                const std::vector<double>& excess) const {
  std::vector<Eigen::Triplet<double>> cells;
  cells.reserve(entries_.size());
  for (const entry& each : entries_)
    cells.emplace_back(each.row, each.variable, std::sqrt(slopes[each.variable]));
  const auto rows = static_cast<Eigen::Index>(budgets_.size());
  Eigen::SparseMatrix<double> factor(rows, static_cast<Eigen::Index>(members_.size()));
  factor.setFromTriplets(cells.begin(), cells.end());
  Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> solver;
  // Rows that are tied as a whole make the matrix singular.
  solver.setShift(1e-300, 1 + 1e-14);
  solver.compute(factor * factor.transpose());
  const Eigen::VectorXd x = solver.solve(Eigen::VectorXd::Map(excess.data(), rows));
  return {x.begin(), x.end()};
}

void free_parameters::newton_step(const std::vector<double>& weights,
                                  const std::vector<double>& divisors,
                                  const std::vector<double>& excess,
                                  std::vector<double>& multipliers) const {
  std::vector<double> slopes(weights.size());
  for (std::size_t k = 0; k < slopes.size(); ++k)
    slopes[k] = weights[k] / divisors[k] / divisors[k];
  const std::vector<double> step = solve_rows(slopes, excess);
  const std::vector<double> changes = sum_of_rows(step);
  // The step is trusted while no divisor more than halves or doubles.
  double overshoot = 1;
  for (std::size_t k = 0; k < changes.size(); ++k)
    overshoot = std::max({overshoot, changes[k] / divisors[k], -2 * changes[k] / divisors[k]});
  for (std::size_t row = 0; row < step.size(); ++row) multipliers[row] += step[row] / overshoot;
}

// At the maximum, a variable is its weight over the sum of its rows' Lagrange multipliers. Scaling
// each multiplier by its row's sum finds them at once, unless single entries of rows are tied. If
// those fill most of their rows, scaling creeps, and Newton's method takes over.
parameters free_parameters::solve(std::vector<double> weights,
                                  std::vector<double> multipliers) const {
  constexpr std::size_t scalings = 200;
  parameters result = fixed_values_;
  for (std::size_t round = 0; round < scalings + 1000; ++round) {
    const std::vector<double> divisors = sum_of_rows(multipliers);
    // The ties may need a share for an entry that has no weight, which 0 / 0 cannot give it.
    for (std::size_t k = 0; k < weights.size() && round == scalings; ++k)
      weights[k] = std::max(weights[k], 1e-18 * divisors[k]);
    std::vector<double> sums(budgets_.size());
    for (const entry& each : entries_) {
      const double value = weights[each.variable] / divisors[each.variable];
      sums[each.row] += value;
      result[each.place] = std::min(value, 1.0);
    }
    bool met = true;
    for (std::size_t row = 0; row < sums.size(); ++row) {
      const bool row_met = std::abs(sums[row] - budgets_[row]) <= 1e-13 * budgets_[row];
      if (!row_met && round < scalings) multipliers[row] *= sums[row] / budgets_[row];
      met = met && row_met;
      sums[row] -= budgets_[row];
    }
    if (met) return result;
    if (round >= scalings) newton_step(weights, divisors, sums, multipliers);
  }
  throw error("the model's ties and frozen entries leave a row that cannot sum to 1");
}

parameters free_parameters::maximise(std::span<const double> counts, std::span<const double> prior,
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
  return solve(std::move(weights), std::move(multipliers));
}

void free_parameters::normalise(parameters& weights) const {
  weights = solve(sum_by_variable(weights), std::vector<double>(budgets_.size(), 1));
}

void free_parameters::average(std::vector<double>& values) const {
  const std::vector<double> sums = sum_by_variable(values);
  std::ranges::fill(values, 0);
  for (const entry& each : entries_)
    values[each.place] = sums[each.variable] / members_[each.variable];
}

// Takes from each row the multiple of its probabilities that would change its sum.
void free_parameters::project(std::vector<double>& gradient,
                              std::span<const double> probabilities) const {
  average(gradient);
  if (entries_.empty()) return;
  std::vector<double> excess(budgets_.size());
  std::vector<double> slopes(members_.size());
  for (const entry& each : entries_) {
    excess[each.row] += gradient[each.place];
    slopes[each.variable] = probabilities[each.place] / members_[each.variable];
  }
  const std::vector<double> multiples = sum_of_rows(solve_rows(slopes, excess));
  for (const entry& each : entries_)
    gradient[each.place] -= slopes[each.variable] * multiples[each.variable];
}

}  // namespace dnadice::em
