#include "dnadice/hmm/decoding/schedules/word_model.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <numeric>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "dnadice/hmm/decoding/tags.hpp"

namespace dnadice::hmm {
namespace {

using state_lists = std::vector<std::vector<std::size_t>>;

std::size_t slot_count(const state_lists& alive) {
  std::size_t slots = 1;
  for (const auto& states : alive) slots = std::max(slots, states.size());
  return slots;
}

/// An ambiguous letter would leave more states alive than any base does.
state_lists live_states(const model& hmm, const layout& job) {
  state_lists by_base(4);
  for (std::size_t base = 0; base < 4; ++base) {
    for (std::size_t i = 0; i < hmm.size(); ++i) {
      const emission_table& table = hmm.tables()[hmm.states()[i].table];
      bool emits = false;
      for (std::size_t at = base; at < std::size_t{4} << (2 * table.order) && !emits; at += 4)
        emits = hmm.weights()[table.first + at] > 0;
      if (emits) by_base[base].push_back(i);
    }
  }
  if (job.job != chain_job::letter_by_letter && job.source->ambiguous.empty() &&
      2 * slot_count(by_base) <= hmm.size())
    return by_base;
  state_lists all{std::vector<std::size_t>(hmm.size())};
  std::iota(all[0].begin(), all[0].end(), 0);
  return all;
}

std::size_t possible_moves(const model& hmm) {
  std::size_t count = 0;
  for (std::size_t index = 0; index < hmm.edges().size(); ++index) {
    const auto [from, to] = hmm.edges()[index];
    count += std::max(from, to) != outside && hmm.weights()[index] > 0 ? 1 : 0;
  }
  return count;
}

bool goes_left_to_right(const model& hmm) {
  for (std::size_t index = 0; index < hmm.edges().size(); ++index) {
    const auto [from, to] = hmm.edges()[index];
    if (from != outside && to < from && hmm.weights()[index] > 0) return false;
  }
  return true;
}

/// The `base_set` of each letter from `first`, a multiple of 4, up to `end`.
aligned_vector<std::uint8_t> pack_sets(const genome& source, std::uint64_t first,
                                       std::uint64_t end) {
  std::array<std::uint16_t, 256> of_bases{};
  for (unsigned bases = 0; bases < of_bases.size(); ++bases) {
    for (unsigned k = 0; k < 4; ++k) of_bases[bases] |= 1U << (4 * k + (bases >> (2 * k) & 3U));
  }
  aligned_vector<std::uint8_t> sets((end - first) / 2 + packed_bases::padding);
  std::uint8_t* const bytes = sets.data();
  const std::uint8_t* const packed = source.bases.data() + first / 4;
  for (std::uint64_t k = 0; 4 * k < end - first; ++k)
    std::memcpy(bytes + 2 * k, &of_bases[packed[k]], 2);
  for (const ambiguous_letter letter : ambiguous_in(source, first, end - first)) {
    const unsigned shift = letter.index % 2 * 4;
    std::uint8_t& two = bytes[(letter.index - first) / 2];
    two = (two & (0xF0U >> shift)) | letter.bases << shift;
  }
  return sets;
}

/// Fills `sets` if the words are to be made of those.
step_list empty_steps(const model& hmm, const layout& job, const state_lists& alive,
                      std::size_t kinds, aligned_vector<std::uint8_t>& sets) {
  const std::size_t context = std::max<std::size_t>(hmm.order(), alive.size() > 1 ? 1 : 0);
  std::uint64_t letters = 0;
  for (const contig& chain : job.chains) letters += chain.length;
  const std::uint64_t first = letters == 0 ? 0 : job.chains.front().first / 4 * 4;
  const std::uint64_t end = letters == 0 ? 0 : job.chains.back().first + job.chains.back().length;
  const std::size_t ambiguous = ambiguous_in(*job.source, first, end - first).size();
  const std::size_t slots = slot_count(alive);
  // Such words are half as long, which costs more the larger a matrix is, and have more symbols.
  const bool of_sets = context <= 2 && letters >= kinds << (4 * context + 8) &&
                       ambiguous * (context + 2) * (slots <= 4 ? 48 : 4) > end - first;
  const word_plan plan =
      plan_words({job.job, slots, context, kinds, letters, of_sets ? 4U : 2U,
                  8 * possible_moves(hmm) <= slots * slots, goes_left_to_right(hmm)});
  const std::size_t runs = letters / (plan.word * plan.block_steps) +
                           (job.chains.size() + (of_sets ? 0 : ambiguous)) * (context + 4);
  if (!of_sets) return {job.source->bases.data(), plan, runs};
  sets = pack_sets(*job.source, first, end);
  return {sets.data(), plan, runs, first};
}

}  // namespace

/// Walks along the chains. Plain letters go into words; a letter near a chain's start or an
/// ambiguous letter is a step of its own, and so is the last if the model has an end.
class word_model::cutter {
 public:
  cutter(word_model& result, bool mark_last)
      : result_(result), context_(result.steps_.plan().context), mark_last_(mark_last) {
    if (result.sets_.empty()) ambiguous_ = result.job_.source->ambiguous;
    for (std::size_t kind = 0; kind < result.constraints_.kinds.size(); ++kind) {
      for (std::uint64_t bits = 0; bits <= result.steps_.words().mask(1); ++bits) {
        symbol plain{.constraint = static_cast<std::uint16_t>(kind)};
        for (std::size_t k = 0; k <= context_; ++k) {
          const unsigned set =
              result.sets_.empty() ? 1U << (bits >> (2 * k) & 3U) : bits >> (4 * k) & 15U;
          plain.sets = plain.sets << 4 | (set == 0 ? 15U : set);  // No letter is the empty set.
        }
        result.symbols_.push_back(plain);
      }
    }
  }

