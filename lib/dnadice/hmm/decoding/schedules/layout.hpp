#pragma once

#include <span>
#include <vector>

#include "dnadice/hmm/constraints.hpp"
#include "dnadice/hmm/model.hpp"
#include "dnadice/kernel/blocks/block_list.hpp"
#include "dnadice/kernel/job.hpp"
#include "dnadice/sequence/genome.hpp"

namespace dnadice::hmm {

/// A job on a genome, which must outlive it.
struct layout {
  const genome* source;
  chain_job job;
  std::span<const contig> chains = source->contigs;    ///< Contigs or parts of them, in order.
  std::span<const constrained_span> constraints = {};  ///< Sorted, and not overlapping.

  /// Some letters of a chain, as a part of its contig.
  contig letters(std::size_t chain, std::uint64_t first, std::uint64_t count) const {
    return {chains[chain].record, chains[chain].start + first - chains[chain].first, first, count};
  }
  contig letters(const block& own) const { return letters(own.chain, own.first, own.letters); }

  /// Calls `work`, and turns an impossible letter into an error with its record and position.
  auto naming_impossible_letters(const auto& work) const {
    try {
      return work();
    } catch (const impossible_letter& letter) {
      fail_at(letter.index);
    }
  }
  [[noreturn]] void fail_at(std::uint64_t index) const;
};

/// The constraints that weigh differently, numbered. Kind 0 is the absence of one.
struct constraint_kinds {
  std::vector<constrained_span> kinds = {{0, 0, 0}};
  std::vector<std::uint16_t> of_spans;

  explicit constraint_kinds(std::span<const constrained_span> spans);
  double weight(std::size_t kind, std::size_t label) const {
    return kinds[kind].allows(label) ? 1 : kinds[kind].violation;
  }
};

}  // namespace dnadice::hmm
