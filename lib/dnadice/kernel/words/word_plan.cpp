#include "dnadice/kernel/words/word_plan.hpp"

#include <unistd.h>

#include <algorithm>
#include <bit>

#include "dnadice/support/error.hpp"

namespace dnadice {
namespace {

constexpr std::size_t word_bits = 14;
constexpr std::size_t largest_unrolled = 16;

bool needs_one_table(chain_job job) {
  return job == chain_job::likelihood || job == chain_job::best_path;
}

/// Beyond 1 MB, longer words gain too little to pay for their tables.
std::size_t second_level_cache() {
  constexpr long usual = 1 << 20;
#ifdef _SC_LEVEL2_CACHE_SIZE
  static const long found = sysconf(_SC_LEVEL2_CACHE_SIZE);
  if (found > 0) return std::clamp(found, usual / 4, usual);
#endif
  return usual;
}

/// The size of one table of matrices at which a job still runs from that cache.
std::size_t table_budget(chain_job job) {
  return second_level_cache() / (needs_one_table(job) ? 2 : 4);
}

std::size_t word_count(const word_demand& demand, std::size_t letters) {
  return std::size_t{1} << (demand.bits * (demand.context + letters));
}

std::size_t table_bytes(const word_demand& demand, std::size_t stride, std::size_t letters) {
  return word_count(demand, letters) * stride * stride * sizeof(double);
}

/// The length that takes the fewest steps, where a table entry costs some steps for each state.
std::size_t best_word(const word_demand& demand, std::size_t stride) {
  if (demand.job == chain_job::letter_by_letter || demand.job == chain_job::walk_back) return 1;
  const std::size_t entry_cost =
      (demand.job == chain_job::best_path ? 12 : 4) * stride * demand.classes;
  const auto cost = [&](std::size_t word) {
    return demand.letters / word + word_count(demand, word) * entry_cost;
  };
  std::size_t word = 1;
  while (word < word_bits / demand.bits && cost(word + 1) < cost(word) &&
         table_bytes(demand, stride, word + 1) <= table_budget(demand.job)) {
    ++word;
  }
  return word;
}

}  // namespace

word_plan plan_words(const word_demand& demand) {
  if (demand.states > word_plan::most_states)
    throw error("word tables take at most {} states", word_plan::most_states);
  word_plan plan{};
  plan.bits = demand.bits;
  plan.states = demand.states;
  plan.context = demand.context;
  plan.classes = demand.classes;
  plan.tile = std::max<std::size_t>(2, std::bit_ceil(demand.states));
  plan.unrolled =
      demand.states <= largest_unrolled && table_bytes(demand, plan.tile, 1) <= (1 << 20);
  const bool banded = !plan.unrolled && demand.banded;
  if (!plan.unrolled)
    plan.tile = banded || demand.triangular || demand.states <= largest_unrolled ? 8 : 32;
  plan.stride = (demand.states + plan.tile - 1) / plan.tile * plan.tile;
  plan.word = banded ? 1 : best_word(demand, plan.stride);
  // A large matrix loads slowly. Short words gain less than one matrix that all lanes share.
  if (!plan.unrolled && (plan.word < 3 || !needs_one_table(demand.job))) plan.word = 1;
  plan.factored = !plan.unrolled && plan.word == 1;
  plan.block_steps = plan.stride <= 4 ? 512 : std::max<std::size_t>(256, 8 * plan.stride);
  // Counts keep three tables in the cache, which leaves a quarter of it for the two histories.
  const std::size_t step_bytes = 2 * plan.lanes() * plan.stride * sizeof(double);
  if (plan.word > 1 && !needs_one_table(demand.job))
    plan.block_steps = std::min(plan.block_steps, table_budget(demand.job) / step_bytes);
  return plan;
}

}  // namespace dnadice
