#include "dnadice/kernel/forward_backward.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "dnadice/support/parallel.hpp"

namespace dnadice {
namespace {

/// Each task pushes a table of its own back to the letters, so it should dwarf that work.
std::size_t counting_tasks(const trellis& graph) {
  const chain_plan& plan = graph.plan();
  std::uint64_t steps = 0;
  for (std::size_t block = 0; block < graph.steps().block_count(); ++block)
    steps += graph.steps()[block].steps;
  const std::uint64_t table_cost = plan.factored ? 64 + graph.steps().token_count() / 8
                                                 : graph.steps().token_count() * (plan.stride + 4);
  const std::uint64_t fewest = steps > 20'000 ? 2 : 1;
  return std::bit_floor(std::clamp<std::uint64_t>(steps / (32 * table_cost + 10'000), fewest, 256));
}

}  // namespace

forward_backward::forward_backward(const trellis& graph)
    : graph_(&graph),
      forward_(graph, {.way = direction::forward, .entries_only = true}),
      backward_(graph, {.way = direction::backward, .entries_only = true}),
      log_totals_(graph.steps().chains().size()) {
  forward_.require_possible();
  for (std::size_t chain = 0; chain < log_totals_.size(); ++chain) {
    if (!graph.steps().ends_chain(graph.steps().first_block(chain)))
      log_totals_[chain] = forward_.log_total(chain);
  }
}

histories forward_backward::run(bundle& lanes) {
  const tape& steps = graph_->steps();
  forward_.replay(lanes);
  require_possible(*graph_, lanes);
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
    const std::size_t block = lanes.block(lane);
    if (steps.starts_chain(block) && steps.ends_chain(block)) {
      log_totals_[steps[block].chain] = lanes.gain(lane) + graph_->log_total(lanes.exit(lane));
    }
  }
  backward_.replay(lanes);
  return lanes.join();
}

std::vector<double> log_totals(const trellis& graph) {
  const checkpoints forward(graph, {});
  std::vector<double> totals(graph.steps().chains().size());
  for (std::size_t chain = 0; chain < totals.size(); ++chain)
    totals[chain] = forward.log_total(chain);
  return totals;
}

expectation expect(const trellis& graph) {
  forward_backward passes(graph);
  expectation result{0, graph.weights().zero_counts()};
  const std::size_t blocks = graph.steps().block_count();
  const std::size_t tasks = counting_tasks(graph);
  parallel_in_order(tasks, [&](std::size_t task) {
    std::vector<std::size_t> own(blocks * (task + 1) / tasks - blocks * task / tasks);
    std::iota(own.begin(), own.end(), blocks * task / tasks);
    word_slots slots = graph.empty_slots();
    for_bundles(graph, own, [&](bundle& lanes) {
      const histories rows = passes.run(lanes);
      graph.kernels().accumulate(graph.reading(direction::forward), lanes.run(), rows,
                                 slots.matrices.data(), slots.posteriors.data());
    });
    return [&, counts = graph.expected_counts(std::move(slots))] { result.add_counts(counts); };
  });
  result.log_total = static_cast<double>(
      std::accumulate(passes.log_totals().begin(), passes.log_totals().end(), 0.0L));
  return result;
}

}  // namespace dnadice
