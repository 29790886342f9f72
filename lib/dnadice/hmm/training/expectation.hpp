#pragma once

#include <memory>
#include <span>
#include <vector>

#include "dnadice/em/parameters.hpp"
#include "dnadice/hmm/constraints.hpp"
#include "dnadice/hmm/model.hpp"
#include "dnadice/kernel/job.hpp"
#include "dnadice/sequence/genome.hpp"

namespace dnadice::hmm {

using em::counts;

/// The E-step over one genome, which is laid out once for all iterations. Its chains are lines.
class counter {
 public:
  /// `job` is `counts` for the expectation over all paths, or `best_path` to count along that one.
  counter(const model& structure, const genome& source, chain_job job = chain_job::counts,
          std::span<const constrained_span> constraints = {})
      : counter(structure, source, source.contigs, job, constraints) {}
  /// Over `chains` alone: contigs or parts of them, in order.
  counter(const model& structure, const genome& source, std::span<const contig> chains,
          chain_job job, std::span<const constrained_span> constraints);

  /// An impossible record is an error.
  counts operator()(const model& hmm) const;
  /// The same with the uses of `model::weights`, rather than of the parameters.
  counts of_weights(const model& hmm) const;

 private:
  struct part;

  /// The genome is taken a part at a time, which bounds the memory of checkpoints.
  std::vector<std::shared_ptr<const part>> parts_;
};

}  // namespace dnadice::hmm
