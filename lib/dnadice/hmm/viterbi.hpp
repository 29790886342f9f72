#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "dnadice/hmm/model.hpp"
#include "dnadice/hmm/segment.hpp"

namespace dnadice::hmm {

/// The natural logarithm of each record's probability: −∞ if it is impossible, 0 if it is empty.
/// That of a ring is for one turn, given the letters before it.
std::vector<double> log_likelihoods(const model& hmm, const genome& source);
/// The same for each record's best path alone.
std::vector<double> viterbi_scores(const model& hmm, const genome& source);

/// Additions to the natural logarithm of a path's probability.
struct log_bias {
  double change = 0;  ///< For each letter whose label or strand is not that of the letter before.
  std::vector<double> states = {};  ///< For each letter that a state emits. May be empty.
};

/// The maximal runs of one label and strand along the best path. An impossible record is an error.
/// Returns the path's log-probability over all records, bias included; for rings, that of the
/// letters as they are unrolled.
double decode_viterbi(const model& hmm, const genome& source, const segment_sink& sink,
                      const log_bias& bias = {});

/// The best path's state at each letter of `genome::bases` or `genome::symbols`; or its label, if
/// there are at most 256.
void viterbi_states(const model& hmm, const genome& source, std::span<std::uint16_t> states);
void viterbi_labels(const model& hmm, const genome& source, std::span<std::uint8_t> labels);

}  // namespace dnadice::hmm
