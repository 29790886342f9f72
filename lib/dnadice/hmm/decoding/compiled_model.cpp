#include "dnadice/hmm/decoding/compiled_model.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "dnadice/hmm/decoding/fitting_emissions.hpp"
#include "dnadice/sequence/alphabet.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::hmm {
namespace {

using state_lists = std::vector<std::vector<std::size_t>>;

std::size_t slot_count(const state_lists& alive) {
  std::size_t slots = 1;
  for (const auto& states : alive) slots = std::max(slots, states.size());
  return slots;
}

/// An ambiguous letter would leave more states alive than any base does.
state_lists live_states(const model& hmm, const genome& source, bool all_states) {
  const auto plain = [&](const state& each) {
    return !each.silent() && hmm.tables()[each.table].order == hmm.order() && each.strand == '.';
  };
  if (hmm.size() > 256 || !hmm.alphabet().is_dna() || !std::ranges::all_of(hmm.states(), plain) ||
      hmm.states().back().defined_by + 1 != hmm.size())
    throw error("the kernel does not run this model");
  state_lists by_base(4);
  for (std::size_t base = 0; base < 4; ++base) {
    for (std::size_t i = 0; i < hmm.size(); ++i) {
      bool emits = false;
      for (std::size_t context = 0; context < std::size_t{1} << (2 * hmm.order()) && !emits;
           ++context)
        emits = hmm.emit(i, context, base) > 0;
      if (emits) by_base[base].push_back(i);
    }
  }
  if (!all_states && source.ambiguous.empty() && 2 * slot_count(by_base) <= hmm.size())
    return by_base;
  state_lists all{std::vector<std::size_t>(hmm.size())};
  std::iota(all[0].begin(), all[0].end(), 0);
  return all;
}

using constraint_classes = std::vector<std::pair<std::size_t, double>>;

std::size_t class_of(const constraint_classes& classes, const constrained_span& span) {
  return std::ranges::find(classes,
                           std::pair<std::size_t, double>(span.constraint, span.violation)) -
         classes.begin();
}

constraint_classes constraints_in_use(std::span<const constrained_span> spans) {
  constraint_classes used(1);
  for (const constrained_span& span : spans) {
    if (class_of(used, span) == used.size()) used.emplace_back(span.constraint, span.violation);
  }
  return used;
}

tape lay_out(const model& hmm, const genome& source, std::span<const contig> chains,
             const compiled_model::options& settings, const state_lists& alive,
             const constraint_classes& classes) {
  const bool by_base = alive.size() > 1;
  const std::size_t slots = slot_count(alive);
  chain_demand demand{settings.job,   slots, std::max<std::size_t>(hmm.order(), by_base ? 1 : 0),
                      classes.size(), 0,     0};
  for (const contig& chain : chains) demand.letters += chain.length;
  for (std::size_t i = 0; i < hmm.size(); ++i) {
    for (std::size_t j = 0; j < hmm.size(); ++j) demand.edges += hmm.next(i, j) > 0 ? 1 : 0;
  }
  std::vector<constrained_span> spans(settings.constraints.begin(), settings.constraints.end());
  for (constrained_span& span : spans) span.constraint = class_of(classes, span);
  return {source, chains, plan_chain(demand), spans, hmm.has_end()};
}

}  // namespace

compiled_model::compiled_model(const model& hmm, const genome& source,
                               std::span<const contig> chains, const options& settings)
    : source_(&source),
      constrained_(!settings.constraints.empty()),
      labels_(hmm.label_of_states()),
      alive_(live_states(hmm, source, settings.all_states)),
      classes_(constraints_in_use(settings.constraints)),
      tape_(lay_out(hmm, source, chains, settings, alive_, classes_)) {}

const std::vector<std::size_t>& compiled_model::states_after(const symbol& letter) const {
  return states_after(std::countr_zero(letter.letter()));
}

/// Calls `visit(place in the automaton, place in the model, place in a bias or none)`. There is a
/// matrix for each list of live states before, or the start, and each list after.
void compiled_model::for_transitions(const model& hmm, const auto& visit) const {
  const std::size_t slots = tape_.plan().states;
  const std::size_t lists = alive_.size();
  for (std::size_t before = 0; before <= lists; ++before) {
    for (std::size_t after = 0; after < lists; ++after) {
      for (std::size_t i = 0; i < (before == lists ? 1 : alive_[before].size()); ++i) {
        for (std::size_t j = 0; j < alive_[after].size(); ++j) {
          const std::size_t at = ((before * lists + after) * slots + i) * slots + j;
          const std::size_t to = alive_[after][j];
          if (before == lists) {
            visit(at, hmm.start_at(to), SIZE_MAX);
          } else if (hmm.next_at(alive_[before][i], to) != absent) {
            visit(at, hmm.next_at(alive_[before][i], to), alive_[before][i] * hmm.size() + to);
          }
        }
      }
    }
  }
}

