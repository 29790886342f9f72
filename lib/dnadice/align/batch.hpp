// What `align` does with a batch of pairs.
#pragma once

#include <optional>

#include "dnadice/align/aligner.hpp"
#include "dnadice/align/pair_hmm/pair_decode.hpp"
#include "dnadice/align/pairs.hpp"

namespace dnadice::align {

enum class strand { forward, reverse, both };

struct request {
  scoring rules;
  std::optional<pair_model> model = std::nullopt;  ///< Takes the place of `rules`.
  pair_method method = pair_method::viterbi;
  strand strands = strand::forward;
  bool count = false;  ///< Whether to count the best alignments on the strand chosen.
  progress on_progress = {};
};

struct aligned_pair {
  alignment path;  ///< Of the query's reverse complement, if `reverse`.
  bool reverse = false;
  std::string best_count = {};
  std::optional<support> belief = std::nullopt;
};

/// Of two strands, takes the one with the higher score or likelihood; the forward one if equal.
std::vector<aligned_pair> align_pairs(std::span<const sequence_pair> pairs, const request& wanted);

}  // namespace dnadice::align
