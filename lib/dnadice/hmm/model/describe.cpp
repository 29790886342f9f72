#include "dnadice/hmm/describe.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "dnadice/em/iterate.hpp"
#include "dnadice/kernel/chain.hpp"
#include "dnadice/semiring/probability.hpp"

namespace dnadice::hmm {
namespace {

/// The long-run shares of the words of `order` letters, or of single letters at order 0.
std::vector<double> word_shares(const model& hmm, std::size_t state) {
  const std::size_t words = std::max<std::size_t>(4, hmm.contexts());
  std::vector<double> shares(words, 1 / static_cast<double>(words));
  for (std::size_t round = 0; round < 100'000; ++round) {
    // Staying put half of the time changes no share, and lets a periodic chain settle.
    std::vector<double> after = shares;
    for (std::size_t at = 0; at < 4 * words; ++at)
      after[at % words] += shares[at / 4] * hmm.emit(state, at / 4 % hmm.contexts(), at % 4);
    double change = 0;
    for (std::size_t word = 0; word < words; ++word)
      change += std::abs((after[word] /= 2) - shares[word]);
    shares = after;
    if (change < 1e-13) break;
  }
  return shares;
}

std::vector<double> times_matrix(std::span<const double> row, const std::vector<double>& matrix) {
  return forward<probability<>>(
      {row.begin(), row.end()}, 1,
      [&](std::size_t, std::size_t i, std::size_t j) { return matrix[i * row.size() + j]; });
}

double leaving(const model& hmm, std::size_t state, const auto& is_outside) {
  double sum = hmm.end(state);
  for (std::size_t j = 0; j < hmm.size(); ++j) sum += is_outside(j) ? hmm.next(state, j) : 0;
  return sum;
}

}  // namespace

state_composition composition_of(const model& hmm, std::size_t state) {
  constexpr std::size_t c = 1;
  constexpr std::size_t g = 2;
  const std::vector<double> shares = word_shares(hmm, state);
  std::array<double, 4> bases{};
  double cpg = 0;
  for (std::size_t word = 0; word < shares.size(); ++word) {
    bases[word % 4] += shares[word];
    if (word % 4 == c) cpg += shares[word] * hmm.emit(state, word % hmm.contexts(), g);
  }
  const double expected = bases[c] * bases[g];
  return {bases[c] + bases[g], expected > 1e-12 ? cpg / expected : 0};
}

std::vector<double> stationary_shares(const model& hmm) {
  const std::size_t size = hmm.size();
  std::vector<double> matrix(size * size);
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < size; ++j)
      matrix[i * size + j] = (hmm.next(i, j) + hmm.end(i) * hmm.start(j) + (i == j ? 1 : 0)) / 2;
  }
  // Squares until no entry changes, however small: a rare switch doubles each time.
  const auto settled = [](double a, double b) { return std::abs(a - b) <= 1e-12 * a; };
  for (std::size_t squarings = 0; squarings < 1100; ++squarings) {
    std::vector<double> square;
    for (std::size_t i = 0; i < size; ++i)
      std::ranges::copy(times_matrix(std::span(matrix).subspan(i * size, size), matrix),
                        std::back_inserter(square));
    em::normalise_rows(square, std::vector(size, size));
    std::swap(matrix, square);
    if (std::ranges::equal(matrix, square, settled)) break;
  }
  return times_matrix(std::span(hmm.probabilities).first(size), matrix);
}

double mean_length(const model& hmm, std::size_t state) {
  return 1 / leaving(hmm, state, [&](std::size_t j) { return j != state; });
}

double mean_label_length(const model& hmm, std::size_t label, const std::vector<double>& shares) {
  const std::vector<std::size_t> labels = hmm.label_of_states();
  double inside = 0;
  double exits = 0;
  for (std::size_t i = 0; i < hmm.size(); ++i) {
    if (labels[i] != label) continue;
    inside += shares[i];
    exits += shares[i] * leaving(hmm, i, [&](std::size_t j) { return labels[j] != label; });
  }
  return inside > 0 ? inside / exits : 0;
}

}  // namespace dnadice::hmm
