#pragma once

#include <array>
#include <span>
#include <type_traits>

#include "dnadice/kernel/words/word_trellis.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice {

/// The part of `walk_back` within one block. A count of `states` that is a constant unrolls it.
[[gnu::flatten]] void walk_lane_back(auto states, const word_trellis& graph,
                                     const word_lanes& lanes, std::size_t lane,
                                     std::size_t& carried, const auto& choose, const auto& place) {
  const step_list& steps = graph.steps();
  const block own = steps[lanes.block(lane)];
  const dense_automaton& edges = graph.weights();
  const row_format format = graph.format();
  const arithmetic math = format.math;
  // These are copies, which nothing that the callers store can alias.
  const double* const transitions = edges.transitions.data();
  const token* const tokens = lanes.tokens(lane);
  const std::size_t interval = lanes.run().interval;
  const std::size_t pitch = graph.plan().lanes() * format.width();
  std::array<double, word_plan::most_states> weights;
  bool last = steps.ends_chain(lanes.block(lane));
  std::size_t column = carried;  // The place of the moves into the state chosen before.
  for (std::size_t step = own.steps; step > 0;) {
    // The rows between two rescalings are evenly spaced.
    const std::size_t from = (step - 1) / interval * interval;
    const double* const rows = lanes.after(direction::forward, lane, from);
    for (; step > from; last = false) {
      --step;
      const double* const reached = rows + (step - from) * pitch;
      for (std::size_t i = 0; i < states; ++i) {
        const double weight = format.get(reached + i);
        weights[i] = last ? weight : math.times(weight, transitions[column + i * states]);
      }
      const std::size_t state = choose(math, std::span(weights).first(states));
      place(own.first + step, state);
      const std::size_t symbol = steps.words().symbol_of(tokens[step]);
      column = edges.transition_at(edges.transition_of[symbol], 0, state);
    }
  }
  carried = column;
}

/// Builds a path back through `blocks`, which descend. `carried` tells where it stands between two
/// blocks of a chain, and `enter(block)` hears of each block before it is walked. `choose(math,
/// weights)` picks a way back, given for each the weight of all that leads along it to the state
/// chosen before. `place(index, state)` hears each letter's state.
void walk_back(const word_trellis& graph, const checkpoints& forward,
               std::span<const std::size_t> blocks, std::size_t& carried, const auto& enter,
               const auto& choose, const auto& place) {
  const std::size_t states = graph.weights().states;
  for_lane_groups(graph, blocks, [&](word_lanes& lanes) {
    check_stop();
    lanes.replay(forward, direction::forward);
    lanes.require_possible();
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
      enter(lanes.block(lane));
      const auto walk = [&](auto count) {
        walk_lane_back(count, graph, lanes, lane, carried, choose, place);
      };
      if (states == 2) {
        walk(std::integral_constant<std::size_t, 2>());
      } else if (states == 4) {
        walk(std::integral_constant<std::size_t, 4>());
      } else {
        walk(states);
      }
    }
  });
}

}  // namespace dnadice