automaton compiled_model::to_automaton(const model& hmm, arithmetic math,
                                       const log_bias& bias) const {
  const std::size_t slots = tape_.plan().states;
  const std::size_t lists = alive_.size();
  const auto biased = [&](double p, const std::vector<double>& bonus, std::size_t at) {
    return at < bonus.size() ? math.times(math.from_probability(p), arithmetic::on_grid(bonus[at]))
                             : math.from_probability(p);
  };
  automaton result{slots,
                   std::vector((lists + 1) * lists * slots * slots, math.zero()),
                   {},
                   std::vector(tape_.symbols().size() * slots, math.zero())};
  for_transitions(hmm, [&](std::size_t at, std::size_t place, std::size_t pair) {
    result.transitions[at] = biased(hmm.parameters()[place], bias.next, pair);
  });

  fitting_emissions fitting;
  for (const symbol& letter : tape_.symbols()) {
    const auto list = [&](std::size_t back) {
      return lists == 1 ? 0 : std::countr_zero(letter.letter(back));
    };
    double* weights = &result.emissions[result.emission_at(result.transition_of.size(), 0)];
    result.transition_of.push_back((letter.first ? lists : list(1)) * lists + list(0));
    fitting.find(letter, hmm.order());
    for (const std::size_t state : states_after(letter)) {
      double& weight = *weights++;
      weight = biased(fitting.probability(hmm, state, letter), bias.state, state);
      const auto [wanted, violation] = classes_[letter.constraint];
      if (wanted != 0 && wanted != labels_[state] + 1)
        weight = math.times(weight, math.from_probability(violation));
      if (letter.last) weight = math.times(weight, math.from_probability(hmm.end(state)));
    }
  }
  return result;
}

trellis compiled_model::weigh(const model& hmm, arithmetic math, const log_bias& bias) const {
  return {tape_, math, [&](arithmetic in) { return to_automaton(hmm, in, bias); }};
}

void compiled_model::add_counts(const model& hmm, const automaton& uses,
                                std::span<double> counts) const {
  for_transitions(hmm, [&](std::size_t at, std::size_t place, std::size_t) {
    counts[place] += uses.transitions[at];
  });
  fitting_emissions fitting;
  const double* use = uses.emissions.data();
  for (const symbol& letter : tape_.symbols()) {
    fitting.find(letter, hmm.order());
    const std::vector<std::size_t>& states = states_after(letter);
    for (std::size_t slot = 0; slot < states.size(); ++slot) {
      if (use[slot] == 0) continue;
      if (letter.last) counts[hmm.end_at(states[slot])] += use[slot];
      fitting.share_out(hmm, states[slot], use[slot], counts);
    }
    use += uses.states;
  }
}

void compiled_model::slots_to_labels(std::uint64_t first, std::span<std::uint8_t> slots) const {
  std::array<std::array<std::uint8_t, 4>, 256> labels;
  bool same = true;
  for (unsigned base = 0; base < 4; ++base) {
    for (std::size_t slot = 0; slot < states_after(base).size(); ++slot) {
      labels[slot][base] = labels_[states_after(base)[slot]];
      same = same && labels[slot][base] == slot;
    }
  }
  if (same) return;
  constexpr std::size_t window = 28;
  for (std::size_t done = 0; done < slots.size(); done += window) {
    std::uint64_t bases = tape_.bases().window(first + done);
    for (std::uint8_t& slot : slots.subspan(done, std::min(window, slots.size() - done))) {
      slot = labels[slot][bases & 3U];
      bases >>= 2;
    }
  }
}

void compiled_model::fail_at(std::uint64_t index) const {
  const contig& chain =
      *std::prev(std::ranges::upper_bound(tape_.chains(), index, {}, &contig::first));
  const std::uint64_t position = chain.start + index - chain.first;
  throw error("record {} is impossible under the model{}: no path gets past the {} at position {}",
              source_->records[chain.record].name, constrained_ ? " and the labels" : "",
              letters(*source_, chain.record, position, position + 1), position + 1);
}

}  // namespace dnadice::hmm
