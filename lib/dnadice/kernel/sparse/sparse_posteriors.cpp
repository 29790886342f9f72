#include "dnadice/kernel/sparse/sparse_posteriors.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <memory>
#include <numeric>
#include <ranges>

#include "dnadice/kernel/sparse/sparse_lanes.hpp"
#include "dnadice/support/parallel.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice {
namespace {

struct wrong_guess {};

double over_lanes(const double* packs, std::size_t k) {
  return std::accumulate(packs + k * most_lanes, packs + (k + 1) * most_lanes, 0.0);
}

bool is_whole_chain(const block_list& all, std::size_t block) {
  return all.starts_chain(block) && all.ends_chain(block);
}

/// The blocks of longer chains among `blocks`, in a stretch for each lane. Those of one round lie
/// together: the first of each stretch, then the second, and so on.
std::vector<std::size_t> in_stretches(const block_list& all, std::span<const std::size_t> blocks) {
  std::vector<std::size_t> parts(blocks.begin(), blocks.end());
  std::erase_if(parts, [&](std::size_t block) { return is_whole_chain(all, block); });
  std::vector<std::size_t> rounds(parts.size());
  for (std::size_t lane = 0, taken = 0; lane < most_lanes; ++lane) {
    for (std::size_t at = lane; at < rounds.size(); at += most_lanes) rounds[at] = parts[taken++];
  }
  return rounds;
}

}  // namespace

/// Some blocks on one thread. They travel backward, so a lane's last step is its first letter.
class sparse_posteriors::task {
 public:
  task(sparse_posteriors& passes, const state_sets& sets, std::span<double> edge_uses,
       double* const* table_uses)
      : passes_(passes),
        graph_(*passes.graph_),
        walk_(graph_.walk(direction::backward)),
        width_((walk_.states() + 1 + sets.sizes.size()) * most_lanes),
        edge_uses_(edge_uses),
        vectors_(4 * width_),
        arc_uses_(edge_uses.empty() ? 0 : walk_.sources.size() * (most_lanes + 1)),
        firsts_(walk_.states()),
        inflow_(walk_.states() + 1),
        state_{.posteriors = vectors_.data(),
               .spare = vectors_.data() + width_,
               .history = nullptr,
               .sets = &sets,
               .sums = nullptr,
               .table_uses = table_uses,
               .arc_uses = edge_uses.empty() ? nullptr : arc_uses_.data(),
               .arc_totals = arc_uses_.data() + arc_uses_.size() / (most_lanes + 1) * most_lanes,
               .starts = vectors_.data() + 2 * width_},
        carried_(vectors_.data() + 3 * width_) {}

  void run(std::span<const std::size_t> blocks,
           const std::function<void(const posterior_rows&)>& visit) {
    const auto run_in_lanes = [&](std::span<const std::size_t> ordered) {
      for (std::size_t first = 0; first < ordered.size(); first += most_lanes) {
        check_stop();
        run_lanes(ordered.subspan(first, std::min(most_lanes, ordered.size() - first)), visit);
      }
    };
    const block_list& all = graph_.blocks();
    std::vector<std::size_t> rest(blocks.begin(), blocks.end());
    if (passes_.guessed_[0]) {
      run_in_lanes(in_stretches(all, blocks));
      std::erase_if(rest, [&](std::size_t block) { return !is_whole_chain(all, block); });
    }
    std::ranges::stable_sort(rest, {}, [&](std::size_t block) { return all[block].steps; });
    run_in_lanes(rest);
    if (!edge_uses_.empty()) count_edges();
  }

