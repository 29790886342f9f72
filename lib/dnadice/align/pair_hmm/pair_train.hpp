#pragma once

#include "dnadice/align/pair_hmm/pair_model.hpp"
#include "dnadice/align/pairs.hpp"
#include "dnadice/em/iterate.hpp"

namespace dnadice::align {

/// Adds to `counts` how often the pair is expected to use each parameter, and returns its
/// log-likelihood.
double add_expected_counts(const pair_model& model, letter_pair pair, pair_model& counts);

struct pair_training {
  em::options iteration;
  double pseudocount = 1;  ///< Added to each parameter that the start allows.
  bool freeze_next = false;
  bool freeze_emit = false;
};

struct trained_pair_model {
  pair_model model;
  em::fit history;
};

/// Baum–Welch from unaligned pairs. A pair that `start` cannot emit is an `error`.
trained_pair_model train(const pair_model& start, const pair_list& pairs,
                         const pair_training& settings);

[[noreturn]] void report_impossible(const sequence_pair& pair);

}  // namespace dnadice::align
