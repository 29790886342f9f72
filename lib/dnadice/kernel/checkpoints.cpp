#include "dnadice/kernel/checkpoints.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "dnadice/support/parallel.hpp"

namespace dnadice {

struct checkpoints::stretch {
  std::size_t first;  ///< In the direction of travel.
  std::size_t blocks;
  std::vector<double> assumed;  ///< The entry that it last ran from; empty at a chain's start.
  std::size_t repaired = 0;     ///< Blocks that it ran again.
};

checkpoints::checkpoints(const trellis& graph, options settings)
    : graph_(&graph), settings_(std::move(settings)) {
  std::vector<stretch> stretches = cut_stretches();
  if (stretches.empty()) return;
  exits_.resize(graph.steps().block_count() * graph.plan().stride);
  gains_.resize(graph.steps().block_count());

  // Stretches of like length share a bundle.
  std::vector<stretch*> parts(stretches.size());
  std::ranges::transform(stretches, parts.begin(), [](stretch& part) { return &part; });
  const auto longer = [&](const stretch* a, const stretch* b) {
    return std::pair(a->blocks, graph.steps()[a->first].steps) >
           std::pair(b->blocks, graph.steps()[b->first].steps);
  };
  if (!std::ranges::is_sorted(parts, longer)) std::ranges::stable_sort(parts, longer);
  run_in_parallel(parts, false);

  std::erase_if(parts, [&](stretch* part) { return !adopt_true_entry(*part); });
  run_in_parallel(parts, true);

  // A repair that never met has changed the entry of the next stretch.
  for (stretch& part : stretches) {
    if (adopt_true_entry(part)) run(std::array{&part}, true);
    longest_repair_ = std::max(longest_repair_, part.repaired);
  }
}

std::vector<checkpoints::stretch> checkpoints::cut_stretches() const {
  const tape& steps = graph_->steps();
  const chain_plan& plan = graph_->plan();
  // Enough bundles for many threads, as long as each stretch dwarfs its repair.
  constexpr std::size_t shortest_letters = 200'000;
  constexpr std::size_t most_bundles = 256;
  const std::size_t lane_blocks = (steps.block_count() + plan.lanes() - 1) / plan.lanes();
  const std::size_t bundles =
      std::clamp<std::size_t>(lane_blocks * plan.block_steps * plan.word / shortest_letters / 2 * 2,
                              plan.unrolled ? 1 : 2, most_bundles);
  const std::size_t longest = std::max<std::size_t>(4, (lane_blocks + bundles - 1) / bundles);

  const double* guess = graph_->origin(direction::backward);
  std::vector<stretch> stretches;
  for (std::size_t chain = 0; chain < steps.chains().size(); ++chain) {
    const std::size_t blocks = steps.first_block(chain + 1) - steps.first_block(chain);
    if (blocks == 1 && settings_.entries_only) continue;
    const std::size_t parts = graph_->may_forget() ? (blocks + longest - 1) / longest : 1;
    for (std::size_t k = 0, done = 0; k < parts; ++k) {
      const std::size_t first =
          forwards() ? steps.first_block(chain) + done : steps.first_block(chain + 1) - 1 - done;
      stretch& part = stretches.emplace_back(stretch{first, (blocks - done) / (parts - k), {}});
      if (k > 0) part.assumed.assign(guess, guess + plan.stride);
      done += part.blocks;
    }
  }
  return stretches;
}

/// Whether the stretch must run again, from the entry that it now holds.
bool checkpoints::adopt_true_entry(stretch& part) const {
  if (part.assumed.empty() || graph_->agree(part.assumed.data(), entry(part.first))) return false;
  std::copy_n(entry(part.first), part.assumed.size(), part.assumed.begin());
  return true;
}

void checkpoints::run(std::span<stretch* const> parts, bool until_met) {
  std::array<stretch*, chain_plan::most_lanes> active{};
  std::array<std::size_t, chain_plan::most_lanes> blocks{};
  std::ranges::copy(parts, active.begin());
  const std::size_t stride = graph_->plan().stride;
  for (std::size_t done = 0, count = parts.size(); count > 0; ++done) {
    for (std::size_t lane = 0; lane < count; ++lane)
      blocks[lane] = forwards() ? active[lane]->first + done : active[lane]->first - done;
    bundle& lanes = bundle::load(*graph_, std::span(blocks).first(count));
    lanes.advance(settings_.way, static_cast<bool>(settings_.visit), [&](std::size_t lane) {
      return done == 0 && !active[lane]->assumed.empty() ? active[lane]->assumed.data()
                                                         : entry(blocks[lane]);
    });
    count = 0;
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
      gains_[blocks[lane]] = lanes.gain(lane);
      active[lane]->repaired += until_met ? 1 : 0;
      if (until_met && graph_->agree(exit(blocks[lane]), lanes.exit(lane))) continue;
      std::copy_n(lanes.exit(lane), stride, &exits_[blocks[lane] * stride]);
      if (done + 1 < active[lane]->blocks) active[count++] = active[lane];
    }
    if (settings_.visit) settings_.visit(lanes);
  }
}