  void add_chain(const contig& chain) {
    result_.steps_.add_chain();
    const std::uint64_t end = chain.first + chain.length;
    std::uint64_t plain_from = chain.first + std::max<std::size_t>(context_, 1);
    std::uint32_t sets = ~0U;
    for (std::uint64_t at = chain.first; at < end;) {
      const auto [kind, kind_end] = constraint_at(at);
      const std::uint64_t alike_end = std::min(end - (mark_last_ ? 1 : 0), kind_end);
      const std::uint64_t plain_end = std::min(alike_end, next_ambiguous(at));
      if (at >= plain_from && at < plain_end) {
        result_.steps_.add_words(at, plain_end - at, kind);
        for (at = plain_end - context_; at < plain_end; ++at) sets = sets << 4 | set_at(at);
        continue;
      }
      const bool ambiguous = next_ambiguous(at) == at;
      if (const auto crowd = crowd_before(ambiguous && at > chain.first ? alike_end : at);
          crowd.size() > 1) {
        sets = add_crowd(crowd, kind, sets);
        at = crowd.back().index + std::uint64_t{1};
        plain_from = at + context_;
        continue;
      }
      if (ambiguous) plain_from = at + context_ + 1;
      sets = sets << 4 | (ambiguous ? static_cast<unsigned>(ambiguous_.front().bases) : set_at(at));
      result_.steps_.add_symbol(at, number_of({sets & in_context_, kind, at == chain.first,
                                               mark_last_ && at + 1 == end}));
      ++at;
    }
  }

 private:
  /// Of any letter that is not in `ambiguous_`.
  unsigned set_at(std::uint64_t at) const {
    if (result_.sets_.empty()) return 1U << result_.job_.source->bases[at];
    return result_.sets_[at / 2 - result_.job_.chains.front().first / 4 * 2] >> (at % 2 * 4) & 15U;
  }

  /// The kind of constraint at a letter, and where it stops.
  std::pair<std::uint16_t, std::uint64_t> constraint_at(std::uint64_t at) {
    const std::span<const constrained_span> spans = result_.job_.constraints;
    while (span_ < spans.size() && spans[span_].first + spans[span_].length <= at) ++span_;
    if (span_ == spans.size()) return {0, UINT64_MAX};
    if (at < spans[span_].first) return {0, spans[span_].first};
    return {result_.constraints_.of_spans[span_], spans[span_].first + spans[span_].length};
  }

  std::uint64_t next_ambiguous(std::uint64_t at) {
    while (!ambiguous_.empty() && ambiguous_.front().index < at) ambiguous_ = ambiguous_.subspan(1);
    return ambiguous_.empty() ? UINT64_MAX : ambiguous_.front().index;
  }

  /// The next ambiguous letters, as far as they lie so close that words between them would not pay.
  std::span<const ambiguous_letter> crowd_before(std::uint64_t end) const {
    constexpr std::size_t most = 512;
    std::size_t count = 0;
    while (count < std::min(most, ambiguous_.size()) && ambiguous_[count].index < end &&
           (count == 0 || ambiguous_[count].index <= ambiguous_[count - 1].index + crowded_gap_))
      ++count;
    return ambiguous_.first(count);
  }

