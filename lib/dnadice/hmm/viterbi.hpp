#pragma once

#include <span>
#include <vector>

#include "dnadice/hmm/decoding/compiled_model.hpp"
#include "dnadice/hmm/segment.hpp"

namespace dnadice::hmm {

/// The natural logarithm of each record's probability: −∞ if it is impossible, 0 if it is empty.
std::vector<double> log_likelihoods(const model& hmm, const genome& source);
/// The same for each record's best path alone.
std::vector<double> viterbi_scores(const model& hmm, const genome& source);

/// The maximal runs of one label along the best path. An impossible record is an error.
/// Returns the path's log-probability over all records, bias included.
double decode_viterbi(const model& hmm, const genome& source, const segment_sink& sink,
                      const log_bias& bias = {});
/// The best path's label at each letter of `genome::bases`.
void viterbi_labels(const model& hmm, const genome& source, std::span<std::uint8_t> labels,
                    const log_bias& bias = {});

}  // namespace dnadice::hmm
