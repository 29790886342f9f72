#pragma once

#include <functional>
#include <span>

#include "dnadice/hmm/model.hpp"
#include "dnadice/hmm/segment.hpp"

namespace dnadice::hmm {

/// Receives consecutive letters of a contig, and the probability of each state at each of them.
using posterior_sink = std::function<void(const contig& letters, std::span<const double> rows)>;
void state_posteriors(const model& hmm, const genome& source, const posterior_sink& sink);

/// The mass of a label in each bin. Bins lie at multiples of `bin`, and are cut short by gaps.
void binned_posteriors(const model& hmm, const genome& source, std::size_t label, std::uint64_t bin,
                       const segment_sink& sink);

/// The maximal runs of letters at which a label's probability exceeds `threshold`, with their mass.
std::vector<segment> likely_runs(const model& hmm, const genome& source, std::size_t label,
                                 double threshold);

/// Sets the mass of each segment. They are sorted, and do not overlap.
void weigh_segments(const model& hmm, const genome& source, std::span<segment> segments);

}  // namespace dnadice::hmm
