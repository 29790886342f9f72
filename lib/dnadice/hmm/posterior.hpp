#pragma once

#include <functional>
#include <span>

#include "dnadice/hmm/model.hpp"
#include "dnadice/hmm/segment.hpp"

namespace dnadice::hmm {

/// Receives consecutive letters of a contig, in order, with a row of probabilities for each.
using posterior_sink = std::function<void(const contig& letters, std::span<const double> rows)>;

/// The probability that a letter's state lies in each of `count` sets. `set_of_states` has each
/// state's set, or `absent`.
void set_posteriors(const model& hmm, const genome& source,
                    std::span<const std::size_t> set_of_states, std::size_t count,
                    const posterior_sink& sink);
/// The same for each state, and for each label.
void state_posteriors(const model& hmm, const genome& source, const posterior_sink& sink);
void label_posteriors(const model& hmm, const genome& source, const posterior_sink& sink);

/// The mass of a label in each bin. Bins lie at multiples of `bin`, and are cut short by gaps.
void binned_posteriors(const model& hmm, const genome& source, std::size_t label, std::uint64_t bin,
                       const segment_sink& sink);
/// The same for several distinct labels in one pass: each bin comes once for each, in one batch.
void binned_posteriors(const model& hmm, const genome& source, std::span<const std::size_t> labels,
                       std::uint64_t bin, const segment_sink& sink);

/// The maximal runs of letters at which a label's probability exceeds `threshold`, with their mass.
std::vector<segment> likely_runs(const model& hmm, const genome& source, std::size_t label,
                                 double threshold);

// The segments below are sorted, and do not overlap.

/// Sets the mass of each segment.
void weigh_segments(const model& hmm, const genome& source, std::span<segment> segments);
/// Passes on what a decoder finds, with its mass. Small models hold few segments at a time.
void decode_with_mass(const model& hmm, const genome& source, const decoder& decode,
                      const segment_sink& sink);

/// Sets the log-odds of each segment: the natural logarithm of the probability of its letters,
/// given a visit to its label and strand that lasts so long, less the same within the `background`
/// label. For labels of one state each, that is the sum of the logarithms of the emissions' ratios.
void score_segments(const model& hmm, const genome& source, std::size_t background,
                    std::span<segment> segments);

}  // namespace dnadice::hmm
