// The forward algorithm on any model, in a semiring of one's own.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "dnadice/hmm/model.hpp"
#include "dnadice/kernel/chain.hpp"
#include "dnadice/sequence/genome.hpp"

namespace dnadice::hmm {

/// One edge of a path, together with the letter that it reads.
struct path_step {
  std::uint32_t from;  ///< A state, or `outside` at the start.
  std::uint32_t to;    ///< A state, or `outside` at the end.
  /// That of the edge, times that of the letter in its context if `to` emits. Never 0.
  double probability;
  /// The coordinate of that letter; or if none is read, of the next.
  std::uint64_t position;
};

/// Shows `visit` each letter in order: its contig, its coordinate, and its probability in each
/// state, which is 1 for a silent one.
void for_emissions(
    const model& hmm, const genome& source,
    const std::function<void(const contig&, std::uint64_t, std::span<const double>)>& visit);

/// For each record, the sum over all paths of the product of `weigh(step)` along the path. Gaps
/// part a record into chains, whose sums are multiplied.
template <semiring S>
std::vector<typename S::value> forward(const model& hmm, const genome& source, const auto& weigh) {
  using value = typename S::value;
  const auto size = static_cast<std::uint32_t>(hmm.size());
  // The outside has the place after the states.
  std::vector<std::vector<std::size_t>> edges_into(size + 1);
  for (std::size_t index = 0; index < hmm.edges().size(); ++index)
    edges_into[std::min(hmm.edges()[index].to, size)].push_back(index);
  const auto reach = [&](const std::vector<value>& before, std::uint32_t to, double emission,
                         std::uint64_t position) {
    const std::vector<std::size_t>& into = edges_into[std::min(to, size)];
    if (into.empty()) return S::zero();
    return chain_step<S>(
        into,
        [&](std::size_t index) -> decltype(auto) {
          return before[std::min(hmm.edges()[index].from, size)];
        },
        [&](std::size_t index) -> value {
          const double probability = hmm.weights()[index] * emission;
          if (probability == 0) return S::zero();
          return weigh(path_step{hmm.edges()[index].from, to, probability, position});
        });
  };

  std::vector<value> totals(source.records.size(), S::one());
  std::vector<value> before;
  std::vector<value> after;
  const auto pass_silent_states = [&](std::uint64_t position) {
    for (const std::uint32_t j : hmm.silent_states()) after[j] = reach(after, j, 1, position);
  };
  for_emissions(hmm, source, [&](const contig& chain, std::uint64_t position, auto emissions) {
    if (position == chain.start) {
      after.assign(size + 1, S::zero());
      after[size] = S::one();
      pass_silent_states(position);
    }
    before.swap(after);
    after.assign(size + 1, S::zero());
    for (std::uint32_t j = 0; j < size; ++j) {
      if (!hmm.states()[j].silent()) after[j] = reach(before, j, emissions[j], position);
    }
    const bool last = position + 1 == chain.start + chain.length;
    if (!last || hmm.has_end()) pass_silent_states(position + 1);
    if (!last) return;
    value total = reach(after, outside, hmm.has_end() ? 1 : 0, position + 1);
    for (std::size_t j = 0; j < size && !hmm.has_end(); ++j) total = S::plus(total, after[j]);
    totals[chain.record] = S::times(totals[chain.record], total);
  });
  return totals;
}

}  // namespace dnadice::hmm
