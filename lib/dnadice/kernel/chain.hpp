#pragma once

#include <cstddef>
#include <ranges>
#include <utility>
#include <vector>

#include "dnadice/semiring/semiring.hpp"

namespace dnadice {

/// The chain recurrence, for one state j:
///
///     after(j) = ⊕ before(i) ⊗ edge(i, j)   over the states i in `sources`, which is not empty.
///
/// It is the forward algorithm in the probability semiring and Viterbi's in the tropical one; the
/// backward algorithm on transposed edges; a matrix product when `before` is a row of a matrix; and
/// SIMD code when `S` has a lane for each of several j.
template <semiring S>
typename S::value chain_step(const auto& sources, const auto& before, const auto& edge) {
  typename S::value after = S::times(before(sources[0]), edge(sources[0]));
  const std::size_t count = std::ranges::size(sources);
#pragma GCC unroll 8
  for (std::size_t k = 1; k < count; ++k) {
    after = plus_times<S>(after, before(sources[k]), edge(sources[k]));
  }
  return after;
}

inline auto all_states(std::size_t count) {
  return std::views::iota(0U, static_cast<unsigned>(count));
}

/// Carries `weights`, one for each state, over `length` steps in any semiring. `edge(t, i, j)`
/// weighs the move from state i to state j at step t.
template <semiring S>
std::vector<typename S::value> forward(std::vector<typename S::value> weights, std::size_t length,
                                       const auto& edge) {
  std::vector<typename S::value> after = weights;
  for (std::size_t t = 0; t < length; ++t) {
    for (std::size_t j = 0; j < weights.size(); ++j) {
      after[j] = chain_step<S>(
          all_states(weights.size()),
          [&](std::size_t i) -> decltype(auto) { return std::as_const(weights)[i]; },
          [&](std::size_t i) { return edge(t, i, j); });
    }
    std::swap(weights, after);
  }
  return weights;
}

}  // namespace dnadice