  /// Makes a step of each letter from the crowd's first to its last, and returns the `sets` there.
  std::uint32_t add_crowd(std::span<const ambiguous_letter> crowd, std::uint16_t kind,
                          std::uint32_t sets) {
    const packed_bases& bases = result_.job_.source->bases;
    const std::uint64_t first = crowd.front().index;
    letters_.resize(crowd.back().index - first + 1);
    constexpr std::size_t window = 28;
    for (std::size_t done = 0; done < letters_.size(); done += window) {
      std::uint64_t bits = bases.window(first + done);
      for (std::size_t k = done; k < std::min(done + window, letters_.size()); ++k, bits >>= 2)
        letters_[k] = 1U << (bits & 3U);
    }
    for (const ambiguous_letter letter : crowd) letters_[letter.index - first] = letter.bases;
    for (const std::uint32_t mask = in_context_; std::uint32_t& letter : letters_) {
      sets = sets << 4 | letter;
      letter = number_of({sets & mask, kind});
    }
    result_.steps_.add_symbols(first, letters_);
    ambiguous_ = ambiguous_.subspan(crowd.size());
    return sets;
  }

  std::size_t number_of(const symbol& letter) {
    const auto key = std::bit_cast<std::uint64_t>(letter);
    auto& [recent_key, recent_number] = recent_[key * 0x9e3779b97f4a7c15U >> 56];
    if (recent_key != key) {
      const auto [entry, is_new] = known_.try_emplace(key, result_.symbols_.size());
      if (is_new) result_.symbols_.push_back(letter);
      std::tie(recent_key, recent_number) = *entry;
    }
    return recent_number;
  }

