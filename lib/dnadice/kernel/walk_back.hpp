#pragma once

#include <numeric>
#include <span>
#include <vector>

#include "dnadice/kernel/checkpoints.hpp"

namespace dnadice {

/// Builds paths from the last letter of the chains [first, end) to the first. `choose(index,
/// weights)` returns the state at a letter, given for each state the weight of all that leads to it
/// and on to the state chosen before. The tape must go letter by letter.
void walk_back(const trellis& graph, const checkpoints& forward, std::size_t first, std::size_t end,
               const auto& choose) {
  const tape& steps = graph.steps();
  const automaton& edges = graph.weights();
  const arithmetic math = graph.math();
  std::vector<std::size_t> blocks(steps.first_block(end) - steps.first_block(first));
  std::iota(blocks.rbegin(), blocks.rend(), steps.first_block(first));
  std::vector<double> onward(edges.states);
  std::vector<double> weights(edges.states);
  for_bundles(graph, blocks, [&](bundle& lanes) {
    forward.replay(lanes);
    require_possible(graph, lanes);
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
      const std::size_t block = lanes.block(lane);
      const std::uint64_t first_letter = steps.first_letter(block);
      if (steps.ends_chain(block)) std::ranges::fill(onward, math.one());
      for (std::size_t step = steps[block].steps; step-- > 0;) {
        const double* reached = lanes.after(direction::forward, lane, step);
        for (std::size_t i = 0; i < edges.states; ++i)
          weights[i] = math.times(reached[i], onward[i]);
        const std::size_t state = choose(first_letter + step, std::span(weights));
        const std::size_t matrix =
            edges.transition_of[steps.words().symbol_of(lanes.tokens(lane)[step])];
        for (std::size_t i = 0; i < edges.states; ++i)
          onward[i] = edges.transitions[edges.transition_at(matrix, i, state)];
      }
    }
  });
}

}  // namespace dnadice
