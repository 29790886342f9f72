#include "dnadice/hmm/describe.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "dnadice/hmm/model/spelling.hpp"
#include "dnadice/hmm/model/visits.hpp"

namespace dnadice::hmm {
namespace {

/// The long-run shares of the words of `length` letters, were a state never left. A table that
/// looks ahead spells them backwards.
std::vector<double> word_shares(const model& hmm, std::size_t state, std::size_t length) {
  const emission_table& table = hmm.tables()[hmm.states()[state].table];
  const std::size_t width = hmm.alphabet().size();
  const auto count = [&](std::size_t letters) {
    return static_cast<std::size_t>(std::pow(width, letters));
  };
  const std::span<const double> rows =
      std::span(hmm.weights()).subspan(table.first, count(table.order + 1));
  const auto extended = [&](const std::vector<double>& shares, std::size_t kept) {
    std::vector<double> longer(kept);
    for (std::size_t at = 0; at < shares.size() * width; ++at)
      longer[at % kept] += shares[at / width] * rows[at % rows.size()];
    return longer;
  };
  std::vector<double> shares(count(table.order), 1 / static_cast<double>(count(table.order)));
  for (std::size_t round = 0; round < 100'000; ++round) {
    // Staying put half of the time changes no share, and lets a periodic chain settle.
    const std::vector<double> after = extended(shares, shares.size());
    double moved = 0;
    for (std::size_t word = 0; word < shares.size(); ++word) {
      moved += std::abs(after[word] - shares[word]);
      shares[word] = (shares[word] + after[word]) / 2;
    }
    if (moved < 2e-13) break;
  }
  for (std::size_t letters = table.order + 1; letters <= std::max(length, table.order + 1);
       ++letters)
    shares = extended(shares, count(std::min(letters, length)));
  return shares;
}

void add_scaled(std::vector<double>& sum, const std::vector<double>& more, double factor) {
  sum.resize(more.size());
  for (std::size_t at = 0; at < more.size(); ++at) sum[at] += factor * more[at];
}

/// The shares of the words of one letter and, for DNA, of two.
state_composition composition_from(std::vector<double> letters, const std::vector<double>& pairs) {
  state_composition result{.letters = std::move(letters)};
  constexpr std::size_t c = 1;
  constexpr std::size_t g = 2;
  if (pairs.empty()) return result;
  const double expected = result.letters[c] * result.letters[g];
  result.gc = result.letters[c] + result.letters[g];
  result.cpg_ratio = expected > 1e-12 ? pairs[4 * c + g] / expected : 0;
  return result;
}

double mean_stay(const state_definition& own, const spelling& letters) {
  double visit = 1;
  if (std::holds_alternative<silence>(own.emit)) return 0;
  if (const auto* columns = std::get_if<motif>(&own.emit))
    visit = static_cast<double>(columns->rows.size()) / static_cast<double>(letters.size());
  if (const auto* word = std::get_if<fixed_word>(&own.emit))
    visit = static_cast<double>(letters.split(word->pattern).size());
  if (const auto* shaped = std::get_if<shaped_length>(&own.length)) visit = shaped->mean;
  if (const auto* table = std::get_if<std::vector<double>>(&own.length)) {
    for (std::size_t k = 1; k < table->size(); ++k) visit += static_cast<double>(k) * (*table)[k];
  }
  double leaving = own.end.value_or(0);
  for (const auto& [target, probability] : own.next)
    leaving += target == own.name ? 0 : probability;
  return visit / leaving;
}

/// A run ends where the next letter has another label, whatever silent states lie between.
std::vector<label_description> describe_labels(const model& hmm,
                                               const std::vector<double>& visits) {
  const std::vector<std::size_t>& label_of = hmm.label_of_states();
  // For a silent state, the chance of each label at the next letter, with `absent` for the end.
  std::vector<std::map<std::size_t, double>> onward(hmm.size());
  const auto for_next_labels = [&](std::uint32_t from, const auto& visit) {
    for (const edge& out : std::ranges::equal_range(hmm.edges(), from, {}, &edge::from)) {
      const double weight = hmm.weights()[&out - hmm.edges().data()];
      if (out.to == outside || label_of[out.to] != absent) {
        visit(out.to == outside ? absent : label_of[out.to], weight);
      } else {
        for (const auto& [label, chance] : onward[out.to]) {
          if (weight * chance > 1e-30) visit(label, weight * chance);
        }
      }
    }
  };
  for (std::size_t k = hmm.silent_states().size(); k-- > 0;) {
    const std::uint32_t i = hmm.silent_states()[k];
    for_next_labels(i, [&](std::size_t label, double chance) { onward[i][label] += chance; });
  }
  std::vector<label_description> labels;
  std::vector<double> exits(hmm.labels().size());
  for (const std::string& name : hmm.labels()) labels.push_back({name, 0, 0});
  for (std::uint32_t i = 0; i < hmm.size(); ++i) {
    if (label_of[i] == absent) continue;
    labels[label_of[i]].share += visits[i];
    for_next_labels(i, [&](std::size_t label, double chance) {
      exits[label_of[i]] += label == label_of[i] ? 0 : visits[i] * chance;
    });
  }
  for (std::size_t k = 0; k < labels.size(); ++k)
    labels[k].mean_length = labels[k].share > 0 ? labels[k].share / exits[k] : 0;
  return labels;
}

/// The summed shares of the words within a fixed word or a motif, whose `width` states begin at
/// `first`. Empty if it holds none so long.
std::vector<double> words_along(const model& hmm, std::size_t first, std::size_t width,
                                std::size_t length) {
  const std::size_t symbols = hmm.alphabet().size();
  std::vector<double> sum;
  for (std::size_t start = first; start + length <= first + width; ++start) {
    std::vector<double> shares{1};
    for (std::size_t i = start; i < start + length; ++i) {
      std::vector<double> longer(shares.size() * symbols);
      for (std::size_t at = 0; at < longer.size(); ++at)
        longer[at] = shares[at / symbols] * hmm.emit(i, 0, at % symbols);
      shares = std::move(longer);
    }
    add_scaled(sum, shares, 1);
  }
  return sum;
}

/// Each defined state's shares of words, on the forward strand.
std::vector<std::vector<double>> words_by_definition(const model& hmm, const definition& defined,
                                                     std::size_t length) {
  std::vector<std::vector<double>> sums(defined.states.size());
  std::vector<std::vector<double>> by_table(hmm.tables().size());
  std::vector<std::size_t> widths(sums.size());
  for (const state& own : hmm.states())
    widths[own.defined_by] += !own.silent() && own.strand != '-';
  for (std::size_t i = 0; i < hmm.size(); ++i) {
    const state& own = hmm.states()[i];
    const std::size_t width = std::exchange(widths[own.defined_by], 0);
    if (width == 0) continue;
    const auto& emit = defined.states[own.defined_by].emit;
    if (std::holds_alternative<fixed_word>(emit) || std::holds_alternative<motif>(emit)) {
      sums[own.defined_by] = words_along(hmm, i, width, length);
    } else {
      if (by_table[own.table].empty()) by_table[own.table] = word_shares(hmm, i, length);
      sums[own.defined_by] = by_table[own.table];
    }
  }
  for (std::vector<double>& shares : sums) {
    const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
    for (double& share : shares) share = total > 0 ? share / total : 0;
  }
  return sums;
}

void add_telling_words(const model& hmm, const definition& defined,
                       std::vector<state_description>& states) {
  constexpr std::size_t shown = 3;
  const bool dna = hmm.alphabet().is_dna();
  if (dna && hmm.order() == 0) return;
  const std::size_t length = dna ? std::min<std::size_t>(hmm.order() + 1, 4) : 1;
  const auto shares = words_by_definition(hmm, defined, length);
  std::vector<double> all;
  double counted = 0;
  for (std::size_t i = 0; i < states.size(); ++i) {
    if (shares[i].empty()) continue;
    add_scaled(all, shares[i], states[i].share);
    counted += states[i].share;
  }
  const spelling letters(hmm.alphabet());
  for (std::size_t i = 0; i < states.size(); ++i) {
    const double rest = counted - states[i].share;
    const auto enrichment = [&](std::size_t word) {
      return shares[i][word] * rest / std::max(all[word] - states[i].share * shares[i][word], 0.0);
    };
    // Minus the evidence that each word gives for the state, so that the most telling come first.
    std::vector<std::pair<double, std::size_t>> ranked;
    for (std::size_t word = 0; word < shares[i].size() && rest > 1e-9; ++word) {
      if (enrichment(word) > 1.005)
        ranked.emplace_back(-shares[i][word] * std::log(enrichment(word)), word);
    }
    std::vector<std::pair<double, std::size_t>> best(std::min(ranked.size(), shown));
    std::ranges::partial_sort_copy(ranked, best);
    for (const auto& [evidence, word] : best)
      states[i].words.push_back({letters.write({length, word}), enrichment(word)});
  }
}

/// Training at a scale leaves frozen switches that draw the next state as the start does. They are
/// a price for decoding, far from the rate at which the decoded segments change.
bool has_priced_switches(const model& hmm) {
  const auto frozen = [&](const char* part) { return std::ranges::count(hmm.freeze(), part) > 0; };
  if (!frozen("start") || !frozen("next") || hmm.size() < 2 || hmm.has_end()) return false;
  const double chance = hmm.next(1, 0) / hmm.start(0);
  for (std::size_t i = 0; i < hmm.size(); ++i) {
    for (std::size_t j = 0; j < hmm.size(); ++j) {
      if (i != j && !(std::abs(hmm.next(i, j) / hmm.start(j) / chance - 1) < 1e-9)) return false;
    }
  }
  return true;
}

void forget_what_prices_hide(const model& hmm, description& described) {
  // Frozen switches that no chromosome is long enough to make are a price too.
  const bool unheard_of = std::ranges::count(hmm.freeze(), "next") > 0 &&
                          std::ranges::any_of(described.states, [](const auto& each) {
                            return std::isfinite(each.mean_length) && each.mean_length > 1e11;
                          });
  const bool at_a_scale = has_priced_switches(hmm);
  if (!at_a_scale && !unheard_of) return;
  // Equal shares were set, and not measured.
  bool equal = true;
  for (std::size_t i = 1; i < hmm.size(); ++i) equal = equal && hmm.start(i) == hmm.start(0);
  const auto forget = [&](auto& each) {
    each.mean_length = NAN;
    if (equal || !at_a_scale) each.share = NAN;
  };
  std::ranges::for_each(described.states, forget);
  std::ranges::for_each(described.labels, forget);
}

}  // namespace

state_composition composition_of(const model& hmm, std::size_t state) {
  if (hmm.states()[state].silent()) return {};
  std::vector<double> pairs;
  if (hmm.alphabet().is_dna()) pairs = word_shares(hmm, state, 2);
  if (hmm.tables()[hmm.states()[state].table].looks_ahead) {
    for (std::size_t at = 0; at < pairs.size(); ++at) {
      if (at / 4 < at % 4) std::swap(pairs[at], pairs[at % 4 * 4 + at / 4]);
    }
  }
  return composition_from(word_shares(hmm, state, 1), pairs);
}

std::vector<double> visits_per_letter(const model& hmm) {
  std::vector<weighted_move> moves;
  moves.reserve(hmm.edges().size());
  const auto node = [&](std::uint32_t state) { return state == outside ? hmm.size() : state; };
  for (std::size_t k = 0; k < hmm.edges().size(); ++k)
    moves.push_back({node(hmm.edges()[k].from), node(hmm.edges()[k].to), hmm.weights()[k]});
  std::vector<double> start(hmm.size() + 1);
  start.back() = 1;
  std::vector<double> visits = long_run_shares(moves, start);
  visits.pop_back();
  double letters = 0;
  for (std::size_t i = 0; i < hmm.size(); ++i) letters += hmm.states()[i].silent() ? 0 : visits[i];
  for (double& each : visits) each = letters > 0 ? each / letters : 0;
  return visits;
}

std::vector<double> stationary_shares(const model& hmm) {
  std::vector<double> shares = visits_per_letter(hmm);
  for (const std::uint32_t i : hmm.silent_states()) shares[i] = 0;
  return shares;
}

description describe(const model& hmm) {
  const definition defined = hmm.definition();
  const std::vector<double> visits = visits_per_letter(hmm);
  auto singles = words_by_definition(hmm, defined, 1);
  const bool dna = defined.alphabet.is_dna();
  auto pairs = dna ? words_by_definition(hmm, defined, 2) : decltype(singles)(singles.size());
  const spelling letters(defined.alphabet);
  description result{{}, describe_labels(hmm, visits)};
  for (std::size_t i = 0; i < singles.size(); ++i) {
    const state_definition& own = defined.states[i];
    // A word of one letter holds no pair.
    if (dna && !singles[i].empty()) pairs[i].resize(16);
    result.states.push_back({own.name, own.label, 0, mean_stay(own, letters),
                             composition_from(std::move(singles[i]), pairs[i])});
  }
  for (std::size_t i = 0; i < hmm.size(); ++i) {
    if (!hmm.states()[i].silent()) result.states[hmm.states()[i].defined_by].share += visits[i];
  }
  add_telling_words(hmm, defined, result.states);
  forget_what_prices_hide(hmm, result);
  return result;
}

}  // namespace dnadice::hmm
