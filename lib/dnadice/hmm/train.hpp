#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "dnadice/hmm/training/expectation.hpp"

namespace dnadice::hmm {

enum class method : std::uint8_t {
  accelerated,  ///< Baum–Welch's objective, by quasi-Newton steps.
  baum_welch,
  viterbi,      ///< Counts along the best path alone.
  conditional,  ///< The probability of the labels, given the sequence (Krogh 1997).
};

/// An E-step over fixed data, and what lays one out; the arguments are those of a `counter`.
using e_step = std::function<counts(const model&)>;
using counter_maker = std::function<e_step(const model&, const genome&, std::span<const contig>,
                                           chain_job, std::span<const constrained_span>)>;

struct training_options {
  hmm::method method = method::accelerated;
  std::size_t iterations = 1000;  ///< The most passes over the data.
  double tolerance = 1e-9;        ///< Of the relative gain; 0 never stops early.
  double pseudocount = 1;         ///< Added to each entry that may change.
  /// More pseudocounts for each row, shared out as the starting model's probabilities.
  double anchor = 0;
  std::vector<std::string> freeze = {};  ///< Beside the model's own.
  /// Trains on both strands. At order 0, also ties A to T and C to G.
  bool symmetric = false;
  /// In place of `counter`, for a model whose paths are not those of its transitions.
  counter_maker counting = {};
};

/// Training from one start.
struct training_run {
  model start;
  model fitted = start;
  std::vector<double> objectives = {};  ///< Log-likelihood plus log prior, after each pass.
  bool converged = false;
};

/// What one pass over the data gives. Passes over parts of the data add up to that over the whole.
struct pass_counts {
  counts labelled;
  counts unlabelled = {};  ///< The same without the labels, for conditional training alone.
};
using data_pass = std::function<pass_counts(const model&)>;

/// Goes on with a run until it converges or has had its iterations.
void fit_by_passes(training_run& run, const data_pass& pass, const training_options& settings,
                   const std::function<void()>& on_iteration = {});

/// Sequence to train on, with any labels. It refers to the genome.
class training_set {
 public:
  training_set(const genome& source, std::vector<contig> chains,
               std::vector<constrained_span> constraints, const training_options& settings);

  void fit(training_run& run, const std::function<void()>& on_iteration = {}) const;
  pass_counts count(const model& hmm) const;
  /// What the method maximises, without the prior.
  double log_likelihood(const model& hmm) const;
  std::uint64_t letters() const;

 private:
  struct strand {
    const genome* source;
    std::vector<contig> chains;
    std::vector<constrained_span> constraints;
  };
  class passes;

  training_options settings_;
  std::deque<genome> reverse_;
  std::vector<strand> strands_;
};

/// Trains a model on a whole genome.
training_run train(const model& start, const genome& source, const training_options& settings = {},
                   std::vector<constrained_span> constraints = {});

/// The model with the options' frozen and tied entries added to its own.
model with_constraints(const model& hmm, const training_options& settings);

/// The model with its tied entries made equal, as the first pass of training takes it.
model with_ties_met(const model& hmm, const training_options& settings);

}  // namespace dnadice::hmm
