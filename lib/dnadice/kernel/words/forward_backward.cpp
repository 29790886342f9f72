#include "dnadice/kernel/words/forward_backward.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "dnadice/support/parallel.hpp"

namespace dnadice {
namespace {

/// Each task pushes a table of its own back to the letters, so it should have much more work than
/// that.
std::size_t counting_tasks(const word_trellis& graph) {
  const word_plan& plan = graph.plan();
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

forward_backward::task::task(forward_backward& passes, std::span<const std::size_t> blocks)
    : passes_(&passes),
      blocks_(blocks),
      lanes_(std::min(passes.graph_->plan().lanes(), blocks.size())),
      carried_(lanes_ * passes.graph_->format().width()) {}

/// The longer shares come first, so a lane keeps its number to the end.
std::span<const std::size_t> forward_backward::task::share(std::size_t lane) const {
  const std::size_t length = size() / lanes_;
  const std::size_t longer = size() % lanes_;
  return blocks_.subspan(lane * length + std::min(lane, longer), length + (lane < longer ? 1 : 0));
}

void forward_backward::task::carry(word_lanes& lanes, bool keep_history) {
  const word_trellis& graph = *passes_->graph_;
  const std::size_t width = graph.format().width();
  lanes.advance(direction::forward, keep_history, [&](std::size_t lane) -> const double* {
    if (passes_->forward_) return passes_->forward_->entry(lanes.block(lane));
    return graph.steps().starts_chain(lanes.block(lane)) ? graph.origin(direction::forward)
                                                         : &carried_[lane * width];
  });
  std::copy_n(lanes.exit(0), lanes.size() * width, carried_.begin());
}

void forward_backward::task::warm_up() {
  const word_trellis& graph = *passes_->graph_;
  const std::size_t width = graph.format().width();
  std::array<std::size_t, most_lanes> blocks{};
  for (std::size_t lane = 0; lane < lanes_; ++lane)
    std::copy_n(graph.origin(direction::backward), width, &carried_[lane * width]);
  for (std::size_t back = passes_->warm_up_blocks_; back > 0; --back) {
    for (std::size_t lane = 0; lane < lanes_; ++lane)
      blocks[lane] = std::max(share(lane).front(), back) - back;
    carry(word_lanes::load(graph, std::span(blocks).first(lanes_)), false);
  }
  guesses_ = carried_;
}

void forward_backward::task::run(
    const std::function<void(const word_lanes&, const histories&)>& visit) {
  const word_trellis& graph = *passes_->graph_;
  const step_list& steps = graph.steps();
  if (!passes_->forward_) warm_up();
  std::array<std::size_t, most_lanes> blocks{};
  for (std::size_t done = 0; done * lanes_ < size(); ++done) {
    const std::size_t count = std::min(lanes_, size() - done * lanes_);
    for (std::size_t lane = 0; lane < count; ++lane) blocks[lane] = share(lane)[done];
    word_lanes& lanes = word_lanes::load(graph, std::span(blocks).first(count));
    carry(lanes, true);
    lanes.require_possible();
    for (std::size_t lane = 0; lane < count; ++lane) {
      if (!steps.starts_chain(blocks[lane]) || !steps.ends_chain(blocks[lane])) continue;
      passes_->log_totals_[steps[blocks[lane]].chain] =
          lanes.gain(lane) + graph.log_total(lanes.exit(lane));
    }
    lanes.replay(*passes_->backward_, direction::backward);
    visit(lanes, lanes.join());
  }
}

/// Whether each lane's guess was the exit of the lane before. Leaves the last exit in `previous`.
bool forward_backward::task::follows(std::vector<double>& previous) const {
  const word_trellis& graph = *passes_->graph_;
  for (std::size_t lane = 0; lane < lanes_; ++lane) {
    const std::size_t at = lane * previous.size();
    if (!graph.steps().starts_chain(share(lane).front()) &&
        !graph.agree(previous.data(), &guesses_[at]))
      return false;
    std::copy_n(&carried_[at], previous.size(), previous.begin());
  }
  return true;
}

forward_backward::forward_backward(const word_trellis& graph)
    : graph_(&graph), log_totals_(graph.steps().chain_count()) {
  // Without guesses each direction is one long stretch, and both are needed.
  parallel_for(graph.may_forget() ? 1 : 2, [&](std::size_t pass) {
    (pass == 0 ? backward_ : forward_)
        .emplace(graph.recurrence(pass == 0 ? direction::backward : direction::forward), true);
  });
  warm_up_blocks_ = 2 * backward_->longest_repair() + 1;
  for (std::size_t chain = 0; chain < log_totals_.size(); ++chain) {
    if (graph.steps().ends_chain(graph.steps().first_block(chain))) continue;
    log_totals_[chain] = graph.log_total(*backward_, direction::backward, chain);
    if (std::isinf(log_totals_[chain])) report_impossible_letter();
  }
}

/// Lanes meet impossible letters in no order, and users want the first.
void forward_backward::report_impossible_letter() const {
  graph_->require_possible(checkpoints(graph_->recurrence(direction::forward)));
}

void forward_backward::sweep(std::span<const std::size_t> blocks, std::size_t tasks,
                             const std::function<std::function<void()>(task&)>& work) {
  tasks = std::min(tasks, blocks.size());
  std::size_t done = 0;
  std::vector<double> previous(graph_->format().width());
  const auto run_the_rest = [&] {
    parallel_in_order(tasks - done, [&, first_task = done](std::size_t later) {
      const std::size_t first = blocks.size() * (first_task + later) / tasks;
      const std::size_t end = blocks.size() * (first_task + later + 1) / tasks;
      task own(*this, blocks.subspan(first, end - first));
      std::function<void()> finish = work(own);
      return [&, own = std::move(own), finish = std::move(finish)] {
        if (!forward_ && !own.follows(previous)) throw missed_guess{};
        finish();
        ++done;
      };
    });
  };
  bool guessing = !forward_ && blocks.size() == graph_->steps().block_count() &&
                  2 * warm_up_blocks_ * graph_->plan().lanes() * tasks <= blocks.size();
  while (done < tasks) {
    if (!guessing && !forward_) forward_.emplace(graph_->recurrence(direction::forward), true);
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

std::vector<double> log_totals(const word_trellis& graph) {
  const checkpoints forward(graph.recurrence(direction::forward));
  std::vector<double> totals(graph.steps().chain_count());
  for (std::size_t chain = 0; chain < totals.size(); ++chain)
    totals[chain] = graph.log_total(forward, direction::forward, chain);
  return totals;
}

dense_expectation expect(const word_trellis& graph) {
  forward_backward passes(graph);
  dense_expectation result{0, graph.weights().zero_counts()};
  passes.sweep(graph.steps().all_blocks(), counting_tasks(graph), [&](forward_backward::task& own) {
    word_slots slots = graph.empty_slots();
    own.run([&](const word_lanes& lanes, const histories& rows) {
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
