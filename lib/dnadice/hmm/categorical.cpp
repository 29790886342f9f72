#include "dnadice/hmm/categorical.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "dnadice/hmm/posterior.hpp"
#include "dnadice/hmm/viterbi.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice::hmm {
namespace {

void check_shapes(const categorical_model& hmm) {
  const std::size_t n = hmm.states();
  if (n == 0 || hmm.next.size() != n * n || hmm.emit.empty() || hmm.emit.size() % n != 0)
    throw error("a model needs a state, and for each a row of moves and a row of symbols");
}

/// The parameters of a `model` of DNA that has every move, and no end.
std::vector<double> as_parameters(const categorical_model& hmm, bool reversed = false) {
  const std::size_t n = hmm.states();
  const auto place = [&](std::size_t i) { return reversed ? n - 1 - i : i; };
  std::vector<double> rows(n * (n + 6));
  for (std::size_t i = 0; i < n; ++i) {
    rows[place(i)] = hmm.start[i];
    for (std::size_t j = 0; j < n; ++j)
      rows[n + place(i) * (n + 1) + place(j)] = hmm.next[i * n + j];
    std::copy_n(&hmm.emit[i * hmm.symbols()], hmm.symbols(), &rows[n * (n + 2) + 4 * place(i)]);
  }
  return rows;
}

model numbered_model(std::size_t n, const std::vector<double>& parameters) {
  std::vector<state> states(n);
  for (std::size_t i = 0; i < n; ++i) states[i] = {std::to_string(i), std::to_string(i)};
  return {states, 0, parameters};
}

/// Also gives the `largest` symbol, for which a negative one counts as huge.
genome pack_symbols(std::span<const std::int64_t> symbols, std::span<const std::uint64_t> lengths,
                    std::uint64_t& largest) {
  genome packed;
  for (std::uint64_t first = 0; const std::uint64_t length : lengths) {
    if (length > 0) packed.contigs.push_back({packed.records.size(), 0, first, length});
    packed.records.push_back({"", 0, length});
    first += length;
  }
  std::uint8_t* const bytes = packed.bases.extend(symbols.size());
  std::array<std::uint64_t, 4> tops{};
  const auto pack = [&](std::size_t first, std::size_t count) {
    std::uint64_t byte = 0;
    for (std::size_t k = 0; k < count; ++k) {
      const std::uint64_t symbol = symbols[first + k];
      tops[k] = std::max(tops[k], symbol);
      byte |= symbol << 2 * k;
    }
    bytes[first / 4] = byte;
  };
  const std::size_t whole = symbols.size() / 4 * 4;
  for (std::size_t first = 0; first < whole; first += 4) {
    if (first % (1 << 20) == 0) check_stop();
    pack(first, 4);
  }
  pack(whole, symbols.size() - whole);
  largest = std::ranges::max(tops);
  return packed;
}

/// Rows of probabilities to draw from. A row is summed when it is first needed.
class distributions {
 public:
  distributions(std::span<const double> rows, std::size_t count) : rows_(rows), sums_(count) {}

  std::size_t pick(std::size_t row, double uniform) {
    std::vector<double>& sums = sums_[row];
    if (sums.empty()) {
      sums.resize(rows_.size() / sums_.size());
      const auto given = rows_.subspan(row * sums.size(), sums.size());
      check_probabilities(given);
      std::partial_sum(given.begin(), given.end(), sums.begin());
    }
    const auto found = std::ranges::upper_bound(sums, uniform);
    return found == sums.end() ? 0 : found - sums.begin();
  }

 private:
  std::span<const double> rows_;
  std::vector<std::vector<double>> sums_;
};

}  // namespace

/// A row of probabilities for each symbol; or for each position, if those are fewer.
struct symbol_sequences::emissions {
  emissions(const symbol_sequences& data, const categorical_model& hmm)
      : data(data), states(hmm.states()) {
    check_shapes(hmm);
    symbols = hmm.symbols();
    values.resize(std::min(data.size(), symbols) * states);
    for (std::size_t row = 0; row * states < values.size(); ++row) {
      const std::size_t symbol = symbol_of(row);
      for (std::size_t i = 0; i < states; ++i)
        values[row * states + i] = hmm.emit[i * symbols + symbol];
    }
    check_probabilities(values);
  }

  bool by_position() const { return data.size() < symbols; }
  std::size_t symbol_of(std::size_t row) const {
    return by_position() ? checked_symbol(data.symbols_, row, symbols) : row;
  }
  likelihood_matrix matrix() const {
    return {states, values, data.lengths_, data.symbols_.first(by_position() ? 0 : data.size()),
            false};
  }

  const symbol_sequences& data;
  std::size_t states;
  std::size_t symbols = 0;
  std::vector<double> values;
};

symbol_sequences::symbol_sequences(std::span<const std::int64_t> symbols,
                                   std::vector<std::uint64_t> lengths)
    : symbols_(symbols), lengths_(std::move(lengths)) {
  if (total_length(lengths_) != size())
    throw error("the lengths do not sum to the {} symbols", size());
}

/// Up to four symbols can pass for DNA, which is read a word at a time. If that fails, the general
/// way takes rows that do not quite sum to 1, and names a bad symbol or an impossible sequence.
bool symbol_sequences::try_as_dna(const categorical_model& hmm, const std::function<void()>& work) {
  constexpr std::size_t fewest_letters = 1 << 14;
  constexpr std::size_t few_states = 16;
  if (hmm.symbols() > 4 || hmm.states() > few_states || size() < fewest_letters) return false;
  if (!packed_) packed_ = pack_symbols(symbols_, lengths_, largest_);
  if (largest_ >= hmm.symbols()) return false;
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
  return dnadice::log_likelihoods(move_matrix{hmm.start, hmm.next}, weights.matrix());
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
  return write_posteriors(move_matrix{hmm.start, hmm.next}, weights.matrix(), rows);
}

