#include "dnadice/hmm/train.hpp"

#include <algorithm>
#include <utility>

#include "dnadice/hmm/training/ring_counter.hpp"
#include "dnadice/sequence/strand.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::hmm {
namespace {

static_assert(absent == em::no_place);

strand_counter along_chains(const model& structure, const genome& source,
                            std::span<const contig> chains, chain_job job,
                            std::span<const constrained_span> constraints) {
  const std::vector<bool> rings = ring_counter::rings_among(structure, source, chains);
  if (std::ranges::count(rings, true) == 0)
    return counter(structure, source, chains, job, constraints);
  std::vector<contig> lines(chains.begin(), chains.end());
  std::erase_if(lines, [&](const contig& chain) { return rings[chain.record]; });
  return [on_lines = counter(structure, source, lines, job, constraints),
          on_rings = std::make_shared<ring_counter>(structure, source, rings, job, constraints)](
             const model& hmm) {
    counts sum = on_lines(hmm);
    sum += (*on_rings)(hmm);
    return sum;
  };
}

std::uint64_t letters_in(std::span<const contig> chains) {
  std::uint64_t sum = 0;
  for (const contig& chain : chains) sum += chain.length;
  return sum;
}

/// A mirrored state's strand matters, and one that lacks a letter cannot be made to have it.
void tie_complements(const model& hmm, std::vector<std::vector<std::string>>& ties) {
  for (const state_definition& own : hmm.definition().states) {
    for (const auto& [base, complement] : {std::pair('A', 'T'), std::pair('C', 'G')}) {
      const std::vector tie{own.name + ".emit." + base, own.name + ".emit." + complement};
      const auto is_possible = [&](const std::string& reference) {
        const std::vector<std::size_t> places = hmm.entries(reference);
        return places.size() == 1 && hmm.parameters()[places[0]] > 0;
      };
      if (!own.mirror && std::ranges::all_of(tie, is_possible)) ties.push_back(tie);
    }
  }
}

}  // namespace

struct training_set::strands {
  struct strand {
    const genome* source;
    std::vector<contig> chains;
    std::vector<constrained_span> constraints;
  };

  genome reverse;
  std::vector<strand> each;
};

training_set::training_set(const genome& source, std::vector<contig> chains,
                           std::vector<constrained_span> constraints, training_options settings)
    : settings_(std::move(settings)) {
  const auto clash = [](const contig& a, const contig& b) { return a.first + a.length > b.first; };
  if (std::ranges::adjacent_find(chains, clash) != chains.end())
    throw usage_error("the chains to train on must be in order, and must not overlap");
  const auto both = std::make_shared<strands>();
  if (settings_.symmetric) {
    if (!source.alphabet.is_dna())
      throw usage_error(remedy{"symmetric", "has no meaning here"}, "only DNA has two strands");
    std::vector<constrained_span> mirrored(constraints.rbegin(), constraints.rend());
    for (constrained_span& span : mirrored)
      span.first = source.bases.size() - span.first - span.length;
    both->reverse = reverse_strand(source);
    both->each.push_back({&both->reverse, on_reverse_strand(source, chains), std::move(mirrored)});
  }
  both->each.insert(both->each.begin(), {&source, std::move(chains), std::move(constraints)});
  strands_ = both;
}

em::e_step training_set::lay_out(const model& structure, const counter_maker& counting) const {
  const chain_job job =
      settings_.method == method::viterbi ? chain_job::best_path : chain_job::counts;
  const counter_maker make = counting ? counting : along_chains;
  std::vector<strand_counter> labelled;
  std::vector<strand_counter> unlabelled;
  for (const auto& [source, chains, constraints] : strands_->each) {
    labelled.push_back(make(structure, *source, chains, job, constraints));
    if (settings_.method == method::conditional)
      unlabelled.push_back(make(structure, *source, chains, job, {}));
  }
  const auto count = [kept = strands_, structure, labelled, unlabelled](const em::parameters& at) {
    const model hmm = structure.with_parameters(at);
    const auto total = [&](const std::vector<strand_counter>& counters) {
      em::counts sum;
      for (const strand_counter& each : counters) sum += each(hmm);
      return sum;
    };
    return em::pass_counts{total(labelled), total(unlabelled)};
  };
  const strands::strand& first = strands_->each.front();
  return {count, letters_in(first.chains), !first.constraints.empty()};
}

void training_set::fit(training_run& run) const {
  const em::e_step data = lay_out(run.start);
  em::require_data(data.letters, data.labelled, settings_.method);
  em::fit progress{run.fitted.parameters(), run.objectives, run.converged};
  em::train(progress, parameter_space_of(run.start, settings_), data, settings_);
  run.fitted = run.start.with_parameters(std::move(progress.best));
  run.objectives = std::move(progress.objectives);
  run.converged = progress.converged;
}

double training_set::log_likelihood(const model& hmm) const {
  return em::log_likelihood(lay_out(hmm).count(hmm.parameters()), settings_);
}

training_run train(const model& start, const genome& source, const training_options& settings,
                   std::vector<constrained_span> constraints) {
  training_run run{start};
  training_set(source, source.contigs, std::move(constraints), settings).fit(run);
  return run;
}

em::parameter_space parameter_space_of(const model& hmm, const training_options& settings) {
  em::parameter_space space{hmm.parameters(), hmm.row_sizes(),
                            [hmm](std::string_view reference) { return hmm.entries(reference); },
                            hmm.freeze(), hmm.tie()};
  if (settings.symmetric && hmm.order() == 0) tie_complements(hmm, space.tie);
  if (!hmm.smoothing(hmm.parameters()).empty())
    space.smoothing = [hmm](std::span<const double> uses) { return hmm.smoothing(uses); };
  return space;
}

std::vector<contig> chains_of(const genome& source, em::data_part part) {
  if (part == em::data_part::all) return source.contigs;
  const std::uint64_t piece =
      std::clamp<std::uint64_t>(letters_in(source.contigs) / 50, 1, 1'000'000);
  std::vector<contig> chains;
  std::size_t count = 0;
  for (const contig& chain : source.contigs) {
    for (std::uint64_t start = chain.start; start < chain.start + chain.length; start += piece) {
      if ((++count % 5 == 0) == (part == em::data_part::held_out))
        chains.push_back(chain.within(start, start + piece));
    }
  }
  return chains;
}

}  // namespace dnadice::hmm
