#pragma once

#include <algorithm>
#include <functional>

#include "dnadice/dice/weigh.hpp"
#include "dnadice/hmm/training/expectation.hpp"
#include "dnadice/kernel/chain.hpp"
#include "dnadice/semiring/tropical.hpp"

namespace dnadice::dice {

/// A unit as one step of the chain, in logarithms: a die is picked, and then gives the letters.
struct unit_step {
  std::span<const double> picks;
  std::span<const double> letters;

  double best() const {
    return chain_step<tropical<>>(
        all_states(picks.size()), [&](std::size_t die) { return picks[die]; },
        [&](std::size_t die) { return letters[die]; });
  }
  double joint(std::size_t die) const { return picks[die] + letters[die]; }
  /// Of equally good ones, the first.
  std::size_t best_die() const {
    return std::ranges::max(all_states(picks.size()), {},
                            [&](std::size_t die) { return joint(die); });
  }
};

/// Counted units under some dice. It refers to both.
class weighed_units {
 public:
  /// In the tropical semiring the logarithms are rounded, so that ties are exact.
  weighed_units(const counted_units& units, const hmm::model& dice, arithmetic math);

  /// In order.
  void for_each(const std::function<void(const unit&, const unit_step&)>& visit) const;

  /// The expected counts, or in the tropical semiring those of each unit's best die.
  hmm::counts count() const;

  /// Throws if no die can give a unit.
  void require_possible(const unit& part, const unit_step& step) const;

 private:
  double count_best(const unit_batch& batch, die_rows& uses) const;

  const counted_units& units_;
  const hmm::model& dice_;
  arithmetic math_;
  std::vector<double> picks_;
  die_rows logarithms_;
};

}  // namespace dnadice::dice