  word_model& result_;
  std::size_t context_;
  std::uint32_t in_context_ = (16U << (4 * context_)) - 1;  ///< The bits of `sets` that count.
  /// The larger a matrix, the more a word spares.
  std::uint64_t crowded_gap_ = context_ + 1 + 48 / result_.steps_.plan().stride;
  std::vector<std::uint32_t> letters_;
  std::size_t span_ = 0;
  std::span<const ambiguous_letter> ambiguous_;
  bool mark_last_;
  std::unordered_map<std::uint64_t, std::size_t> known_;
  std::array<std::pair<std::uint64_t, std::size_t>, 256>
      recent_{};  ///< Spares most look-ups there.
};

// A letter costs the sparse schedule about three times as much for each edge, and a word table a
// matrix for each kind of constraint. A model that never forgets fills only a lane for each chain.
bool word_model::suits(const model& hmm, const layout& job) {
  constexpr std::size_t few_states = 16;
  constexpr std::size_t few_labels = 64;
  if (!hmm.alphabet().is_dna() || !job.source->alphabet.is_dna() ||
      hmm.size() > word_plan::most_states || !hmm.silent_states().empty() ||
      std::ranges::any_of(hmm.tables(), &emission_table::looks_ahead) ||
      (!job.constraints.empty() && hmm.labels().size() > few_labels))
    return false;
  const std::size_t slots = slot_count(live_states(hmm, job));
  return slots <= few_states || 3 * possible_moves(hmm) >= slots * slots ||
         (job.chains.size() < most_lanes / 2 && goes_left_to_right(hmm));
}

word_model::word_model(const model& hmm, const layout& job)
    : job_(job),
      alive_(live_states(hmm, job)),
      constraints_(job.constraints),
      steps_(empty_steps(hmm, job, alive_, constraints_.kinds.size(), sets_)) {
  cutter steps(*this, hmm.has_end());
  for (const contig& chain : job.chains) steps.add_chain(chain);
}

const std::vector<std::size_t>& word_model::states_after(std::size_t symbol) const {
  return alive_[std::countr_zero(symbols_[symbol].letter()) % alive_.size()];
}

/// Calls `visit(place in the matrices, edge)`. There is a matrix for each list of live states
/// before, or the start, and each list after.
void word_model::for_transitions(const model& hmm, const auto& visit) const {
  const std::size_t slots = steps_.plan().states;
  const std::size_t lists = alive_.size();
  std::vector<std::size_t> slot_of(lists * hmm.size(), absent);
  for (std::size_t list = 0; list < lists; ++list) {
    for (std::size_t slot = 0; slot < alive_[list].size(); ++slot)
      slot_of[list * hmm.size() + alive_[list][slot]] = slot;
  }
  for (std::size_t index = 0; index < hmm.edges().size(); ++index) {
    const auto [from, to] = hmm.edges()[index];
    for (std::size_t before = 0; before <= lists && to != outside; ++before) {
      if ((before == lists) != (from == outside)) continue;
      const std::size_t i = from == outside ? 0 : slot_of[before * hmm.size() + from];
      for (std::size_t after = 0; after < lists && i != absent; ++after) {
        const std::size_t j = slot_of[after * hmm.size() + to];
        if (j != absent) visit(((before * lists + after) * slots + i) * slots + j, index);
      }
    }
  }
}

/// Calls `visit(place in the emissions, symbol, state, entries that fit, the first of its table)`.
void word_model::for_emissions(const model& hmm, const auto& visit) const {
  std::vector<const emission_table*> tables;
  for (const state& each : hmm.states()) tables.push_back(&hmm.tables()[each.table]);
  std::array<fitting_emissions, highest_order + 1> fitting;
  for (std::size_t number = 0; number < symbols_.size(); ++number) {
    std::array<bool, highest_order + 1> found{};
    std::size_t at = number * steps_.plan().states;
    for (const std::size_t state : states_after(number)) {
      const std::size_t order = tables[state]->order;
      if (!std::exchange(found[order], true)) fitting[order].find(symbols_[number], order);
      visit(at++, symbols_[number], state, fitting[order], tables[state]->first);
    }
  }
}

dense_automaton word_model::to_matrices(const model& hmm, arithmetic math,
                                        const log_bias& bias) const {
  const std::size_t slots = steps_.plan().states;
  const std::size_t lists = alive_.size();
  const auto biased = [&](double p, double bonus) {
    return bonus == 0 ? math.from_probability(p)
                      : math.times(math.from_probability(p), arithmetic::on_grid(bonus));
  };
  const std::vector<std::uint16_t> tag_of = tags(hmm).of_states;
  dense_automaton result{slots,
                         std::vector((lists + 1) * lists * slots * slots, math.zero()),
                         {},
                         std::vector(symbols_.size() * slots, math.zero())};
  for_transitions(hmm, [&](std::size_t at, std::size_t edge) {
    const auto [from, to] = hmm.edges()[edge];
    const bool changes = from != outside && tag_of[from] != tag_of[to];
    result.transitions[at] = biased(hmm.weights()[edge], changes ? bias.change : 0);
  });
  for (const symbol& letter : symbols_) {
    const auto list = [&](std::size_t back) {
      return lists == 1 ? 0 : std::countr_zero(letter.letter(back));
    };
    result.transition_of.push_back((letter.first ? lists : list(1)) * lists + list(0));
  }
  for_emissions(hmm, [&](std::size_t at, const symbol& letter, std::size_t state,
                         const fitting_emissions& fitting, std::size_t table) {
    double& weight = result.emissions[at];
    weight = biased(fitting.probability(&hmm.weights()[table]),
                    bias.states.empty() ? 0 : bias.states[state]);
    if (letter.constraint != 0) {
      weight = math.times(weight, math.from_probability(constraints_.weight(
                                      letter.constraint, hmm.label_of_states()[state])));
    }
    if (letter.last) weight = math.times(weight, math.from_probability(hmm.end(state)));
  });
  return result;
}

word_trellis word_model::weigh(const model& hmm, arithmetic math, const log_bias& bias) const {
  return {steps_, math, [&](arithmetic in) { return to_matrices(hmm, in, bias); }};
}

void word_model::add_uses(const model& hmm, const dense_automaton& counts,
                          std::span<double> uses) const {
  for_transitions(hmm,
                  [&](std::size_t at, std::size_t edge) { uses[edge] += counts.transitions[at]; });
  std::vector<double> ends(hmm.size());
  for_emissions(hmm, [&](std::size_t at, const symbol& letter, std::size_t state,
                         const fitting_emissions& fitting, std::size_t table) {
    if (letter.last) ends[state] += counts.emissions[at];
    fitting.share_out(&hmm.weights()[table], counts.emissions[at], &uses[table]);
  });
  for (std::size_t index = 0; index < hmm.edges().size(); ++index) {
    if (hmm.edges()[index].to == outside) uses[index] += ends[hmm.edges()[index].from];
  }
}

void word_model::translate(std::uint64_t first, std::span<std::uint8_t> slots,
                           std::span<const std::uint16_t> values) const {
  std::array<std::array<std::uint8_t, 4>, word_plan::most_states> table;
  bool same = true;
  for (unsigned base = 0; base < 4; ++base) {
    const std::vector<std::size_t>& states = alive_[base % alive_.size()];
    for (std::size_t slot = 0; slot < states.size(); ++slot) {
      table[slot][base] = values[states[slot]];
      same = same && table[slot][base] == slot;
    }
  }
  if (same) return;
  constexpr std::size_t window = 28;
  for (std::size_t done = 0; done < slots.size(); done += window) {
    std::uint64_t bases = job_.source->bases.window(first + done);
    for (std::uint8_t& slot : slots.subspan(done, std::min(window, slots.size() - done))) {
      slot = table[slot][bases & 3U];
      bases >>= 2;
    }
  }
}

}  // namespace dnadice::hmm
