#pragma once

#include <array>
#include <span>

#include "dnadice/kernel/words/word_trellis.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice {

/// Builds a path back through `blocks`, which descend. `carried` tells where it stands between two
/// blocks of a chain, and `enter(block)` hears of each block before it is walked. `choose(math,
/// weights)` picks a way back, given for each the weight of all that leads along it to the state
/// chosen before. `place(index, state)` hears each letter's state.
void walk_back(const word_trellis& graph, const checkpoints& forward,
               std::span<const std::size_t> blocks, std::size_t& carried, const auto& enter,
               const auto& choose, const auto& place) {
  const step_list& steps = graph.steps();
  const dense_automaton& edges = graph.weights();
  const arithmetic math = graph.math();
  const std::size_t states = edges.states;
  std::array<double, word_plan::most_states> weights;
  for_lane_groups(graph, blocks, [&](word_lanes& lanes) {
    check_stop();
    lanes.replay(forward, direction::forward);
    lanes.require_possible();
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
      const std::size_t block = lanes.block(lane);
      enter(block);
      bool last = steps.ends_chain(block);
      std::size_t column = carried;  // The place of the moves into the state chosen before.
      for (std::size_t step = steps[block].steps; step-- > 0; last = false) {
        const double* reached = lanes.after(direction::forward, lane, step);
        for (std::size_t i = 0; i < states; ++i)
          weights[i] =
              last ? reached[i] : math.times(reached[i], edges.transitions[column + i * states]);
        const std::size_t state = choose(math, std::span(weights).first(states));
        place(steps[block].first + step, state);
        const std::size_t symbol = steps.words().symbol_of(lanes.tokens(lane)[step]);
        column = edges.transition_at(edges.transition_of[symbol], 0, state);
      }
      carried = column;
    }
  });
}

}  // namespace dnadice
