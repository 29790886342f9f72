#include "dnadice/hmm/categorical.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "dnadice/hmm/posterior.hpp"
#include "dnadice/hmm/viterbi.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice::hmm {
namespace {

void check_arrays(const categorical_model& hmm) {
  const std::size_t n = hmm.states();
  if (n == 0 || hmm.next.size() != n * n || hmm.emit.empty() || hmm.emit.size() % n != 0)
    throw error("a model needs a state, and for each a row of moves and a row of symbols");
  for (const auto* values : {&hmm.start, &hmm.next, &hmm.emit}) {
    const auto bad = std::ranges::find_if(*values, [](double p) { return !(p >= 0 && p < 2); });
    if (bad != values->end()) throw error("expected a probability from 0 to 1, not {}", *bad);
  }
}

/// The parameters of a `model` of DNA that has every move, and no end.
std::vector<double> as_parameters(const categorical_model& hmm) {
  const std::size_t n = hmm.states();
  std::vector<double> rows = hmm.start;
  rows.resize(n * (n + 6));
  for (std::size_t i = 0; i < n; ++i) {
    std::copy_n(&hmm.next[i * n], n, &rows[n + i * (n + 1)]);
    std::copy_n(&hmm.emit[i * hmm.symbols()], hmm.symbols(), &rows[n * (n + 2) + 4 * i]);
  }
  return rows;
}

model numbered_model(std::size_t n, const std::vector<double>& parameters) {
  std::vector<state> states(n);
  for (std::size_t i = 0; i < n; ++i) states[i] = {std::to_string(i), std::to_string(i)};
  return {states, 0, parameters};
}

categorical_model with_states_reversed(categorical_model hmm) {
  for (auto* values : {&hmm.start, &hmm.next, &hmm.emit}) std::ranges::reverse(*values);
  for (std::size_t i = 0; i < hmm.states(); ++i)
    std::ranges::reverse(std::span(hmm.emit).subspan(i * hmm.symbols(), hmm.symbols()));
  return hmm;
}

genome pack_symbols(std::span<const std::uint32_t> symbols,
                    std::span<const std::uint64_t> lengths) {
  genome packed;
  for (std::uint64_t first = 0; const std::uint64_t length : lengths) {
    if (length > 0) packed.contigs.push_back({packed.records.size(), 0, first, length});
    packed.records.push_back({"", 0, length});
    first += length;
  }
  std::uint8_t* const bytes = packed.bases.extend(symbols.size());
  const std::size_t whole = symbols.size() / 4;
  for (std::size_t k = 0; k < whole; ++k) {
    const std::uint32_t* const four = &symbols[4 * k];
    bytes[k] = four[0] | four[1] << 2 | four[2] << 4 | four[3] << 6;
  }
  bytes[whole] = 0;
  for (std::size_t t = 4 * whole; t < symbols.size(); ++t)
    bytes[whole] |= symbols[t] << 2 * (t % 4);
  return packed;
}

std::vector<double> running_sums(std::vector<double> rows, std::size_t width) {
  for (double* row = rows.data(); row != rows.data() + rows.size(); row += width)
    std::partial_sum(row, row + width, row);
  return rows;
}

}  // namespace

/// A row of logarithms for each symbol; or for each position, if those are fewer.
struct symbol_sequences::emissions {
  emissions(symbol_sequences& data, const categorical_model& hmm)
      : data(data), states(hmm.states()) {
    data.check(hmm);
    const std::size_t symbols = hmm.symbols();
    by_position = data.size() < symbols;
    logarithms.resize(std::min(data.size(), symbols) * states);
    for (std::size_t row = 0; row < logarithms.size() / states; ++row) {
      for (std::size_t i = 0; i < states; ++i)
        logarithms[row * states + i] = std::log(hmm.emit[i * symbols + symbol_of(row)]);
    }
  }

  std::size_t symbol_of(std::size_t row) const { return by_position ? data.symbols_[row] : row; }
  double at(std::size_t position, std::size_t state) const {
    return logarithms[(by_position ? position : data.symbols_[position]) * states + state];
  }
  likelihood_matrix matrix() const {
    return {states, logarithms, data.lengths_, data.symbols_.first(by_position ? 0 : data.size())};
  }

  const symbol_sequences& data;
  std::size_t states;
  bool by_position = false;
  std::vector<double> logarithms;
};