 private:
  void run_lanes(std::span<const std::size_t> blocks,
                 const std::function<void(const posterior_rows&)>& visit) {
    // A history past the first size costs more to store than a second run does, in windows.
    constexpr std::size_t block_bytes = 20 << 20;
    constexpr std::size_t window_bytes = 2 << 20;
    const std::size_t sets = state_.sets->places.size();
    const std::size_t row_bytes =
        (walk_.kept.size() + (visit ? sets : 0) + 1) * most_lanes * sizeof(double);
    sparse_lanes& lanes = sparse_lanes::load(graph_, direction::backward, blocks);
    const std::size_t window = lanes.steps() * row_bytes <= block_bytes
                                   ? lanes.steps()
                                   : std::max<std::size_t>(64, window_bytes / row_bytes);
    lanes.advance([&](std::size_t lane) { return passes_.entries_[1](blocks[lane]); },
                  sparse_lanes::history, window);
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
      if (std::isinf(lanes.gain(lane))) passes_.report_impossible_letter();
      passes_.gains_[blocks[lane]] = lanes.gain(lane);
      if (passes_.guessed_[1] && !lanes.ends_chain(lane) &&
          !graph_.agree(lanes.exit(lane).data(), passes_.entries_[1](blocks[lane] - 1)))
        throw wrong_guess();
    }
    thread_local aligned_doubles sums;
    grow(sums, (visit ? std::min(window, lanes.steps()) : 0) * sets * most_lanes + 1);
    std::fill_n(vectors_.data(), 2 * width_, 0);
    for (std::size_t to = lanes.steps(), from = 0; to > 0; to = from) {
      check_stop();
      from = (to - 1) / window * window;
      if (to < lanes.steps()) lanes.replay_window(from);
      state_.history = lanes.history_row(to - from);
      state_.sums = sums.data();
      share_window(lanes, from, to);
      for (std::size_t lane = 0; visit && lane < lanes.size(); ++lane) {
        const std::size_t top = std::min(to, lanes.steps(lane));
        if (top <= from) continue;
        visit({blocks[lane], graph_.blocks()[blocks[lane]].first + lanes.steps(lane) - top,
               top - from, sets, &sums[(to - top) * sets * most_lanes] + lane});
      }
    }
    for (std::size_t k = 0; k < walk_.first_links.size(); ++k)
      inflow_[k] -= over_lanes(state_.posteriors, k);
    if (!passes_.guessed_[0]) return;
    std::copy_n(state_.posteriors, width_, carried_);
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) check_next_stretch(blocks[lane], lane);
  }

  /// If a stretch starts after this block, it must start from the posteriors that were carried
  /// here.
  void check_next_stretch(std::size_t block, std::size_t lane) {
    if (graph_.blocks().ends_chain(block) || !passes_.entries_[0](block + 1)) return;
    find_first_posteriors(block + 1, passes_.entries_[1](block));
    for (std::size_t state = 0; state < walk_.states(); ++state) {
      const double found = carried_[walk_.place_of[state] + lane];
      if (!(std::abs(first_posteriors_[state] - found) <= 1e-10 * found + 1e-20))
        throw wrong_guess();
    }
  }

  void share_window(const sparse_lanes& lanes, std::size_t from, std::size_t to) {
    while (to > from) {
      std::size_t stop = from;
      for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
        if (lanes.steps(lane) == to) {
          start_lane(lanes, lane);
          for (std::size_t k = 0; k < walk_.first_links.size(); ++k)
            inflow_[k] += state_.posteriors[k * most_lanes + lane];
        }
        if (lanes.steps(lane) < to) stop = std::max(stop, lanes.steps(lane));
      }
      sparse_kernels_for(lanes.math())
          .share_back(walk_, graph_.weights(direction::backward, lanes.math()), lanes.letters(),
                      state_, stop, to);
      to = stop;
    }
  }

  void start_lane(const sparse_lanes& lanes, std::size_t lane) {
    const std::size_t end = walk_.states() * most_lanes;
    if (!passes_.entries_[0](lanes.block(lane))) {
      double total = 0;  // Rounding must not build up along a stretch.
      for (std::size_t at = lane; at < end; at += most_lanes) total += carried_[at];
      for (std::size_t at = lane; at < end; at += most_lanes)
        state_.posteriors[at] = carried_[at] > 1e-280 ? carried_[at] * (1 / total) : 0;
      return;
    }
    find_first_posteriors(lanes.block(lane), lanes.exit(lane).data());
    for (std::size_t state = 0; state < walk_.states(); ++state) {
      state_.posteriors[walk_.place_of[state] + lane] = first_posteriors_[state];
      if (lanes.ends_chain(lane)) firsts_[state] += first_posteriors_[state];
    }
  }

  /// Finds for each state the posterior of being the first in the chain, or else the first after
  /// the letter before the block. `behind` is the block's exit.
  void find_first_posteriors(std::size_t block, const double* behind) {
    terms_.clear();
    states_.clear();
    const auto add = [&](std::size_t state, double log_weight) {
      if (state == walk_.states() || std::isinf(behind[state] + log_weight)) return;
      terms_.push_back(behind[state] + log_weight);
      states_.push_back(state);
    };
    const bool starts_chain = graph_.blocks().starts_chain(block);
    const double* const ahead = passes_.entries_[0](block);
    for (std::size_t state = 0; state < walk_.states(); ++state) {
      const edge_walk::way_in& in = walk_.ways_in[state];
      if (starts_chain) {
        add(state, graph_.log_finish(direction::backward)[state]);
      } else if (!in.silent) {
        for (std::size_t arc = in.first_arc; arc < in.first_arc + in.degree; ++arc)
          add(walk_.source(arc), walk_.log_weights[arc] + ahead[state]);
      }
    }
    if (terms_.empty()) passes_.report_impossible_letter();
    const double largest = std::ranges::max(terms_);
    for (double& term : terms_) term -= largest;
    terms_.resize((terms_.size() / most_lanes + 1) * most_lanes, -HUGE_VAL);
    take_exponentials(terms_);
    const double total = std::accumulate(terms_.begin(), terms_.end(), 0.0);
    first_posteriors_.assign(walk_.states(), 0);
    for (std::size_t k = 0; k < states_.size(); ++k)
      first_posteriors_[states_[k]] += terms_[k] / total;
  }

  void count_edges() {
    std::vector<double> lasts(walk_.states());
    for (std::size_t k = 0; k < lasts.size(); ++k)
      inflow_[k] -= lasts[walk_.order[k]] = over_lanes(state_.starts, k);
    const std::span<double> uses(state_.arc_totals, walk_.edges.size());
    for (std::size_t arc = 0; arc < uses.size(); ++arc)
      uses[arc] += over_lanes(state_.arc_uses, arc);
    walk_.count_links(inflow_, uses);
    for (std::size_t arc = 0; arc < uses.size(); ++arc) {
      if (walk_.edges[arc] != edge_walk::none) edge_uses_[walk_.edges[arc]] += uses[arc];
    }
    walk_.count_openings(lasts, edge_uses_);
    graph_.walk(direction::forward).count_openings(firsts_, edge_uses_);
  }

  sparse_posteriors& passes_;
  const sparse_trellis& graph_;
  const edge_walk& walk_;
  std::size_t width_;
  std::span<double> edge_uses_;
  aligned_doubles vectors_, arc_uses_;
  std::vector<double> firsts_;
  std::vector<double>
      inflow_;  ///< At each place, the posteriors that blocks began with but did not end with.
  share_state state_;
  double* carried_;  ///< The posteriors after each lane's last block.
  std::vector<double> first_posteriors_, terms_;
  std::vector<std::size_t> states_;
};

