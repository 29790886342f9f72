#pragma once

#include <optional>

#include "dnadice/hmm/decoding/compiled_model.hpp"
#include "dnadice/kernel/marginals.hpp"

namespace dnadice::hmm {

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
  // Long legs dwarf their warm-up, but a result for each letter would fill the memory.
  const chain_plan& plan = compiled.steps().plan();
  const std::size_t group = (plan.word > 1 ? 96 : plan.unrolled ? 4 : 1) * plan.lanes();
  std::size_t consumed = 0;  // A second try, with more range, goes on from here.
  const auto attempt = [&](arithmetic math) {
    const trellis graph = compiled.weigh(hmm, math);
    forward_backward passes(graph);
    const std::optional<marked_table> marks =
        label ? std::optional(marked_table(graph, is_marked)) : std::nullopt;
    const std::span<const std::size_t> rest = std::span(blocks).subspan(consumed);
    passes.sweep(rest, (rest.size() + group - 1) / group, [&](forward_backward::leg& leg) {
      std::vector<Result> results(plan.lanes());
      for_marginals(graph, leg, marks ? &*marks : nullptr,
                    [&](const block_marginals& block) { collect(results[block.lane()], block); });
      return [&, size = leg.size(), results = std::move(results)] {
        for (const Result& result : results) consume(result);
        consumed += size;
      };
    });
  };
  compiled.naming_impossible_letters([&] { with_enough_range(attempt); });
}

}  // namespace dnadice::hmm
