#include "dnadice/hmm/train.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "dnadice/em/iterate.hpp"
#include "dnadice/hmm/training/free_parameters.hpp"
#include "dnadice/sequence/strand.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::hmm {
namespace {

/// The pseudocounts of a Dirichlet prior.
struct prior {
  std::vector<double> pseudocounts;

  prior(const model& start, const free_parameters& free, const training_options& settings)
      : pseudocounts(start.parameters().size()) {
    for (std::size_t at = 0; at < pseudocounts.size(); ++at) {
      if (free.is_free(at))
        pseudocounts[at] = settings.pseudocount + settings.anchor * start.parameters()[at];
    }
  }

  double log_density(const std::vector<double>& probabilities) const {
    double sum = 0;
    for (std::size_t at = 0; at < pseudocounts.size(); ++at) {
      if (pseudocounts[at] > 0) sum += pseudocounts[at] * std::log(probabilities[at]);
    }
    return sum;
  }

  std::vector<double> added_to(std::vector<double> uses) const {
    std::ranges::transform(uses, pseudocounts, uses.begin(), std::plus());
    return uses;
  }
};

em::step joint_step(const model& hmm, const counts& found, const free_parameters& free,
                    const prior& belief) {
  em::step step{found.log_likelihood + belief.log_density(hmm.parameters()),
                free.maximise(found.uses, belief.pseudocounts, hmm.parameters()),
                belief.added_to(found.uses)};
  free.average(step.counts);
  return step;
}

/// The gradient is the labelled counts less the free ones.
em::step conditional_step(const model& hmm, const counts& labelled, const counts& unlabelled,
                          const free_parameters& free, const prior& belief) {
  em::step step{
      labelled.log_likelihood - unlabelled.log_likelihood + belief.log_density(hmm.parameters()),
      {},
      belief.added_to(labelled.uses),
      belief.added_to(labelled.uses)};
  for (std::size_t at = 0; at < step.gradient.size(); ++at) {
    step.gradient[at] -= unlabelled.uses[at];
    step.counts[at] = std::max(step.counts[at], unlabelled.uses[at]);
  }
  // Only the letters whose label is in doubt hold a parameter in place, so a common state's rows
  // are no stiffer than a rare one's.
  constexpr double cap = 1e5;
  for (std::size_t at = hmm.emit_at(0, 0); at < step.counts.size(); ++at)
    step.counts[at] = std::min(step.counts[at], cap * hmm.parameters()[at]);
  free.project(step.gradient, hmm.parameters());
  free.average(step.counts);
  return step;
}

e_step along_chains(const model& structure, const genome& source, std::span<const contig> chains,
                    chain_job job, std::span<const constrained_span> constraints) {
  return [count = std::make_shared<counter>(structure, source, chains, job, constraints)](
             const model& hmm) { return (*count)(hmm); };
}

}  // namespace

/// The E-steps that a method needs, over all strands.
class training_set::passes {
 public:
  passes(const training_set& data, const model& structure) {
    const chain_job job =
        data.settings_.method == method::viterbi ? chain_job::best_path : chain_job::counts;
    const counter_maker make = data.settings_.counting ? data.settings_.counting : along_chains;
    for (const strand& each : data.strands_) {
      labelled_.push_back(make(structure, *each.source, each.chains, job, each.constraints));
      if (data.settings_.method == method::conditional)
        unlabelled_.push_back(make(structure, *each.source, each.chains, job, {}));
    }
  }

  pass_counts operator()(const model& hmm) const {
    return {total(labelled_, hmm), total(unlabelled_, hmm)};
  }

 private:
  static counts total(const std::vector<e_step>& strands, const model& hmm) {
    counts sum{0, std::vector<double>(hmm.parameters().size())};
    for (const e_step& count : strands) sum += count(hmm);
    return sum;
  }

  std::vector<e_step> labelled_;
  std::vector<e_step> unlabelled_;
};

