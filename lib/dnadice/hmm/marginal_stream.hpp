#pragma once

#include <numeric>
#include <optional>

#include "dnadice/hmm/compiled_model.hpp"
#include "dnadice/kernel/marginals.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::hmm {

inline std::vector<std::size_t> all_blocks(const tape& steps) {
  std::vector<std::size_t> blocks(steps.block_count());
  std::iota(blocks.begin(), blocks.end(), 0);
  return blocks;
}

/// The letters of a block, as a part of its contig.
inline contig letters_of(const tape& steps, std::size_t block) {
  const contig& chain = steps.chains()[steps[block].chain];
  const std::uint64_t first = steps.first_letter(block);
  return {chain.record, chain.start + first - chain.first, first, steps.letter_count(block)};
}

/// Runs forward–backward with the states of `label` marked. Groups of `blocks` go through
/// `collect(result, marginals)` in parallel, and their results to `consume` in order.
template <class Result>
void stream_marginals(const model& hmm, const compiled_model& compiled,
                      std::optional<std::size_t> label, const std::vector<std::size_t>& blocks,
                      const auto& collect, const auto& consume) {
  const std::vector<std::size_t> labels = hmm.label_of_states();
  const auto is_marked = [&](std::size_t symbol, std::size_t slot) {
    const std::vector<std::size_t>& states =
        compiled.states_after(compiled.steps().symbols()[symbol]);
    return slot < states.size() && labels[states[slot]] == label;
  };
  const std::size_t group =
      (compiled.steps().plan().unrolled ? 4 : 1) * compiled.steps().plan().lanes();
  std::size_t consumed = 0;  // A second try, with more range, goes on from here.
  const auto attempt = [&](arithmetic math) {
    const trellis graph = compiled.weigh(hmm, math);
    forward_backward passes(graph);
    const std::optional<marked_table> marks =
        label ? std::optional(marked_table(graph, is_marked)) : std::nullopt;
    const std::span<const std::size_t> rest = std::span(blocks).subspan(consumed);
    parallel_in_order((rest.size() + group - 1) / group, [&](std::size_t task) {
      const auto own = rest.subspan(task * group, std::min(group, rest.size() - task * group));
      Result result;
      for_marginals(graph, passes, marks ? &*marks : nullptr, own,
                    [&](const block_marginals& block) { collect(result, block); });
      return [&, own, result = std::move(result)] {
        consume(result);
        consumed += own.size();
      };
    });
  };
  compiled.naming_impossible_letters([&] { with_enough_range(attempt); });
}

}  // namespace dnadice::hmm
