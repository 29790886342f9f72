#pragma once

#include <functional>
#include <memory>

#include "dnadice/em/search.hpp"
#include "dnadice/hmm/training/expectation.hpp"

namespace dnadice::hmm {

using em::method;
using em::training_options;

/// Training from one start.
struct training_run {
  model start;
  model fitted = start;
  std::vector<double> objectives = {};  ///< Log-likelihood plus log prior, at each pass.
  bool converged = false;
};

/// Trains a model on a whole genome. model/training.hpp adds restarts and checkpoints.
training_run train(const model& start, const genome& source, const training_options& settings = {},
                   std::vector<constrained_span> constraints = {});

/// With the ties that `symmetric` adds.
em::parameter_space parameter_space_of(const model& hmm, const training_options& settings = {});

/// A genome's contigs, or pieces of them: every fifth of at least 50 is held out.
std::vector<contig> chains_of(const genome& source, em::data_part part);

/// What lays out an E-step over one strand; the arguments are those of a `counter`.
using strand_counter = std::function<counts(const model&)>;
using counter_maker =
    std::function<strand_counter(const model&, const genome&, std::span<const contig>, chain_job,
                                 std::span<const constrained_span>)>;

/// Sequence to train on, with any labels. It refers to the genome.
class training_set {
 public:
  /// `chains` are contigs or parts of them, in order.
  training_set(const genome& source, std::vector<contig> chains,
               std::vector<constrained_span> constraints, training_options settings);

  /// For any parameters of `structure`. `counting` takes the place of `counter`, for a model whose
  /// paths are not those of its transitions.
  em::e_step lay_out(const model& structure, const counter_maker& counting = {}) const;

  /// Goes on with a run until it converges or has had its iterations.
  void fit(training_run& run) const;
  /// What the method maximises, without the prior.
  double log_likelihood(const model& hmm) const;

 private:
  struct strands;

  training_options settings_;
  std::shared_ptr<const strands> strands_;
};

}  // namespace dnadice::hmm