training_set::training_set(const genome& source, std::vector<contig> chains,
                           std::vector<constrained_span> constraints,
                           const training_options& settings)
    : settings_(settings) {
  if (chains.empty()) throw error("there are no bases to train on");
  if (settings.method == method::conditional && constraints.empty())
    throw error("conditional training needs labelled bases, and there are none");
  if (settings.symmetric) {
    std::vector<constrained_span> mirrored(constraints.rbegin(), constraints.rend());
    for (constrained_span& span : mirrored)
      span.first = source.bases.size() - span.first - span.length;
    strands_.push_back({&reverse_.emplace_back(reverse_strand(source)),
                        on_reverse_strand(source, chains), std::move(mirrored)});
  }
  strands_.insert(strands_.begin(), {&source, std::move(chains), std::move(constraints)});
}

void fit_by_passes(training_run& run, const data_pass& pass, const training_options& settings,
                   const std::function<void()>& on_iteration) {
  const std::size_t done = run.objectives.size();
  if (run.converged || done >= settings.iterations) return;
  const free_parameters free(with_constraints(run.start, settings));
  const prior belief(run.start, free, settings);
  model current = with_ties_met(run.fitted, settings);

  const auto update = [&](const em::parameters& probabilities) {
    current = current.with_parameters(probabilities);
    const auto [labelled, unlabelled] = pass(current);
    if (settings.method != method::conditional) return joint_step(current, labelled, free, belief);
    return conditional_step(current, labelled, unlabelled, free, belief);
  };
  const auto record = [&](const em::fit& so_far) {
    run.fitted = run.fitted.with_parameters(so_far.best);
    run.objectives.push_back(so_far.objectives.back());
    run.converged = so_far.converged;
    if (on_iteration) on_iteration();
  };
  const bool accelerate =
      settings.method == method::accelerated || settings.method == method::conditional;
  em::iterate({update, [&](em::parameters& weights) { free.normalise(weights); }},
              current.parameters(),
              {settings.iterations - done, settings.tolerance, accelerate, record});
}

void training_set::fit(training_run& run, const std::function<void()>& on_iteration) const {
  if (run.converged || run.objectives.size() >= settings_.iterations) return;
  const passes laid_out(*this, run.start);
  fit_by_passes(run, std::cref(laid_out), settings_, on_iteration);
}

pass_counts training_set::count(const model& hmm) const { return passes(*this, hmm)(hmm); }

double training_set::log_likelihood(const model& hmm) const {
  const auto [labelled, unlabelled] = count(hmm);
  return (labelled.log_likelihood - unlabelled.log_likelihood) /
         static_cast<double>(strands_.size());
}

std::uint64_t training_set::letters() const {
  std::uint64_t sum = 0;
  for (const contig& chain : strands_.front().chains) sum += chain.length;
  return sum;
}

training_run train(const model& start, const genome& source, const training_options& settings,
                   std::vector<constrained_span> constraints) {
  training_run run{start};
  training_set(source, source.contigs, std::move(constraints), settings).fit(run);
  return run;
}

model with_constraints(const model& hmm, const training_options& settings) {
  definition defined = hmm.definition();
  for (const std::string& reference : settings.freeze) {
    if (hmm.entries(reference).empty()) {
      throw usage_error("cannot freeze '{}'; expected start, next, end, emit, or one like {}.emit",
                        reference, hmm.states()[0].name);
    }
    defined.freeze.push_back(reference);
  }
  if (settings.symmetric && hmm.order() == 0) {
    for (const state& each : hmm.states()) {
      defined.tie.push_back({each.name + ".emit.A", each.name + ".emit.T"});
      defined.tie.push_back({each.name + ".emit.C", each.name + ".emit.G"});
    }
  }
  return model(std::move(defined));
}

model with_ties_met(const model& hmm, const training_options& settings) {
  const model constrained = with_constraints(hmm, settings);
  std::vector<double> rows = hmm.parameters();
  if (!constrained.tie().empty()) free_parameters(constrained).normalise(rows);
  return hmm.with_parameters(std::move(rows));
}

}  // namespace dnadice::hmm
