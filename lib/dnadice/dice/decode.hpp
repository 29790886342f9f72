#pragma once

// What hmm/ answers for a hidden Markov model, for dice that are picked for a window or a record.
// Dice that are picked for each letter are answered there, through `mixture::as_hmm`.

#include "dnadice/dice/mixture.hpp"
#include "dnadice/hmm/segment.hpp"

namespace dnadice::dice {

/// For each record: −∞ if it is impossible.
std::vector<double> log_likelihoods(const mixture& model, const genome& source);
std::vector<double> viterbi_scores(const mixture& model, const genome& source);

enum class decoding {
  best_die,    ///< Of equally good ones, the first.
  best_label,  ///< The one whose dice together are most probable.
  sample,
};

/// The maximal runs of one label, with their mass. An impossible record is an error.
void decode(const mixture& model, const genome& source, decoding method, std::uint64_t seed,
            const hmm::segment_sink& sink);

/// As `hmm::binned_posteriors`.
void binned_posteriors(const mixture& model, const genome& source,
                       std::span<const std::size_t> labels, std::uint64_t bin,
                       const hmm::segment_sink& sink);

}  // namespace dnadice::dice
