#pragma once

#include "dnadice/dice/weigh.hpp"
#include "dnadice/hmm/training/expectation.hpp"

namespace dnadice::dice {

/// Counted units under some dice. It refers to both.
class weighed_units {
 public:
  /// In the tropical semiring the logarithms are rounded, so that ties are exact.
  weighed_units(const counted_units& units, const hmm::model& dice, arithmetic math);

  /// Calls `visit(unit, scores)` in order, with each die's `score_units`.
  void for_each(const std::function<void(const unit&, std::span<const double>)>& visit) const;

  /// The expected counts, or in the tropical semiring those of each unit's best die.
  hmm::counts count() const;

  /// Throws if no die can give a unit.
  void require_possible(const unit& part, std::span<const double> scores) const;

 private:
  double count_best(const unit_batch& batch, die_rows& uses) const;

  const counted_units& units_;
  const hmm::model& dice_;
  arithmetic math_;
  die_rows logarithms_;
};

}  // namespace dnadice::dice
