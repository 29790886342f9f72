#include "dnadice/dice/train.hpp"

#include <algorithm>
#include <memory>
#include <ranges>

#include "dnadice/counts/linear/climb.hpp"
#include "dnadice/dice/weighed_units.hpp"
#include "dnadice/em/free_parameters.hpp"
#include "dnadice/hmm/decoding/fitting_emissions.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::dice {
namespace {

/// The kernel's counts for the model as an HMM, in which each move to a state is a pick of its die.
hmm::strand_counter letter_step(const hmm::model& structure, const genome& source,
                                std::span<const contig> chains, chain_job job,
                                std::span<const constrained_span> constraints) {
  const auto count =
      std::make_shared<hmm::counter>(mixture{structure}.as_hmm(), source, chains, job, constraints);
  return [count](const hmm::model& dice) {
    const hmm::model chain = mixture{dice}.as_hmm();
    const hmm::counts moves = (*count)(chain);
    hmm::counts found{moves.log_likelihood, std::vector<double>(dice.parameters().size())};
    std::copy(moves.uses.begin() + chain.emit_at(0), moves.uses.end(),
              &found.uses[dice.emit_at(0)]);
    std::copy_n(moves.uses.begin(), dice.size(), found.uses.begin());
    for (std::size_t i = 0; i < dice.size(); ++i) {
      for (std::size_t j = 0; j < dice.size(); ++j)
        found.uses[dice.start_at(j)] += moves.uses[chain.next_at(i, j)];
    }
    return found;
  };
}

std::vector<std::size_t> free_dice(const mixture& start, const em::free_parameters& free) {
  std::vector<std::size_t> dice;
  for (std::size_t die = 0; die < start.size(); ++die) {
    if (free.is_free(start.dice.start_at(die))) dice.push_back(die);
  }
  return dice;
}

/// How many free numbers the distribution of the letter counts in a window has.
double window_dimension(std::uint64_t window) {
  const double n = window;
  return (n + 1) * (n + 2) * (n + 3) / 6 - 1;
}

}  // namespace

hmm::counter_maker counting(std::uint64_t window) {
  if (window == 1) return letter_step;
  return [window](const hmm::model& structure, const genome& source, std::span<const contig> chains,
                  chain_job job,
                  std::span<const constrained_span> constraints) -> hmm::strand_counter {
    std::shared_ptr<genome> part;
    if (chains.size() != source.contigs.size() ||
        !std::ranges::equal(chains, source.contigs, {}, &contig::length, &contig::length)) {
      part = std::make_shared<genome>(source);
      part->contigs.assign(chains.begin(), chains.end());
    }
    const auto units = std::make_shared<counted_units>(part ? *part : source, window,
                                                       structure.order(), constraints);
    const arithmetic math{job == chain_job::best_path ? arithmetic::tropical
                                                      : arithmetic::log_probability};
    return [part, units, math](const hmm::model& dice) {
      return weighed_units(*units, dice, math).count();
    };
  };
}

mixture as_dice(const hmm::model& states, std::uint64_t window) {
  hmm::definition dice = states.definition();
  for (hmm::state_definition& die : dice.states) {
    die.start = 1.0 / states.size();
    die.next = {{die.name, 1}};
  }
  return {hmm::model(std::move(dice)), window};
}

