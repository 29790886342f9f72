#pragma once

#include <span>

#include "dnadice/hmm/model.hpp"
#include "dnadice/hmm/segment.hpp"

namespace dnadice::hmm {

// `shortest` has the least length of a run of each label, or is empty. A contig that is shorter
// than that may be one run. It is an error if no path has such runs.

/// The most probable path among those whose runs are long enough.
void decode_long_runs(const model& hmm, const genome& source,
                      std::span<const std::uint64_t> shortest, const segment_sink& sink);

/// The possible path with the greatest sum of its labels' posteriors (Käll, Krogh and Sonnhammer
/// 2005).
void decode_posterior(const model& hmm, const genome& source,
                      std::span<const std::uint64_t> shortest, const segment_sink& sink);

}  // namespace dnadice::hmm
