#include "dnadice/kernel/forward_backward.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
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

struct missed_guess {};

}  // namespace

forward_backward::leg::leg(forward_backward& passes, std::span<const std::size_t> blocks)
    : passes_(&passes),
      blocks_(blocks),
      lanes_(std::min(passes.graph_->plan().lanes(), blocks.size())),
      carried_(lanes_ * passes.graph_->plan().stride) {}

/// The longer shares come first, so a lane keeps its number to the end.
std::span<const std::size_t> forward_backward::leg::share(std::size_t lane) const {
  const std::size_t length = size() / lanes_;
  const std::size_t longer = size() % lanes_;
  return blocks_.subspan(lane * length + std::min(lane, longer), length + (lane < longer ? 1 : 0));
}

void forward_backward::leg::carry(bundle& lanes, bool keep_history) {
  const trellis& graph = *passes_->graph_;
  const std::size_t stride = graph.plan().stride;
  lanes.advance(direction::forward, keep_history, [&](std::size_t lane) -> const double* {
    if (passes_->forward_) return passes_->forward_->entry(lanes.block(lane));
    return graph.steps().starts_chain(lanes.block(lane)) ? graph.origin(direction::forward)
                                                         : &carried_[lane * stride];
  });
  std::copy_n(lanes.exit(0), lanes.size() * stride, carried_.begin());
}

void forward_backward::leg::warm_up() {
  const trellis& graph = *passes_->graph_;
  const std::size_t stride = graph.plan().stride;
  std::array<std::size_t, chain_plan::most_lanes> blocks{};
  for (std::size_t lane = 0; lane < lanes_; ++lane)
    std::copy_n(graph.origin(direction::backward), stride, &carried_[lane * stride]);
  for (std::size_t back = passes_->warm_up_blocks_; back > 0; --back) {
    for (std::size_t lane = 0; lane < lanes_; ++lane)
      blocks[lane] = std::max(share(lane).front(), back) - back;
    carry(bundle::load(graph, std::span(blocks).first(lanes_)), false);
  }
  guesses_ = carried_;
}

void forward_backward::leg::run(const std::function<void(const bundle&, const histories&)>& visit) {
  const trellis& graph = *passes_->graph_;
  const tape& steps = graph.steps();
  if (!passes_->forward_) warm_up();
  std::array<std::size_t, chain_plan::most_lanes> blocks{};
  for (std::size_t done = 0; done * lanes_ < size(); ++done) {
    const std::size_t count = std::min(lanes_, size() - done * lanes_);
    for (std::size_t lane = 0; lane < count; ++lane) blocks[lane] = share(lane)[done];
    bundle& lanes = bundle::load(graph, std::span(blocks).first(count));
    carry(lanes, true);
    require_possible(graph, lanes);
    for (std::size_t lane = 0; lane < count; ++lane) {
      if (!steps.starts_chain(blocks[lane]) || !steps.ends_chain(blocks[lane])) continue;
      passes_->log_totals_[steps[blocks[lane]].chain] =
          lanes.gain(lane) + graph.log_total(lanes.exit(lane));
    }
    passes_->backward_.replay(lanes);
    visit(lanes, lanes.join());
  }
}

/// Whether each lane's guess was the exit of the lane before. Leaves the last exit in `previous`.
bool forward_backward::leg::follows(std::vector<double>& previous) const {
  const trellis& graph = *passes_->graph_;
  for (std::size_t lane = 0; lane < lanes_; ++lane) {
    const std::size_t at = lane * previous.size();
    if (!graph.steps().starts_chain(share(lane).front()) &&
        !graph.agree(previous.data(), &guesses_[at]))
      return false;
    std::copy_n(&carried_[at], previous.size(), previous.begin());
  }
  return true;
}

forward_backward::forward_backward(const trellis& graph)
    : graph_(&graph),
      backward_(graph, {.way = direction::backward, .entries_only = true}),
      warm_up_blocks_(2 * backward_.longest_repair() + 1),
      log_totals_(graph.steps().chains().size()) {
  for (std::size_t chain = 0; chain < log_totals_.size(); ++chain) {
    if (graph.steps().ends_chain(graph.steps().first_block(chain))) continue;
    log_totals_[chain] = backward_.log_total(chain);
    if (std::isinf(log_totals_[chain])) report_impossible_letter();
  }
}

/// Lanes meet impossible letters in no order, and users want the first.
void forward_backward::report_impossible_letter() const {
  checkpoints(*graph_, {}).require_possible();
}

void forward_backward::sweep(std::span<const std::size_t> blocks, std::size_t tasks,
                             const std::function<std::function<void()>(leg&)>& work) {
  tasks = std::min(tasks, blocks.size());
  std::size_t done = 0;
  std::vector<double> previous(graph_->plan().stride);
  const auto run_the_rest = [&] {
    parallel_in_order(tasks - done, [&, first_task = done](std::size_t later) {
      const std::size_t first = blocks.size() * (first_task + later) / tasks;
      const std::size_t end = blocks.size() * (first_task + later + 1) / tasks;
      leg own(*this, blocks.subspan(first, end - first));
      std::function<void()> finish = work(own);
      return [&, own = std::move(own), finish = std::move(finish)] {
        if (!forward_ && !own.follows(previous)) throw missed_guess{};
        finish();
        ++done;
      };
    });
  };
  bool guessing = graph_->may_forget() && blocks.size() == graph_->steps().block_count() &&
                  2 * warm_up_blocks_ * graph_->plan().lanes() * tasks <= blocks.size();
  while (done < tasks) {
    if (!guessing) forward_.emplace(*graph_, checkpoints::options{.entries_only = true});
    try {
      run_the_rest();
    } catch (const missed_guess&) {
      guessing = false;
    } catch (const impossible_letter&) {
      report_impossible_letter();
      throw;
    }
  }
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
  passes.sweep(graph.steps().all_blocks(), counting_tasks(graph), [&](forward_backward::leg& leg) {
    word_slots slots = graph.empty_slots();
    leg.run([&](const bundle& lanes, const histories& rows) {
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