symbol_sequences::symbol_sequences(std::span<const std::uint32_t> symbols,
                                   std::vector<std::uint64_t> lengths)
    : symbols_(symbols), lengths_(std::move(lengths)) {
  if (total_length(lengths_) != size())
    throw error("the lengths do not sum to the {} symbols", size());
}

void symbol_sequences::check(const categorical_model& hmm) {
  check_arrays(hmm);
  if (hmm.symbols() > 4 && hmm.symbols() <= size()) return;  // The kernel checks these itself.
  if (!largest_) {
    std::uint32_t largest = 0;
    for (const std::uint32_t symbol : symbols_) largest = std::max(largest, symbol);
    largest_ = largest;
  }
  if (*largest_ >= hmm.symbols())
    throw error("the model emits only the symbols 0 to {}", hmm.symbols() - 1);
}

/// Up to four symbols can pass for DNA, which is read a word at a time. If that fails, the general
/// way takes rows that do not quite sum to 1, and names an impossible sequence.
bool symbol_sequences::try_as_dna(const categorical_model& hmm, const std::function<void()>& work) {
  constexpr std::size_t fewest_letters = 1 << 14;
  constexpr std::size_t few_states = 16;
  if (hmm.symbols() > 4 || hmm.states() > few_states || size() < fewest_letters) return false;
  if (!packed_) packed_ = pack_symbols(symbols_, lengths_);
  try {
    work();
    return true;
  } catch (const error&) {
    return false;
  }
}

std::vector<double> symbol_sequences::log_likelihoods(const categorical_model& hmm) {
  const emissions weights(*this, hmm);
  std::vector<double> totals;
  const auto by_words = [&] {
    totals = hmm::log_likelihoods(numbered_model(hmm.states(), as_parameters(hmm)), *packed_);
  };
  if (try_as_dna(hmm, by_words)) return totals;
  return dnadice::log_likelihoods(complete_automaton(hmm.start, hmm.next), weights.matrix());
}

std::vector<double> symbol_sequences::posteriors(const categorical_model& hmm,
                                                 std::span<double> rows) {
  const emissions weights(*this, hmm);
  const auto by_words = [&] {
    state_posteriors(numbered_model(hmm.states(), as_parameters(hmm)), *packed_,
                     [&](const contig& letters, std::span<const double> some) {
                       std::copy_n(some.data(), some.size(), &rows[letters.first * hmm.states()]);
                     });
  };
  if (rows.size() == size() * hmm.states() && try_as_dna(hmm, by_words))
    return log_likelihoods(hmm);
  return write_posteriors(complete_automaton(hmm.start, hmm.next), weights.matrix(), rows);
}

// The kernel prefers low states, so it is given them backwards. Ends that differ by the least that
// it can tell turn the preference round at the last letter.
state_path symbol_sequences::best_path(const categorical_model& given) {
  check(given);
  const categorical_model hmm = with_states_reversed(given);
  const emissions weights(*this, hmm);
  const auto n = static_cast<std::uint32_t>(hmm.states());
  const auto log_end = [&](std::size_t j) { return -0x1p-32 * static_cast<double>(n - 1 - j); };
  automaton moves = complete_automaton(hmm.start, hmm.next);
  moves.has_end = true;
  for (std::uint32_t j = 0; j < n; ++j) moves.edges.push_back({j, automaton::outside, log_end(j)});
  state_path path;
  const auto by_words = [&] {
    constexpr double negligible = -24;  // So that the rows still sum to 1.
    std::vector<double> parameters = as_parameters(hmm);
    for (std::size_t j = 0; j < n; ++j)
      parameters[2 * n + j * (n + 1)] = std::exp(negligible + log_end(j));
    path = {std::vector<double>(lengths_.size()), std::vector<std::uint16_t>(size())};
    viterbi_states(numbered_model(n, parameters), *packed_, path.states);
  };
  if (!try_as_dna(hmm, by_words)) path = dnadice::best_path(moves, weights.matrix());

  // The path is weighed again, without the rounding that makes the kernel's sums exact.
  for (std::size_t chain = 0, t = 0; chain < lengths_.size(); ++chain) {
    double total = 0;
    for (std::size_t row = 0, end = t + lengths_[chain]; t < end; ++t) {
      const std::size_t own = path.states[t];
      path.states[t] = n - 1 - own;
      total += moves.edges[row + own].log_weight + weights.at(t, own);
      row = n + own * n;
    }
    path.log_probabilities[chain] = total;
  }
  return path;
}