std::vector<std::uint16_t> symbol_sequences::best_path(const categorical_model& hmm) {
  const emissions weights(*this, hmm);
  const std::size_t n = hmm.states();
  std::vector<std::uint16_t> path;
  // Ties are broken by reversed states and slightly different ends, as in matrix_chain.cpp.
  const auto by_words = [&] {
    constexpr double negligible = -24;  // So that the rows still sum to 1.
    std::vector<double> parameters = as_parameters(hmm, true);
    for (std::size_t j = 0; j < n; ++j)
      parameters[2 * n + j * (n + 1)] =
          std::exp(negligible - 0x1p-32 * static_cast<double>(n - 1 - j));
    path.resize(size());
    viterbi_states(numbered_model(n, parameters), *packed_, path);
    for (std::uint16_t& state : path) state = n - 1 - state;
  };
  if (try_as_dna(hmm, by_words)) return path;
  return dnadice::best_path(move_matrix{hmm.start, hmm.next}, weights.matrix()).states;
}

double symbol_sequences::log_probability(const categorical_model& hmm,
                                         std::span<const std::uint16_t> path) const {
  constexpr double small = 1e-150;  // The product of two is in range.
  const std::size_t symbols = hmm.symbols();
  double total = 0;
  double product = 1;
  for (std::size_t t = 0; const std::uint64_t length : lengths_) {
    const double* moves = hmm.start.data();
    for (const std::size_t end = t + length; t < end; ++t) {
      const double move = moves[path[t]];
      const double emission = hmm.emit[path[t] * symbols + checked_symbol(symbols_, t, symbols)];
      moves = &hmm.next[path[t] * hmm.states()];
      if (move * emission < small) {
        total += std::log(move) + std::log(emission);
        continue;
      }
      product *= move * emission;
      if (product < small) {
        total += std::log(std::exchange(product, 1));
        check_stop();
      }
    }
  }
  return total + std::log(product);
}

categorical_counts symbol_sequences::count(const categorical_model& hmm) {
  const emissions weights(*this, hmm);
  const std::size_t n = hmm.states();
  const std::size_t symbols = hmm.symbols();
  categorical_counts result{
      0, {std::vector<double>(n), std::vector<double>(n * n), std::vector<double>(n * symbols)}};
  categorical_tables& uses = result.uses;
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

  const state_expectation found = expect(move_matrix{hmm.start, hmm.next}, weights.matrix());
  result.log_likelihood = std::reduce(found.log_likelihoods.begin(), found.log_likelihoods.end());
  std::copy_n(found.edge_uses.begin(), n, uses.start.begin());
  std::copy_n(&found.edge_uses[n], n * n, uses.next.begin());
  for (std::size_t row = 0; row < found.posteriors.size() / n; ++row) {
    const std::size_t symbol = weights.symbol_of(row);
    for (std::size_t i = 0; i < n; ++i)
      uses.emit[i * symbols + symbol] += found.posteriors[row * n + i];
  }
  return result;
}

categorical_tables posterior_mode(const categorical_model& before, categorical_tables uses,
                                  const categorical_model& prior) {
  check_shapes(before);
  const auto improve = [](std::vector<double>& counts, std::span<const double> weights,
                          std::span<const double> allowed, std::size_t width) {
    if (weights.empty()) return counts.clear();
    if (weights.size() != 1 && weights.size() != counts.size())
      throw error("a prior must be one number, or have the model's shape");
    for (std::size_t k = 0; k < counts.size(); ++k)
      counts[k] = std::max(weights[weights.size() == 1 ? 0 : k] - 1 + counts[k], 0.0);
    for (std::size_t k = 0; k < allowed.size(); ++k) counts[k] = allowed[k] > 0 ? counts[k] : 0;
    for (double* row = counts.data(); row != counts.data() + counts.size(); row += width) {
      const double sum = std::reduce(row, row + width);
      if (sum != 0) std::for_each_n(row, width, [sum](double& count) { count /= sum; });
    }
  };
  if (uses.states() != before.states() || uses.next.size() != before.next.size() ||
      uses.emit.size() != before.emit.size())
    throw error("the counts must have the model's shape");
  improve(uses.start, prior.start, before.start, before.states());
  improve(uses.next, prior.next, before.next, before.states());
  improve(uses.emit, prior.emit, {}, before.symbols());
  return uses;
}

void draw(const categorical_model& hmm, std::span<const double> uniform,
          std::span<std::int64_t> states, std::span<std::int64_t> symbols) {
  check_shapes(hmm);
  if (uniform.size() != 2 * states.size() || symbols.size() != states.size())
    throw error("each draw needs two random numbers");
  distributions start(hmm.start, 1);
  distributions next(hmm.next, hmm.states());
  distributions emit(hmm.emit, hmm.states());
  for (std::size_t t = 0, state = 0; t < states.size(); ++t) {
    state = (t == 0 ? start : next).pick(state, uniform[2 * t]);
    states[t] = static_cast<std::int64_t>(state);
    symbols[t] = static_cast<std::int64_t>(emit.pick(state, uniform[2 * t + 1]));
  }
}

}  // namespace dnadice::hmm
