#include "dnadice/kernel/blocks/checkpoints.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "dnadice/support/parallel.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice {

struct checkpoints::stretch {
  std::size_t first;  ///< In the direction of travel.
  std::size_t blocks;
  std::vector<double> assumed;   ///< The entry that it last ran from; empty at a chain's start.
  std::size_t repaired = 0;      ///< Blocks that it ran again.
  double correction = HUGE_VAL;  ///< The distance of `assumed` from the entry before it.
};

checkpoints::checkpoints(block_recurrence recurrence, bool entries_only)
    : recurrence_(std::move(recurrence)) {
  const block_list& blocks = *recurrence_.blocks;
  std::vector<stretch> stretches = cut_stretches(entries_only);
  if (stretches.empty()) return;
  exits_.resize((blocks.block_count() - (recurrence_.keeps_last_exits ? 0 : blocks.chain_count())) *
                recurrence_.width);
  gains_.resize(blocks.block_count());

  // Stretches of like length run side by side.
  std::vector<stretch*> parts(stretches.size());
  std::ranges::transform(stretches, parts.begin(), [](stretch& part) { return &part; });
  const auto longer = [&](const stretch* a, const stretch* b) {
    return std::pair(a->blocks, blocks[a->first].steps) >
           std::pair(b->blocks, blocks[b->first].steps);
  };
  if (!std::ranges::is_sorted(parts, longer)) std::ranges::stable_sort(parts, longer);
  run_in_parallel(parts, false);

  // A repair that never meets changes the entry of the next stretch.
  const auto converges = [&](stretch& part) {
    if (part.assumed.empty() || !recurrence_.distance) return true;
    const double before = part.correction;
    part.correction = recurrence_.distance(part.assumed.data(), entry(part.first));
    return part.correction < before / 8;
  };
  std::vector<stretch*> wrong;
  do {
    wrong = parts;
    std::erase_if(wrong,
                  [&](stretch* part) { return !converges(*part) || !adopt_true_entry(*part); });
    run_in_parallel(wrong, true);
  } while (recurrence_.distance && !wrong.empty());

  for (stretch& part : stretches) {
    if (adopt_true_entry(part)) run(std::array{&part}, true);
    longest_repair_ = std::max(longest_repair_, part.repaired);
  }
}

std::vector<checkpoints::stretch> checkpoints::cut_stretches(bool entries_only) const {
  const block_list& all = *recurrence_.blocks;
  // A repair reads the start of each stretch twice, so stretches are made much longer than that.
  constexpr std::size_t shortest_letters = 200'000;
  constexpr std::size_t most_tasks = 256;
  const std::size_t lane_blocks = (all.block_count() + recurrence_.lanes - 1) / recurrence_.lanes;
  const std::size_t tasks =
      std::clamp(lane_blocks * recurrence_.block_letters / shortest_letters / 2 * 2,
                 recurrence_.fewest_tasks, most_tasks);
  const std::size_t longest = std::max<std::size_t>(4, (lane_blocks + tasks - 1) / tasks);

  const double* guess = recurrence_.guess;
  std::vector<stretch> stretches;
  for (std::size_t chain = 0; chain < all.chain_count(); ++chain) {
    const std::size_t blocks = all.first_block(chain + 1) - all.first_block(chain);
    if (blocks == 1 && entries_only) continue;
    const std::size_t parts = guess ? (blocks + longest - 1) / longest : 1;
    for (std::size_t k = 0, done = 0; k < parts; ++k) {
      const std::size_t first =
          forwards() ? all.first_block(chain) + done : all.first_block(chain + 1) - 1 - done;
      stretch& part = stretches.emplace_back(stretch{first, (blocks - done) / (parts - k), {}});
      if (k > 0) part.assumed.assign(guess, guess + recurrence_.width);
      done += part.blocks;
    }
  }
  return stretches;
}

std::size_t checkpoints::place_of(std::size_t block) const {
  if (!recurrence_.keeps_last_exits)
    block -= (*recurrence_.blocks)[block].chain + (forwards() ? 0 : 1);
  return block * recurrence_.width;
}

/// Whether the stretch must run again, from the entry that it now holds.
bool checkpoints::adopt_true_entry(stretch& part) const {
  if (part.assumed.empty() || recurrence_.agree(part.assumed.data(), entry(part.first)))
    return false;
  std::copy_n(entry(part.first), part.assumed.size(), part.assumed.begin());
  return true;
}

void checkpoints::run(std::span<stretch* const> parts, bool until_met) {
  std::array<stretch*, most_lanes> active{};
  std::array<std::size_t, most_lanes> blocks{};
  std::array<double, most_lanes> gains{};
  std::ranges::copy(parts, active.begin());
  const std::size_t width = recurrence_.width;
  std::vector<double> vectors(parts.size() * width);
  for (std::size_t done = 0, count = parts.size(); count > 0; ++done) {
    check_stop();
    for (std::size_t lane = 0; lane < count; ++lane) {
      const stretch& part = *active[lane];
      blocks[lane] = forwards() ? part.first + done : part.first - done;
      std::copy_n(done == 0 && !part.assumed.empty() ? part.assumed.data() : entry(blocks[lane]),
                  width, &vectors[lane * width]);
    }
    recurrence_.advance(std::span(blocks).first(count), vectors.data(), gains.data());
    for (std::size_t lane = 0, ran = std::exchange(count, 0); lane < ran; ++lane) {
      gains_[blocks[lane]] = gains[lane];
      active[lane]->repaired += until_met ? 1 : 0;
      if (!recurrence_.keeps_last_exits &&
          recurrence_.blocks->ends_chain(blocks[lane], recurrence_.way))
        continue;
      if (until_met && recurrence_.agree(exit(blocks[lane]), &vectors[lane * width])) continue;
      std::copy_n(&vectors[lane * width], width, &exits_[place_of(blocks[lane])]);
      if (done + 1 < active[lane]->blocks) active[count++] = active[lane];
    }
  }
}

void checkpoints::run_in_parallel(const std::vector<stretch*>& parts, bool until_met) {
  const std::size_t lanes = recurrence_.lanes;
  parallel_for((parts.size() + lanes - 1) / lanes, [&](std::size_t task) {
    run(std::span(parts).subspan(task * lanes, std::min(lanes, parts.size() - task * lanes)),
        until_met);
  });
}

const double* checkpoints::entry(std::size_t block) const {
  if (recurrence_.blocks->starts_chain(block, recurrence_.way)) return recurrence_.origin;
  return exit(forwards() ? block - 1 : block + 1);
}

double checkpoints::log_total(std::size_t chain, double rest) const {
  const block_list& all = *recurrence_.blocks;
  long double sum = rest;
  for (std::size_t block = all.first_block(chain); block < all.first_block(chain + 1); ++block)
    sum += gains_[block];
  return static_cast<double>(sum);
}

std::optional<std::size_t> checkpoints::dead_block() const {
  const auto dead = std::ranges::find_if(gains_, [](double gain) { return std::isinf(gain); });
  if (dead == gains_.end()) return std::nullopt;
  return dead - gains_.begin();
}

}  // namespace dnadice
