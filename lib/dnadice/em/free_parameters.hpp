#pragma once

#include <span>
#include <string>
#include <vector>

#include "dnadice/em/parameters.hpp"

namespace dnadice::em {

/// The probabilities of a model that training may change: those that are neither 0 nor frozen,
/// with each group of tied ones as one variable.
class free_parameters {
 public:
  /// `freeze` adds to the model's own references. A tie that cannot hold is an `error`.
  explicit free_parameters(const parameter_space& space, std::span<const std::string> freeze = {});

  bool is_free(std::size_t place) const { return variable_of_[place] != fixed; }
  /// The degrees of freedom, for BIC.
  std::size_t dimension() const;

  /// The M-step: the probabilities p that maximise Σ (counts + prior) ln p. A row without counts
  /// keeps its `current` values.
  parameters maximise(std::span<const double> counts, std::span<const double> prior,
                      std::span<const double> current) const;

  /// Makes positive weights obey the constraints. Probabilities that obey them stay as they are.
  void normalise(parameters& weights) const;

  /// Turns the derivatives of an objective by each ln p into those by the logarithms of the weights
  /// that `normalise` takes.
  void project(std::vector<double>& gradient, std::span<const double> probabilities) const;

  /// Gives each tied entry the mean of its group.
  void average(std::vector<double>& values) const;

 private:
  static constexpr std::size_t fixed = SIZE_MAX;

  struct entry {
    std::size_t place;
    std::size_t variable;
    std::size_t row;
  };

  parameters solve(std::vector<double> weights, std::vector<double> multipliers) const;
  void newton_step(const std::vector<double>& weights, const std::vector<double>& divisors,
                   const std::vector<double>& excess, std::vector<double>& multipliers) const;
  std::vector<double> solve_rows(const std::vector<double>& slopes,
                                 const std::vector<double>& excess) const;
  std::vector<double> sum_by_variable(std::span<const double> values) const;
  std::vector<double> sum_of_rows(const std::vector<double>& by_row) const;

  parameters fixed_values_;
  std::vector<std::size_t> variable_of_;
  std::vector<entry> entries_;
  std::vector<double> members_;  ///< Of each variable.
  std::vector<double> budgets_;  ///< What the free entries of each row sum to.
};

}  // namespace dnadice::em
