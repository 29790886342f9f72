#pragma once

#include "dnadice/align/pair_hmm/pair_expectation.hpp"
#include "dnadice/align/pairs.hpp"
#include "dnadice/em/iterate.hpp"

namespace dnadice::align {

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

}  // namespace dnadice::align
