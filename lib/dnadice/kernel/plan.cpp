#include "dnadice/kernel/plan.hpp"

#include <algorithm>
#include <bit>

namespace dnadice {
namespace {

constexpr std::size_t longest_word = 7;
constexpr std::size_t largest_unrolled = 16;

bool needs_one_table(chain_job job) {
  return job == chain_job::likelihood || job == chain_job::best_path;
}

/// The size of one table of matrices at which a job still runs from a 1 MB second-level cache.
std::size_t table_budget(chain_job job) {
  return std::size_t{needs_one_table(job) ? 512U : 256U} << 10;
}

std::size_t word_count(const chain_demand& demand, std::size_t letters) {
  return std::size_t{1} << (2 * (demand.context + letters));
}

std::size_t table_bytes(const chain_demand& demand, std::size_t stride, std::size_t letters) {
  return word_count(demand, letters) * stride * stride * sizeof(double);
}

/// The length that takes the fewest steps, where a table entry costs some steps for each state.
std::size_t best_word(const chain_demand& demand, std::size_t stride) {
  if (demand.job == chain_job::letter_by_letter) return 1;
  const std::size_t entry_cost =
      (demand.job == chain_job::best_path ? 12 : 4) * stride * demand.classes;
  const auto cost = [&](std::size_t word) {
    return demand.letters / word + word_count(demand, word) * entry_cost;
  };
  std::size_t word = 1;
  while (word < longest_word && cost(word + 1) < cost(word) &&
         table_bytes(demand, stride, word + 1) <= table_budget(demand.job)) {
    ++word;
  }
  return word;
}

}  // namespace

chain_plan plan_chain(const chain_demand& demand) {
  chain_plan plan{};
  plan.states = demand.states;
  plan.context = demand.context;
  plan.classes = demand.classes;
  plan.tile = std::max<std::size_t>(2, std::bit_ceil(demand.states));
  plan.unrolled =
      demand.states <= largest_unrolled && table_bytes(demand, plan.tile, 1) <= (1 << 20);
  const bool sparse = !plan.unrolled && demand.edges * 8 <= demand.states * demand.states;
  if (!plan.unrolled) plan.tile = sparse || demand.states <= largest_unrolled ? 8 : 32;
  plan.stride = (demand.states + plan.tile - 1) / plan.tile * plan.tile;
  plan.word = sparse ? 1 : best_word(demand, plan.stride);
  // A large matrix loads slowly. Short words gain less than one matrix that all lanes share.
  if (!plan.unrolled && (plan.word < 3 || !needs_one_table(demand.job))) plan.word = 1;
  plan.factored = !plan.unrolled && plan.word == 1;
  plan.block_steps = plan.stride <= 4 ? 512 : std::max<std::size_t>(256, 8 * plan.stride);
  return plan;
}

}  // namespace dnadice
