#include "dnadice/kernel/sparse/sparse_path.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <iterator>
#include <utility>

#include "dnadice/kernel/sparse/sparse_lanes.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice {
namespace {

std::vector<std::size_t> letter_offsets(const block_list& blocks) {
  std::vector<std::size_t> offsets(blocks.block_count() + 1);
  for (std::size_t block = 0; block < blocks.block_count(); ++block)
    offsets[block + 1] = offsets[block] + blocks[block].letters;
  return offsets;
}

/// The arc whose choice was the last to lead in a lane. Choices are read eight at a time.
std::size_t best_arc(const edge_walk::way_in& in, const std::uint8_t* choices, std::size_t lane) {
  static constexpr auto first_bytes = [] {
    std::array<std::uint64_t, 9> masks{};
    for (std::size_t k = 1; k < masks.size(); ++k) masks[k] = masks[k - 1] << 8 | 1;
    return masks;
  }();
  const auto last_leader = [&](std::size_t first, std::size_t count) -> std::size_t {
    std::uint64_t notes = 0;
    std::memcpy(&notes, choices + in.first_choice + first, sizeof notes);
    return (std::bit_width((notes >> lane & first_bytes[count]) << 1 | 1) + 6) / 8;
  };
  std::size_t left = in.degree - 1;
  for (; left > 8; left -= 8) {
    if (const std::size_t leader = last_leader(left - 8, 8))
      return in.first_arc + left - 8 + leader;
  }
  return in.first_arc + last_leader(0, left);
}

/// For each state, the weight of a path that has it at the last letter of a lane's block.
std::vector<double> last_weights(const sparse_trellis& graph, const sparse_lanes& lanes,
                                 std::size_t lane) {
  std::vector<double> weights(lanes.exit(lane).begin(), lanes.exit(lane).end());
  if (lanes.ends_chain(lane))
    std::ranges::transform(weights, graph.log_finish(direction::forward), weights.begin(),
                           std::plus());
  return weights;
}

}  // namespace

sparse_path::sparse_path(const sparse_trellis& graph)
    : graph_(&graph),
      offsets_(letter_offsets(graph.blocks())),
      states_(offsets_.back()),
      silent_visits_(graph.blocks().block_count()),
      last_choices_(graph.blocks().block_count()),
      ends_(graph.blocks()),
      forward_(graph.recurrence(direction::forward, [&](const sparse_lanes& lanes) {
        for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
          const std::vector<double> weights = last_weights(graph, lanes, lane);
          ends_.exits[lanes.block(lane)] = std::ranges::max_element(weights) - weights.begin();
        }
        trace(lanes);
        keep_last_choices(lanes);
      })) {
  graph.require_possible(forward_);
  constexpr std::size_t most_rounds = most_lanes;  // One block alone costs as much as eight.
  ends_.join(
      graph.blocks(), most_lanes, most_rounds,
      [&](std::span<const std::size_t> blocks) {
        sparse_lanes& lanes = sparse_lanes::load(graph, direction::forward, blocks);
        lanes.advance([&](std::size_t lane) { return forward_.entry(blocks[lane]); },
                      sparse_lanes::choices);
        trace(lanes);
      },
      [&](std::size_t block) { return mend(block); });
  last_choices_ = {};
}

void sparse_path::keep_last_choices(const sparse_lanes& lanes) {
  constexpr std::size_t bytes_a_letter = 2;
  const std::size_t choices = graph_->walk(direction::forward).choice_count();
  const std::size_t first =
      lanes.steps() -
      std::min(lanes.steps() / 8, bytes_a_letter * lanes.size() * lanes.steps() / (choices + 1));
  std::shared_ptr<const std::vector<std::uint8_t>> rows;
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
    if (lanes.ends_chain(lane)) continue;
    if (!rows)
      rows = std::make_shared<std::vector<std::uint8_t>>(lanes.choices_at(first),
                                                         lanes.choices_at(lanes.steps()) + 8);
    last_choices_[lanes.block(lane)] = {rows, first, lane};
  }
}