sparse_posteriors::sparse_posteriors(const sparse_trellis& graph)
    : sparse_posteriors(graph, {}, {}) {}

sparse_posteriors::sparse_posteriors(const sparse_trellis& graph, block_entries forward,
                                     block_entries backward)
    : graph_(&graph),
      guessed_{bool{forward}, bool{backward}},
      entries_{std::move(forward), std::move(backward)},
      gains_(graph.blocks().block_count()) {
  const bool has_long_chain = graph.blocks().block_count() > graph.blocks().chain_count();
  const auto find_checkpoints = [&](std::size_t way) {
    if (guessed_[way]) return;
    const auto found =
        std::make_shared<checkpoints>(graph.recurrence(static_cast<direction>(way)), true);
    if (found->dead_block()) report_impossible_letter();
    entries_[way] = [found](std::size_t block) { return found->entry(block); };
  };
  if (has_long_chain) {
    parallel_for(2, find_checkpoints);
  } else {
    entries_.fill([&graph](std::size_t) { return graph.origin(); });
  }
}

double sparse_posteriors::log_total(std::size_t chain) const {
  const block_list& all = graph_->blocks();
  return static_cast<double>(std::accumulate(gains_.begin() + all.first_block(chain),
                                             gains_.begin() + all.first_block(chain + 1), 0.0L));
}