categorical_counts symbol_sequences::count(const categorical_model& hmm) {
  const emissions weights(*this, hmm);
  const std::size_t n = hmm.states();
  const std::size_t symbols = hmm.symbols();
  categorical_counts result{
      0, {std::vector<double>(n), std::vector<double>(n * n), std::vector<double>(n * symbols)}};
  categorical_model& uses = result.uses;
  const auto by_words = [&] {
    // Without zeros, what is laid out serves any parameters.
    const model structure =
        numbered_model(n, as_parameters({std::vector(n, 1.0 / n), std::vector(n * n, 1.0 / n),
                                         std::vector(4 * n, 0.25)}));
    if (counted_states_ != n) counter_.emplace(structure, *packed_);
    counted_states_ = n;
    const counts found = (*counter_)(structure.with_parameters(as_parameters(hmm)));
    result.log_likelihood = found.log_likelihood;
    for (std::size_t i = 0; i < n; ++i) {
      uses.start[i] = found.uses[model::start_at(i)];
      std::copy_n(&found.uses[structure.next_at(i, 0)], n, &uses.next[i * n]);
      std::copy_n(&found.uses[structure.emit_at(i)], symbols, &uses.emit[i * symbols]);
    }
  };
  if (try_as_dna(hmm, by_words)) return result;

  const state_expectation found = expect(complete_automaton(hmm.start, hmm.next), weights.matrix());
  result.log_likelihood = std::reduce(found.log_likelihoods.begin(), found.log_likelihoods.end());
  std::copy_n(found.edge_uses.begin(), n, uses.start.begin());
  std::copy_n(&found.edge_uses[n], n * n, uses.next.begin());
  for (std::size_t row = 0; row < found.posteriors.size() / n; ++row) {
    for (std::size_t i = 0; i < n; ++i)
      uses.emit[i * symbols + weights.symbol_of(row)] += found.posteriors[row * n + i];
  }
  return result;
}

categorical_model posterior_mode(const categorical_model& before, categorical_model uses,
                                 const categorical_model& prior) {
  check_arrays(before);
  for (const auto part :
       {&categorical_model::start, &categorical_model::next, &categorical_model::emit}) {
    std::vector<double>& rows = uses.*part;
    if (rows.size() != (before.*part).size() || rows.size() != (prior.*part).size())
      throw error("the counts and the prior must have the model's shape");
    const bool emits = part == &categorical_model::emit;
    for (std::size_t k = 0; k < rows.size(); ++k)
      rows[k] = emits || (before.*part)[k] > 0 ? std::max((prior.*part)[k] - 1 + rows[k], 0.0) : 0;
    const std::size_t width = emits ? before.symbols() : before.states();
    for (double* row = rows.data(); row != rows.data() + rows.size(); row += width) {
      const double sum = std::reduce(row, row + width);
      if (sum != 0) std::for_each_n(row, width, [sum](double& count) { count /= sum; });
    }
  }
  return uses;
}

void draw(const categorical_model& hmm, std::span<const double> uniform,
          std::optional<std::size_t> first_state, std::span<std::int64_t> states,
          std::span<std::int64_t> symbols) {
  check_arrays(hmm);
  const std::size_t n = hmm.states();
  const std::size_t width = hmm.symbols();
  if (first_state >= n) throw error("there is no state {}", *first_state);
  if (uniform.size() != 2 * states.size() || symbols.size() != states.size())
    throw error("each draw needs two random numbers");
  const std::vector<double> start = running_sums(hmm.start, n);
  const std::vector<double> next = running_sums(hmm.next, n);
  const std::vector<double> emit = running_sums(hmm.emit, width);
  const auto pick = [](const double* sums, std::size_t count, double number) {
    const std::size_t found = std::upper_bound(sums, sums + count, number) - sums;
    return found < count ? found : 0;
  };
  for (std::size_t t = 0, state = 0; t < states.size(); ++t) {
    if (t % (1 << 20) == 0) check_stop();
    state = t > 0 ? pick(&next[state * n], n, uniform[2 * t])
                  : first_state.value_or(pick(start.data(), n, uniform[0]));
    states[t] = static_cast<std::int64_t>(state);
    symbols[t] = static_cast<std::int64_t>(pick(&emit[state * width], width, uniform[2 * t + 1]));
  }
}

}  // namespace dnadice::hmm