bool sparse_path::mend(std::size_t block) {
  const edge_walk& walk = graph_->walk(direction::forward);
  const auto& [rows, first_step, lane] = last_choices_[block];
  std::vector<silent_visit> visits;
  std::size_t state = ends_.exits[block];
  for (std::size_t step = graph_->blocks()[block].steps; step-- > first_step;) {
    const std::uint8_t* choices = rows->data() + (step - first_step) * walk.choice_count();
    for (; walk.ways_in[state].silent;
         state = walk.source(best_arc(walk.ways_in[state], choices, lane)))
      visits.push_back({static_cast<std::uint16_t>(step), static_cast<std::uint16_t>(state)});
    if (std::exchange(states_[offsets_[block] + step], state) == state) {
      std::ranges::copy_if(silent_visits_[block], std::back_inserter(visits),
                           [&](const silent_visit& old) { return old.after < step; });
      silent_visits_[block] = std::move(visits);
      return true;
    }
    state = walk.source(best_arc(walk.ways_in[state], choices, lane));
  }
  return false;
}

// The lanes take turns, so that their chains of loads overlap.
void sparse_path::trace(const sparse_lanes& lanes) {
  const edge_walk& walk = graph_->walk(direction::forward);
  const edge_walk::way_in* const ways_in = walk.ways_in.data();
  const std::uint16_t* const sources = walk.source_states.data();
  std::array<std::size_t, most_lanes> current{};
  std::array<std::uint16_t*, most_lanes> paths{};
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
    current[lane] = ends_.exits[lanes.block(lane)];
    paths[lane] = &states_[offsets_[lanes.block(lane)]];
    silent_visits_[lanes.block(lane)].clear();
  }
  for (std::size_t step = lanes.steps(); step-- > 0;) {
    const std::uint8_t* const choices = lanes.choices_at(step);
#pragma GCC unroll 8
    for (std::size_t lane = 0; lane < most_lanes; ++lane) {
      if (step >= lanes.steps(lane)) continue;
      std::size_t state = current[lane];
      while (ways_in[state].silent) [[unlikely]] {
        silent_visits_[lanes.block(lane)].push_back(
            {static_cast<std::uint16_t>(step), static_cast<std::uint16_t>(state)});
        state = sources[best_arc(ways_in[state], choices, lane)];
      }
      paths[lane][step] = state;
      current[lane] = sources[best_arc(ways_in[state], choices, lane)];
    }
  }
  for (std::size_t lane = 0; lane < lanes.size(); ++lane)
    ends_.entries[lanes.block(lane)] = current[lane];
}

void sparse_path::count_block(std::size_t block, sparse_counts& counts) const {
  const edge_walk& walk = graph_->walk(direction::forward);
  const std::span<const std::uint16_t> path = states(block);
  std::size_t before = ends_.entries[block];
  const auto move_to = [&](std::size_t state) {
    ++counts.edges[walk.edges[walk.arc_between(std::exchange(before, state), state)]];
  };
  auto visit = silent_visits_[block].rbegin();
  for (std::size_t t = 0; t < path.size(); ++t) {
    if (t == 0 && graph_->blocks().starts_chain(block)) {
      before = path[t];
    } else {
      move_to(path[t]);
    }
    for (; visit != silent_visits_[block].rend() && visit->after == t; ++visit)
      move_to(visit->state);
  }
  std::vector<std::uint32_t> symbols(path.size());
  for (std::size_t table = 0; table < counts.tables.size(); ++table) {
    const table_layout& layout = graph_->tables()[table];
    graph_->source().read(table, graph_->blocks()[block].first, symbols);
    for (std::size_t t = 0; t < path.size(); ++t) {
      const std::size_t column =
          (graph_->places()[graph_->moves().columns[path[t]]] - layout.place) / most_lanes;
      if (column < layout.columns) ++counts.tables[table][symbols[t] * layout.pitch + column];
    }
  }
}