/// Lanes meet impossible letters in no order, and users want the first.
void sparse_posteriors::report_impossible_letter() const {
  graph_->require_possible(checkpoints(graph_->recurrence(direction::forward)));
}

void sparse_posteriors::run(std::span<const std::size_t> blocks, const state_sets& sets,
                            const std::function<void(const posterior_rows&)>& visit,
                            std::span<double> edge_uses) {
  task(*this, sets, edge_uses, nullptr).run(blocks, visit);
}

sparse_expectation sparse_posteriors::count(const std::vector<std::vector<std::size_t>>& tasks) {
  std::vector<std::uint32_t> set_of = graph_->moves().columns;
  for (std::uint32_t& column : set_of) {
    if (column != automaton::no_column) column = graph_->places()[column] / most_lanes;
  }
  const state_sets columns = sets(set_of, graph_->row_size() / most_lanes);
  const auto count_task = [&](std::span<const std::size_t> blocks, sparse_counts& own) {
    std::vector<double*> tables(own.tables.size());
    std::ranges::transform(own.tables, tables.begin(), [](auto& table) { return table.data(); });
    task(*this, columns, own.edges, tables.data()).run(blocks, {});
  };
  return {*graph_, *this, count_in_tasks(*graph_, tasks, count_task)};
}

sparse_expectation expect(const sparse_trellis& graph) {
  const block_list& all = graph.blocks();
  const auto by_checkpoints = [&] { return sparse_posteriors(graph).count(counting_tasks(graph)); };
  if (all.block_count() < all.chain_count() + 4 * most_lanes) return by_checkpoints();

  // Lead-ins pay while they are well short of the letters that they serve.
  std::vector<std::size_t> blocks = all.all_blocks();
  std::erase_if(blocks, [&](std::size_t block) { return all.ends_chain(block); });
  block_entries backward =
      guess_entries(graph, direction::backward, blocks, graph.block_letters() / 3);
  const std::size_t stretch = backward ? 16 : (1 << 16) / graph.block_letters();
  auto tasks = counting_tasks(graph, most_lanes * stretch);
  blocks.clear();
  for (const std::vector<std::size_t>& own : tasks) {
    const std::vector<std::size_t> rounds = in_stretches(all, own);
    std::ranges::copy_if(rounds | std::views::take(most_lanes), std::back_inserter(blocks),
                         [&](std::size_t block) { return !all.starts_chain(block); });
  }
  block_entries forward = guess_entries(
      graph, direction::forward, blocks,
      graph.block_letters() * std::min(tasks[0].size() / most_lanes, 4 * stretch) / 3);
  if (!forward) tasks = counting_tasks(graph);
  try {
    return sparse_posteriors(graph, std::move(forward), std::move(backward)).count(tasks);
  } catch (wrong_guess) {
    return by_checkpoints();
  }
}

}  // namespace dnadice
