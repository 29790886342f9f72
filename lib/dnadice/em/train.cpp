#include "dnadice/em/train.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "dnadice/em/free_parameters.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::em {
namespace {

constexpr std::array<std::string_view, 4> method_names{"accelerated", "baum-welch", "viterbi",
                                                       "conditional"};

std::vector<double> sum_of(std::vector<double> first, const std::vector<double>& second) {
  std::ranges::transform(second, first, first.begin(), std::plus());
  return first;
}

/// Turns the counts of a pass into a step, under a Dirichlet prior.
class stepper {
 public:
  stepper(const parameter_space& space, const training_options& settings)
      : space_(space), free_(space, settings.freeze), pseudocounts_(space.start.size()) {
    for (std::size_t at = 0; at < pseudocounts_.size(); ++at) {
      if (free_.is_free(at))
        pseudocounts_[at] = settings.pseudocount + settings.anchor * space.start[at];
    }
  }

  const free_parameters& free() const { return free_; }

  step joint(const parameters& at, const counts& found) const {
    const std::vector<double> uses =
        space_.smoothing ? sum_of(found.uses, space_.smoothing(found.uses)) : found.uses;
    step result{found.log_likelihood + log_prior(at), free_.maximise(uses, pseudocounts_, at),
                sum_of(uses, pseudocounts_)};
    free_.average(result.counts);
    return result;
  }

  /// The gradient is the labelled counts less the free ones.
  step conditional(const parameters& at, const counts& labelled, const counts& unlabelled) {
    // Without an M-step the objective must hold still, so the first pass fixes the smoothing.
    if (space_.smoothing && !std::exchange(smoothed_, true)) {
      const std::vector<double> more = space_.smoothing(labelled.uses);
      for (std::size_t k = 0; k < more.size(); ++k)
        pseudocounts_[k] += free_.is_free(k) && at[k] > 0 ? more[k] : 0;
    }
    const std::vector<double> uses = sum_of(labelled.uses, pseudocounts_);
    step result{
        labelled.log_likelihood - unlabelled.log_likelihood + log_prior(at), {}, uses, uses};
    for (std::size_t k = 0; k < uses.size(); ++k) {
      result.gradient[k] -= unlabelled.uses[k];
      result.counts[k] = std::max(uses[k], unlabelled.uses[k]);
    }
    // Only the letters whose label is in doubt hold a parameter in place, so a common state's
    // emissions should move as readily as a rare one's.
    constexpr double cap = 1e5;
    for (const std::size_t k : space_.entries("emit"))
      result.counts[k] = std::min(result.counts[k], cap * at[k]);
    free_.project(result.gradient, at);
    free_.average(result.counts);
    return result;
  }

 private:
  double log_prior(const parameters& at) const {
    double sum = 0;
    for (std::size_t k = 0; k < at.size(); ++k) {
      if (pseudocounts_[k] > 0) sum += pseudocounts_[k] * std::log(at[k]);
    }
    return sum;
  }

  const parameter_space& space_;
  free_parameters free_;
  std::vector<double> pseudocounts_;
  bool smoothed_ = false;
};

}  // namespace

std::string_view name_of(method chosen) { return method_names.at(static_cast<int>(chosen)); }

method method_named(std::string_view name) {
  const auto* const found = std::ranges::find(method_names, name);
  if (found == method_names.end())
    throw usage_error("'{}' is no method; expected one of {}", name, fmt::join(method_names, ", "));
  return static_cast<method>(found - method_names.begin());
}

void require_data(std::uint64_t letters, bool labelled, method chosen) {
  if (letters == 0) throw error("there are no bases to train on");
  if (chosen == method::conditional && !labelled)
    throw error("conditional training needs labelled bases, and there are none");
}

double log_likelihood(const pass_counts& found, const training_options& settings) {
  return (found.labelled.log_likelihood - found.unlabelled.log_likelihood) /
         (settings.symmetric ? 2 : 1);
}

parameters with_ties_met(parameters values, const parameter_space& space,
                         const training_options& settings) {
  const free_parameters free(space, settings.freeze);
  if (!space.tie.empty()) free.normalise(values);
  return values;
}

bool is_finished(const fit& run, const training_options& settings) {
  return run.converged || run.objectives.size() >= settings.iterations;
}

void train(fit& run, const parameter_space& space, const e_step& data,
           const training_options& settings, const std::function<void()>& on_iteration) {
  if (is_finished(run, settings)) return;
  stepper steps(space, settings);
  const auto update = [&](const parameters& at) {
    const auto [labelled, unlabelled] = data.count(at);
    return settings.method == method::conditional ? steps.conditional(at, labelled, unlabelled)
                                                  : steps.joint(at, labelled);
  };
  const auto record = [&](const fit& so_far) {
    run.best = so_far.best;
    run.objectives.push_back(so_far.objectives.back());
    run.converged = so_far.converged;
    run.objective = so_far.objective;
    if (on_iteration) on_iteration();
  };
  // Smoothing moves the prior at each pass, so no objective could judge an accelerated step.
  const bool accelerate = settings.method == method::conditional ||
                          (settings.method == method::accelerated && !space.smoothing);
  iterate({update, [&](parameters& weights) { steps.free().normalise(weights); }},
          with_ties_met(run.best, space, settings),
          {settings.iterations - run.objectives.size(), settings.tolerance, accelerate, record});
}

}  // namespace dnadice::em
