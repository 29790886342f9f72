#pragma once

#include "dnadice/hmm/decoding/rings.hpp"
#include "dnadice/hmm/training/expectation.hpp"

namespace dnadice::hmm {

/// The E-step over one turn of each of some rings. It says nothing of how a path starts.
class ring_counter {
 public:
  /// For each record: whether `chains` have all of it, and the model reads it as a ring.
  static std::vector<bool> rings_among(const model& structure, const genome& source,
                                       std::span<const contig> chains);

  ring_counter(const model& structure, const genome& source, const std::vector<bool>& rings,
               chain_job job, std::span<const constrained_span> constraints);
  ring_counter(const ring_counter&) = delete;

  counts operator()(const model& hmm) const;

 private:
  std::vector<bool> recurrent_;
  unrolled_rings rings_;
  counter unrolled_;
  counter margins_;
};

}  // namespace dnadice::hmm
