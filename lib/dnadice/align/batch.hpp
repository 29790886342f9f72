// What the command `align` does with its pairs.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "dnadice/align/pair_hmm/pair_decode.hpp"
#include "dnadice/align/pairs.hpp"

namespace dnadice::align {

struct request {
  scoring rules;
  /// Aligns in place of `rules`, which should hold `to_scores(*model)`.
  std::optional<pair_model> model = std::nullopt;
  pair_method method = pair_method::viterbi;
  std::uint64_t seed = 1;  ///< Of `pair_method::sample`.
  strand strands = strand::forward;
  bool count = false;        ///< Whether to count the best alignments on the strand chosen.
  bool scores_only = false;  ///< Whether paths may have nothing but their scores.
  /// For `align_all`: how many targets each query keeps, from the highest score down, or 0 for all
  /// in order. Of equals, the earlier wins.
  std::size_t best = 0;
  /// For `align_all`: whether to look for an `overlooked_strand`, if only forward is asked for.
  bool checks_reverse = false;
};

struct aligned_pair {
  alignment path;  ///< Of the query's reverse complement, if `reverse`.
  bool reverse = false;
  std::string best_count = {};
  std::optional<support> belief = std::nullopt;
};

/// Of two strands, takes the one with the higher score or likelihood; the forward one if equal.
std::vector<aligned_pair> align_pairs(std::span<const sequence_pair> pairs, const request& wanted);

/// A pair whose reverse strand scores far better than the forward one.
struct overlooked_strand {
  std::string query;
  std::string target;
  std::int64_t forward_score;
  std::int64_t reverse_score;
};

/// Is called side by side, and returns the rest of its work, which is run in order.
using result_task = std::function<std::function<void()>(std::span<const sequence_pair>,
                                                        std::span<const aligned_pair>)>;

/// Aligns on all threads, in batches. Returns the first overlooked strand that it notices.
std::optional<overlooked_strand> align_all(const pair_source& pairs, const request& wanted,
                                           const result_task& use);

}  // namespace dnadice::align
