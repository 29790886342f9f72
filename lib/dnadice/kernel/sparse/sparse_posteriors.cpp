#include "dnadice/kernel/sparse/sparse_posteriors.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "dnadice/kernel/sparse/sparse_lanes.hpp"
#include "dnadice/support/parallel.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice {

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
        vectors_(3 * width_ + (edge_uses.empty() ? 0 : walk_.sources.size() * most_lanes)),
        firsts_(walk_.states()),
        state_{.posteriors = vectors_.data(),
               .spare = vectors_.data() + width_,
               .history = nullptr,
               .sets = &sets,
               .sums = nullptr,
               .table_uses = table_uses,
               .arc_uses = edge_uses.empty() ? nullptr : vectors_.data() + 3 * width_,
               .starts = vectors_.data() + 2 * width_} {}

  void run(std::span<const std::size_t> blocks,
           const std::function<void(const posterior_rows&)>& visit) {
    std::vector<std::size_t> sorted(blocks.begin(), blocks.end());
    std::ranges::stable_sort(sorted, {},
                             [&](std::size_t block) { return graph_.blocks()[block].steps; });
    for (std::size_t first = 0; first < sorted.size(); first += most_lanes) {
      check_stop();
      run_lanes(std::span(sorted).subspan(first, std::min(most_lanes, sorted.size() - first)),
                visit);
    }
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
    lanes.advance([&](std::size_t lane) { return passes_.checkpoints_[1]->entry(blocks[lane]); },
                  sparse_lanes::history, window);
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
      if (std::isinf(lanes.gain(lane))) passes_.report_impossible_letter();
      if (lanes.ends_chain(lane) && graph_.blocks().ends_chain(blocks[lane]))
        passes_.log_totals_[graph_.blocks()[blocks[lane]].chain] = lanes.gain(lane);
    }
    thread_local aligned_doubles sums;
    grow(sums, (visit ? std::min(window, lanes.steps()) : 0) * sets * most_lanes + 1);
    std::fill_n(state_.posteriors, width_, 0);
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
  }

  void share_window(const sparse_lanes& lanes, std::size_t from, std::size_t to) {
    while (to > from) {
      std::size_t stop = from;
      for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
        if (lanes.steps(lane) == to) start_lane(lanes, lane);
        if (lanes.steps(lane) < to) stop = std::max(stop, lanes.steps(lane));
      }
      sparse_kernels_for(lanes.math())
          .share_back(walk_, graph_.weights(direction::backward, lanes.math()), lanes.letters(),
                      state_, stop, to);
      to = stop;
    }
  }

  /// Gives each state the posterior of being the first in the block, or else the first after the
  /// letter before the block.
  void start_lane(const sparse_lanes& lanes, std::size_t lane) {
    const std::span<const double> behind = lanes.exit(lane);
    terms_.clear();
    states_.clear();
    const auto add = [&](std::size_t state, double log_weight) {
      if (state == behind.size() || std::isinf(behind[state] + log_weight)) return;
      terms_.push_back(behind[state] + log_weight);
      states_.push_back(state);
    };
    const double* const ahead = passes_.checkpoints_[0]->entry(lanes.block(lane));
    for (std::size_t state = 0; state < behind.size(); ++state) {
      const edge_walk::way_in& in = walk_.ways_in[state];
      if (lanes.ends_chain(lane)) {
        add(state, graph_.log_finish(direction::backward)[state]);
      } else if (!in.silent) {
        for (std::size_t arc = in.first_arc; arc < in.first_arc + in.degree; ++arc)
          add(walk_.source(arc), walk_.log_weights[arc] + ahead[state]);
      }
    }
    const double largest = std::ranges::max(terms_);
    for (double& term : terms_) term -= largest;
    terms_.resize((terms_.size() / most_lanes + 1) * most_lanes, -HUGE_VAL);
    take_exponentials(terms_);
    const double total = std::accumulate(terms_.begin(), terms_.end(), 0.0);
    for (std::size_t k = 0; k < states_.size(); ++k) {
      state_.posteriors[states_[k] * most_lanes + lane] += terms_[k] / total;
      if (lanes.ends_chain(lane)) firsts_[states_[k]] += terms_[k] / total;
    }
  }

  void count_edges() const {
    const auto over_lanes = [](const double* packs, std::size_t k) {
      return std::accumulate(packs + k * most_lanes, packs + (k + 1) * most_lanes, 0.0);
    };
    for (std::size_t arc = 0; arc < walk_.edges.size(); ++arc) {
      if (walk_.edges[arc] != edge_walk::none)
        edge_uses_[walk_.edges[arc]] += over_lanes(state_.arc_uses, arc);
    }
    std::vector<double> lasts(walk_.states());
    for (std::size_t state = 0; state < lasts.size(); ++state)
      lasts[state] = over_lanes(state_.starts, state);
    walk_.count_openings(lasts, edge_uses_);
    graph_.walk(direction::forward).count_openings(firsts_, edge_uses_);
  }

  sparse_posteriors& passes_;
  const sparse_trellis& graph_;
  const edge_walk& walk_;
  std::size_t width_;
  std::span<double> edge_uses_;
  aligned_doubles vectors_;
  std::vector<double> firsts_;
  share_state state_;
  std::vector<double> terms_;
  std::vector<std::size_t> states_;
};

sparse_posteriors::sparse_posteriors(const sparse_trellis& graph)
    : graph_(&graph), log_totals_(graph.blocks().chain_count()) {
  parallel_for(2, [&](std::size_t way) {
    checkpoints_[way].emplace(graph.recurrence(static_cast<direction>(way)), true);
  });
  if (checkpoints_[0]->dead_block()) report_impossible_letter();
  for (std::size_t chain = 0; chain < log_totals_.size(); ++chain) {
    if (!graph.blocks().ends_chain(graph.blocks().first_block(chain)))
      log_totals_[chain] = checkpoints_[0]->log_total(chain);
  }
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

sparse_counts sparse_posteriors::counts() {
  std::vector<std::uint32_t> set_of = graph_->moves().columns;
  for (std::uint32_t& column : set_of) {
    if (column != automaton::no_column) column = graph_->places()[column] / most_lanes;
  }
  const state_sets columns(set_of, graph_->row_size() / most_lanes);
  return count_in_tasks(*graph_, [&](std::span<const std::size_t> blocks, sparse_counts& own) {
    std::vector<double*> tables(own.tables.size());
    std::ranges::transform(own.tables, tables.begin(), [](auto& table) { return table.data(); });
    task(*this, columns, own.edges, tables.data()).run(blocks, {});
  });
}

sparse_expectation expect(const sparse_trellis& graph) {
  sparse_posteriors passes(graph);
  sparse_expectation result{0, passes.counts()};
  result.log_total = static_cast<double>(
      std::accumulate(passes.log_totals().begin(), passes.log_totals().end(), 0.0L));
  return result;
}

}  // namespace dnadice
