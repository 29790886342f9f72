#include "dnadice/kernel/words/word_path.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace dnadice {
namespace {

aligned_vector<std::uint64_t> find_inner_paths(const word_trellis& graph) {
  const word_plan& plan = graph.plan();
  if (plan.word == 1) return {};
  const std::size_t size = plan.matrix_size();
  aligned_vector<std::uint64_t> paths(graph.steps().token_count() * size);
  for (std::size_t at = graph.steps().words().first(1) * size; at < paths.size(); ++at)
    paths[at] = at % plan.stride;
  graph.for_words([&](token word, token prefix, token last, std::size_t letters) {
    for (std::size_t row = 0; row < plan.states * plan.stride; row += plan.stride) {
      const double* before = graph.matrix(prefix) + row;
      for (std::size_t j = 0; j < plan.states; ++j) {
        const double* edges = graph.matrix(last, direction::backward) + j * plan.stride;
        const double best = graph.matrix(word)[row + j];
        std::size_t via = 0;
        while (before[via] + edges[via] != best) ++via;
        paths[word * size + row + j] = paths[prefix * size + row + via] | j << (8 * (letters - 1));
      }
    }
  });
  return paths;
}

std::vector<std::size_t> state_offsets(const step_list& steps) {
  std::vector<std::size_t> offsets(steps.block_count() + 1);
  for (std::size_t block = 0; block < steps.block_count(); ++block)
    offsets[block + 1] = offsets[block] + 1 + steps[block].steps;
  return offsets;
}

}  // namespace

void word_path::trace(const word_lanes& lanes) {
  thread_local std::vector<std::uint8_t> paths(most_lanes * lane_steps::token_pitch);
  std::array<std::uint8_t, most_lanes> states{};
  for (std::size_t lane = 0; lane < lanes.size(); ++lane)
    states[lane] = ends_.exits[lanes.block(lane)];
  graph_->kernels().trace_back(
      graph_->reading(direction::backward), lanes.run(), lanes.history(direction::forward),
      inner_paths_.empty() ? nullptr : inner_paths_.data(), states.data(), paths.data());
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
    const std::size_t block = lanes.block(lane);
    ends_.entries[block] = states_[offsets_[block]] = states[lane];
    std::copy_n(&paths[lane * lane_steps::token_pitch], graph_->steps()[block].steps,
                &states_[offsets_[block] + 1]);
  }
}

word_path::word_path(const word_trellis& graph)
    : graph_(&graph),
      inner_paths_(find_inner_paths(graph)),
      offsets_(state_offsets(graph.steps())),
      states_(offsets_.back()),
      ends_(graph.steps()),
      forward_(graph.recurrence(direction::forward, [&](const word_lanes& lanes) {
        for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
          const double* exit = lanes.exit(lane);
          ends_.exits[lanes.block(lane)] =
              std::max_element(exit, exit + graph.plan().states) - exit;
        }
        trace(lanes);
      })) {
  graph.require_possible(forward_);
  ends_.join(graph.steps(), graph.plan().lanes(), 1, [&](std::span<const std::size_t> blocks) {
    word_lanes& lanes = word_lanes::load(graph, blocks);
    lanes.replay(forward_, direction::forward);
    trace(lanes);
  });
}

void word_path::states(std::size_t block, std::uint8_t* letters) const {
  const step_list& steps = graph_->steps();
  const std::uint8_t* state = &states_[offsets_[block]];
  if (inner_paths_.empty()) return void(std::copy_n(state + 1, steps[block].steps, letters));
  token tokens[lane_steps::token_pitch];
  steps.read(block, tokens);
  const token* word = tokens;
  const std::uint64_t* inner = inner_paths_.data();
  const std::size_t stride = graph_->plan().stride;
  for (const step_run part : steps.runs(block)) {
    for (std::size_t k = 0; k < part.steps; ++k, ++word, ++state, letters += part.letters) {
      std::memcpy(letters, &inner[(*word * stride + state[0]) * stride + state[1]], sizeof *inner);
    }
  }
}

dense_expectation count_best_path(const word_trellis& graph) {
  const word_path path(graph);
  const step_list& steps = graph.steps();
  dense_expectation result{0, graph.weights().zero_counts()};
  for (std::size_t chain = 0; chain < steps.chain_count(); ++chain)
    result.log_total += path.log_total(chain);
  const word_plan& plan = graph.plan();
  const auto count_letter = [&](token letter, std::size_t i, std::size_t j, double uses) {
    dense_automaton& counts = result.counts;
    const std::size_t symbol = steps.words().symbol_of(letter);
    counts.transitions[counts.transition_at(counts.transition_of[symbol], i, j)] += uses;
    counts.emissions[counts.emission_at(symbol, j)] += uses;
  };
  // A word's entry and exit fix its inner path, so equal steps are tallied before they are spelt
  // out.
  std::vector<std::uint64_t> tallies(plan.factored ? 0 : steps.token_count() * plan.matrix_size());
  std::vector<token> tokens(lane_steps::token_pitch);
  for (std::size_t block = 0; block < steps.block_count(); ++block) {
    steps.read(block, tokens.data());
    const std::span<const std::uint8_t> states = path.step_states(block);
    for (std::size_t t = 0; t + 1 < states.size(); ++t) {
      if (plan.factored) {
        count_letter(tokens[t], states[t], states[t + 1], 1);
      } else {
        ++tallies[(tokens[t] * plan.stride + states[t]) * plan.stride + states[t + 1]];
      }
    }
  }
  for (std::size_t at = 0, letters = plan.word; at < tallies.size(); ++at) {
    const token word = at / plan.matrix_size();
    if (letters > 1 && word == steps.words().first(letters - 1)) --letters;
    std::size_t before = at / plan.stride % plan.stride;
    for (std::size_t offset = 0; offset < letters && tallies[at] > 0; ++offset) {
      const std::size_t state =
          offset + 1 < letters ? path.inner_state(at, offset) : at % plan.stride;
      count_letter(steps.words().part(word, letters, offset, 1), std::exchange(before, state),
                   state, static_cast<double>(tallies[at]));
    }
  }
  return result;
}

}  // namespace dnadice