void require_identifiable(const mixture& start, const hmm::training_options& settings) {
  const hmm::model& dice = start.dice;
  const em::free_parameters free(hmm::parameter_space_of(dice, settings), settings.freeze);
  const std::vector<std::size_t> weighed = free_dice(start, free);
  const std::size_t in_weights = std::max<std::size_t>(weighed.size(), 1) - 1;
  const std::size_t in_dice = free.dimension() - in_weights;
  // One unknown die among others of known weight is what is left of the letters' frequencies.
  const auto unknown = [&](std::size_t die) {
    return std::ranges::any_of(dice.entries(dice.states()[die].name + ".emit"),
                               [&](std::size_t at) { return free.is_free(at); });
  };
  const auto unknown_dice =
      std::ranges::count_if(std::views::iota(std::size_t{0}, dice.size()), unknown);
  if (start.by_letter() && in_dice > 0 && unknown_dice + in_weights > 1) {
    throw error(
        remedy{"freeze", "emit keeps the dice as they are"},
        "unknown dice that are picked for each letter cannot be identified: every mixture with the "
        "same mean die fits equally well. Pick a "
        "die for each window or record");
  }
  if (dice.order() == 0 && !start.by_letter() &&
      ((start.window == 2 && unknown_dice > 1) ||
       free.dimension() > window_dimension(start.window))) {
    throw error("{} dice cannot be identified from windows of {} letters; take longer windows",
                dice.size(), start.window);
  }
  if (!start.by_letter() || in_weights == 0) return;
  counts::rational_matrix faces;
  for (const std::size_t die : weighed) {
    faces.emplace_back();
    for (const std::size_t at : dice.entries(dice.states()[die].name + ".emit"))
      faces.back().push_back(counts::rational::from_decimal(dice.parameters()[at]));
  }
  if (counts::rank(faces) < faces.size()) {
    throw error(
        "the weights of these dice cannot be identified: different weights give the same mean die. "
        "As a model of counts, they give the range of each");
  }
}

em::parameters solve_weights(const mixture& start, const genome& source,
                             const hmm::training_options& settings) {
  const em::free_parameters free(hmm::parameter_space_of(start.dice, settings), settings.freeze);
  const std::vector<std::size_t> dice = free_dice(start, free);
  em::parameters rows = start.dice.parameters();
  const std::size_t possible =
      start.size() - std::ranges::count(std::span(rows).first(start.size()), 0.0);
  const bool plain = settings.method == hmm::method::accelerated && settings.iterations > 0 &&
                     settings.anchor == 0 && !settings.symmetric;
  if (!start.by_letter() || !plain || dice.size() < std::max<std::size_t>(possible, 2) ||
      free.dimension() >= dice.size() || !start.dice.tie().empty())
    return rows;

  const counted_units units(source, mixture::whole_record, start.dice.order());
  std::vector<double> seen(units.symbols.size());
  for (const unit_batch& batch : units.batches) {
    for (std::size_t k = 0; k < batch.units.size(); ++k)
      batch.for_counts(k, [&](std::size_t letter, double count) { seen[letter] += count; });
  }
  // The unknowns are the weights of all dice but the last.
  counts::position here{{}, seen.size() + dice.size(), dice.size()};
  const auto add_form = [&](const auto& value_for) {
    std::vector<double>& form = here.forms.emplace_back(dice.size());
    for (std::size_t k = 0; k < dice.size(); ++k) {
      form[k] += value_for(dice[k]) - value_for(dice.back());
      form.back() += start.weight(dice[k]) * value_for(dice[k]);
    }
  };
  hmm::fitting_emissions fitting;
  for (const symbol& letter : units.symbols) {
    fitting.find(letter, start.dice.order());
    add_form([&](std::size_t die) { return fitting.probability(start.dice, die, letter); });
    if (here.forms.back().back() == 0 && seen[here.forms.size() - 1] > 0)
      return rows;  // EM names the place.
  }
  // Each weight is an outcome, for its pseudocount, and then a constraint.
  for (std::size_t k = 0; k < 2 * dice.size(); ++k)
    add_form([&](std::size_t die) { return die == dice[k % dice.size()] ? 1.0 : 0.0; });
  seen.resize(here.outcomes, settings.pseudocount);
  if (std::ranges::max(seen) == 0) return rows;
  const counts::position best = counts::climb(here, seen);
  for (std::size_t k = 0; k < dice.size(); ++k)
    rows[dice[k]] = std::max(best.value(best.outcomes + k), 0.0);
  return rows;
}

}  // namespace dnadice::dice
