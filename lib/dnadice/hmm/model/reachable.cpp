#include "dnadice/hmm/model/reachable.hpp"

#include <algorithm>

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
