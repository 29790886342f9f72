#include "dnadice/dice/weighed_units.hpp"

#include <algorithm>
#include <cmath>

#include "dnadice/hmm/decoding/fitting_emissions.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::dice {

weighed_units::weighed_units(const counted_units& units, const hmm::model& dice, arithmetic math)
    : units_(units),
      dice_(dice),
      math_(math),
      logarithms_(first_symbol_row + units.symbols.size(), dice.size()) {
  const auto logarithm = [&](double p) { return std::max(math.from_probability(p), never); };
  const std::vector<std::size_t>& labels = dice.label_of_states();
  for (std::size_t die = 0; die < dice.size(); ++die) {
    picks_.push_back(math.from_probability(dice.start(die)));
    logarithms_[0][die] = logarithm(dice.start(die));
  }
  hmm::fitting_emissions fitting;
  for (std::size_t row = first_symbol_row; const symbol& letter : units.symbols) {
    const constrained_span* known =
        letter.constraint > 0 ? &units.labels[letter.constraint - 1] : nullptr;
    if (known == nullptr) fitting.find(letter, dice.order());
    for (std::size_t die = 0; die < dice.size(); ++die) {
      logarithms_[row][die] = logarithm(known == nullptr ? fitting.probability(dice, die, letter)
                                        : known->allows(labels[die]) ? 1
                                                                     : known->violation);
    }
    ++row;
  }
}

void weighed_units::for_each(
    const std::function<void(const unit&, const unit_step&)>& visit) const {
  parallel_in_order(units_.batches.size(), [&](std::size_t index) {
    const unit_batch& batch = units_.batches[index];
    return [&, scores = score_units(batch, logarithms_)] {
      for (std::size_t k = 0; k < batch.units.size(); ++k)
        visit(batch.units[k], {picks_, {scores[k], dice_.size()}});
    };
  });
}

hmm::counts weighed_units::count() const {
  hmm::counts total{0, std::vector<double>(dice_.parameters().size())};
  const die_rows none(first_symbol_row + units_.symbols.size(), dice_.size());
  die_rows uses = none;
  parallel_in_order(units_.batches.size(), [&](std::size_t index) {
    const unit_batch& batch = units_.batches[index];
    die_rows own = none;
    const double part = math_.kind == arithmetic::tropical ? count_best(batch, own)
                                                           : expect_units(batch, logarithms_, own);
    return [&, part, own = std::move(own)]() mutable {
      total.log_likelihood += part;
      std::ranges::transform(uses.all(), own.all(), uses.all().begin(), std::plus());
    };
  });
  if (!std::isfinite(total.log_likelihood))
    for_each([&](const unit& part, const unit_step& step) { require_possible(part, step); });
  std::copy_n(uses[0], dice_.size(), total.uses.begin());
  hmm::fitting_emissions fitting;
  for (std::size_t k = 0; k < units_.symbols.size(); ++k) {
    if (units_.symbols[k].constraint != 0) continue;
    fitting.find(units_.symbols[k], dice_.order());
    for (std::size_t die = 0; die < dice_.size(); ++die)
      fitting.share_out(dice_, die, uses[first_symbol_row + k][die], total.uses);
  }
  return total;
}

void weighed_units::require_possible(const unit& part, const unit_step& step) const {
  if (step.best() > -HUGE_VAL) return;
  throw error(
      "record {} is impossible under the model: no die gives the letters at positions {} to {}",
      units_.source->records[part.record].name, part.start + 1, part.end);
}

double weighed_units::count_best(const unit_batch& batch, die_rows& uses) const {
  const die_rows scores = score_units(batch, logarithms_);
  double total = 0;
  for (std::size_t k = 0; k < batch.units.size(); ++k) {
    const unit_step step{picks_, {scores[k], dice_.size()}};
    const std::size_t die = step.best_die();
    total += step.joint(die);
    uses[0][die] += 1;
    batch.for_counts(k, [&](std::size_t letter, double count) {
      uses[first_symbol_row + letter][die] += count;
    });
  }
  return total;
}

}  // namespace dnadice::dice