sparse_counts sparse_path::counts() const {
  sparse_counts found =
      count_in_tasks(*graph_, counting_tasks(*graph_),
                     [&](std::span<const std::size_t> blocks, sparse_counts& own) {
                       for (const std::size_t block : blocks) count_block(block, own);
                     });
  const block_list& blocks = graph_->blocks();
  std::vector<double> firsts(graph_->moves().size());
  std::vector<double> lasts(firsts);
  for (std::size_t chain = 0; chain < blocks.chain_count(); ++chain) {
    ++firsts[states(blocks.first_block(chain)).front()];
    ++lasts[states(blocks.first_block(chain + 1) - 1).back()];
  }
  graph_->walk(direction::forward).count_openings(firsts, found.edges);
  graph_->walk(direction::backward).count_openings(lasts, found.edges);
  return found;
}

sparse_expectation count_best_path(const sparse_trellis& graph) {
  const sparse_path path(graph);
  return {graph, path, path.counts()};
}

void walk_back(const sparse_trellis& graph, const checkpoints& forward,
               std::span<const std::size_t> blocks, std::size_t& carried,
               const std::function<void(std::size_t)>& enter,
               const std::function<std::size_t(arithmetic, std::span<double>)>& choose,
               const std::function<void(std::uint64_t, std::size_t)>& place) {
  const block_list& all = graph.blocks();
  const edge_walk& walk = graph.walk(direction::forward);
  const arithmetic logarithms{graph.math().kind == arithmetic::tropical
                                  ? arithmetic::tropical
                                  : arithmetic::log_probability};
  std::vector<double> weights;
  const auto leave_by_silent_states = [&](direction way, std::size_t state) {
    while (!graph.moves().silent.empty() && state != automaton::outside) {
      const std::vector<edge_walk::opening> ways = graph.walk(way).openings(state);
      weights.resize(ways.size());
      std::ranges::transform(ways, weights.begin(), &edge_walk::opening::log_weight);
      state = ways[choose(logarithms, weights)].from;
    }
  };

  std::size_t& state = carried;
  for (std::size_t done = 0; done < blocks.size(); done += most_lanes) {
    check_stop();
    sparse_lanes& lanes =
        sparse_lanes::load(graph, direction::forward,
                           blocks.subspan(done, std::min(most_lanes, blocks.size() - done)));
    lanes.advance([&](std::size_t lane) { return forward.entry(lanes.block(lane)); },
                  sparse_lanes::history);
    const arithmetic math = lanes.math();
    const double* const arcs = graph.weights(direction::forward, math).arcs;
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
      const auto step_back = [&](std::size_t row) {
        const edge_walk::way_in& in = walk.ways_in[state];
        weights.resize(in.degree);
        for (std::size_t k = 0, arc = in.first_arc; in.degree > 1 && k < in.degree; ++k, ++arc)
          weights[k] = math.times(lanes.history_row(row)[walk.kept_sources[arc] + lane], arcs[arc]);
        state = walk.source(in.first_arc + (in.degree > 1 ? choose(math, weights) : 0));
      };
      // The checkpoints may have left out a chain of one block.
      if (std::isinf(lanes.gain(lane)))
        return graph.require_possible(checkpoints(graph.recurrence(direction::forward)));
      enter(lanes.block(lane));
      if (lanes.ends_chain(lane)) {
        weights = last_weights(graph, lanes, lane);
        state = choose(logarithms, weights);
        leave_by_silent_states(direction::backward, state);
      }
      for (std::size_t step = lanes.steps(lane); step-- > 0;) {
        while (walk.ways_in[state].silent) step_back(step + 1);
        place(all[lanes.block(lane)].first + step, state);
        if (step > 0 || !all.starts_chain(lanes.block(lane))) {
          step_back(step);
        } else {
          leave_by_silent_states(direction::forward, state);
        }
      }
    }
  }
}

}  // namespace dnadice
