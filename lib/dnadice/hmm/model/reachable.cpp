#include "dnadice/hmm/model/reachable.hpp"

#include <algorithm>
#include <array>
#include <iterator>

namespace dnadice::hmm {

std::vector<bool> reachable_states(const model& hmm, bool backwards) {
  std::vector<edge> possible;
  for (std::size_t k = 0; k < hmm.edges().size(); ++k) {
    const auto [from, to] = hmm.edges()[k];
    if (hmm.weights()[k] > 0) possible.push_back(backwards ? edge{to, from} : edge{from, to});
  }
  std::ranges::sort(possible, {}, &edge::from);
  std::vector<bool> reached(hmm.size());
  for (std::vector<std::uint32_t> waiting{outside}; !waiting.empty();) {
    const auto onward = std::ranges::equal_range(possible, waiting.back(), {}, &edge::from);
    waiting.pop_back();
    for (const edge& each : onward) {
      if (each.to == outside || reached[each.to]) continue;
      reached[each.to] = true;
      waiting.push_back(each.to);
    }
  }
  return reached;
}

std::vector<bool> recurrent_states(const model& hmm) {
  std::array<std::vector<std::vector<std::uint32_t>>, 2> neighbours;
  neighbours.fill(std::vector<std::vector<std::uint32_t>>(hmm.size()));
  std::array<std::vector<std::size_t>, 2> ways_in;
  ways_in.fill(std::vector<std::size_t>(hmm.size()));
  for (std::size_t k = 0; k < hmm.edges().size(); ++k) {
    const auto [from, to] = hmm.edges()[k];
    if (hmm.weights()[k] == 0 || std::max(from, to) == outside) continue;
    neighbours[0][from].push_back(to);
    neighbours[1][to].push_back(from);
    ++ways_in[0][to];
    ++ways_in[1][from];
  }
  // Follows the edges in one direction, into each state that `enter` takes.
  const auto walk = [&](std::size_t way, std::vector<std::uint32_t> waiting, const auto& enter) {
    for (std::size_t done = 0; done < waiting.size(); ++done)
      std::ranges::copy_if(neighbours[way][waiting[done]], std::back_inserter(waiting), enter);
    return waiting;
  };
  // Peeling the graph from both sides leaves the cycles, and what lies between them.
  std::vector<bool> left(hmm.size(), true);
  for (const std::size_t way : {0, 1}) {
    std::vector<std::uint32_t> outermost;
    for (std::uint32_t i = 0; i < hmm.size(); ++i) {
      if (ways_in[way][i] == 0) outermost.push_back(i);
    }
    for (const std::uint32_t i :
         walk(way, outermost, [&](auto j) { return --ways_in[way][j] == 0; }))
      left[i] = false;
  }
  std::array unseen{left, left};
  for (std::uint32_t i = 0; i < hmm.size(); ++i) {
    if (!unseen[0][i]) continue;
    for (const std::size_t way : {0, 1}) {
      unseen[way][i] = false;
      walk(way, {i}, [&](auto j) {
        const bool is_new = unseen[way][j];
        unseen[way][j] = false;
        return is_new;
      });
    }
    if (unseen[0] != unseen[1]) return {};
  }
  return left;
}

std::vector<std::size_t> unreachable_definitions(const model& hmm) {
  const std::vector<bool> reached = reachable_states(hmm);
  std::vector<std::size_t> unreachable;
  for (std::size_t i = 0; i < hmm.size(); ++i) {
    const state& own = hmm.states()[i];
    const bool first_of_node = i == 0 || hmm.states()[i - 1].defined_by != own.defined_by ||
                               hmm.states()[i - 1].strand != own.strand;
    if (first_of_node && !reached[i]) unreachable.push_back(own.defined_by);
  }
  return unreachable;
}

}  // namespace dnadice::hmm
