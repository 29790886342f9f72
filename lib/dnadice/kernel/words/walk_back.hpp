#pragma once

#include <numeric>
#include <span>
#include <vector>

#include "dnadice/kernel/words/word_trellis.hpp"

namespace dnadice {

/// Builds paths from the last letter of the chains [first, end) to the first. `choose(math,
/// weights)` picks a way back, given for each the weight of all that leads along it to the state
/// chosen before. `place(index, state)` hears each letter's state.
void walk_back(const word_trellis& graph, const checkpoints& forward, std::size_t first,
               std::size_t end, const auto& choose, const auto& place) {
  const step_list& steps = graph.steps();
  const dense_automaton& edges = graph.weights();
  const arithmetic math = graph.math();
  std::vector<std::size_t> blocks(steps.first_block(end) - steps.first_block(first));
  std::iota(blocks.rbegin(), blocks.rend(), steps.first_block(first));
  std::vector<double> onward(edges.states);
  std::vector<double> weights(edges.states);
  for_lane_groups(graph, blocks, [&](word_lanes& lanes) {
    lanes.replay(forward, direction::forward);
    lanes.require_possible();
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
      const std::size_t block = lanes.block(lane);
      const std::uint64_t first_letter = steps[block].first;
      if (steps.ends_chain(block)) std::ranges::fill(onward, math.one());
      for (std::size_t step = steps[block].steps; step-- > 0;) {
        const double* reached = lanes.after(direction::forward, lane, step);
        for (std::size_t i = 0; i < edges.states; ++i)
          weights[i] = math.times(reached[i], onward[i]);
        const std::size_t state = choose(math, std::span(weights));
        place(first_letter + step, state);
        const std::size_t matrix =
            edges.transition_of[steps.words().symbol_of(lanes.tokens(lane)[step])];
        for (std::size_t i = 0; i < edges.states; ++i)
          onward[i] = edges.transitions[edges.transition_at(matrix, i, state)];
      }
    }
  });
}

}  // namespace dnadice