void checkpoints::run_in_parallel(const std::vector<stretch*>& parts, bool until_met) {
  const std::size_t lanes = graph_->plan().lanes();
  parallel_for((parts.size() + lanes - 1) / lanes, [&](std::size_t task) {
    run(std::span(parts).subspan(task * lanes, std::min(lanes, parts.size() - task * lanes)),
        until_met);
  });
}

const double* checkpoints::entry(std::size_t block) const {
  const tape& steps = graph_->steps();
  if (forwards() ? steps.starts_chain(block) : steps.ends_chain(block))
    return graph_->origin(settings_.way);
  return exit(forwards() ? block - 1 : block + 1);
}

void checkpoints::replay(bundle& lanes) const {
  lanes.advance(settings_.way, true, [&](std::size_t lane) { return entry(lanes.block(lane)); });
}

double checkpoints::log_total(std::size_t chain) const {
  const std::size_t first = graph_->steps().first_block(chain);
  const std::size_t end = graph_->steps().first_block(chain + 1);
  long double sum =
      forwards() ? graph_->log_total(exit(end - 1)) : graph_->math().to_log(exit(first)[0]);
  for (std::size_t block = first; block < end; ++block) sum += gains_[block];
  return static_cast<double>(sum);
}

void checkpoints::require_possible() const {
  const auto dead = std::ranges::find_if(gains_, [](double gain) { return std::isinf(gain); });
  if (dead == gains_.end()) return;
  bundle& lanes =
      bundle::load(*graph_, std::array{static_cast<std::size_t>(dead - gains_.begin())});
  replay(lanes);
  dnadice::require_possible(*graph_, lanes);
}

void require_possible(const trellis& graph, const bundle& lanes) {
  const chain_plan& plan = graph.plan();
  const double zero = graph.math().zero();
  const auto dead = [&](const double* vector) {
    return std::count(vector, vector + plan.states, zero) ==
           static_cast<std::ptrdiff_t>(plan.states);
  };
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
    if (!std::isinf(lanes.gain(lane))) continue;
    std::size_t step = 0;
    for (const piece& part : graph.steps().pieces(lanes.block(lane))) {
      for (std::uint64_t at = part.first; at < part.end(); at += part.letters, ++step) {
        if (!dead(lanes.after(direction::forward, lane, step))) continue;
        std::size_t letters = 1;
        for (; letters < part.letters; ++letters) {
          std::vector<double> reached(plan.stride, zero);
          const token prefix =
              graph.steps().words().part(lanes.tokens(lane)[step], part.letters, 0, letters);
          graph.kernels().add_product(lanes.before(direction::forward, lane, step), 1,
                                      graph.matrix(prefix), plan.stride, reached.data());
          if (dead(reached.data())) break;
        }
        throw impossible_letter{at + letters - 1};
      }
    }
  }
}

}  // namespace dnadice
