#include "dnadice/hmm/training/expectation.hpp"

#include <algorithm>

#include "dnadice/hmm/decoding/schedules/compiled_model.hpp"
#include "dnadice/kernel/sparse/sparse_posteriors.hpp"
#include "dnadice/kernel/words/forward_backward.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::hmm {

/// It owns its chains and constraints, to which the compiled model refers.
struct counter::part {
  std::vector<contig> chains;
  std::vector<constrained_span> constraints;
  layout job;
  compiled_model compiled;

  part(const model& structure, const layout& given)
      : chains(given.chains.begin(), given.chains.end()),
        constraints(given.constraints.begin(), given.constraints.end()),
        job{given.source, given.job, chains, constraints},
        compiled(compile(structure, job)) {}
};

counter::counter(const model& structure, const genome& source, std::span<const contig> chains,
                 chain_job job, std::span<const constrained_span> constraints) {
  for (std::uint64_t end = 0; const contig& chain : chains) {
    if (chain.first < end || chain.length == 0)
      throw error("the chains to count must be in order, apart and not empty");
    end = chain.first + chain.length;
  }
  constexpr std::uint64_t part_letters = 1 << 26;
  constexpr std::size_t part_chains = 1 << 17;
  for (std::span<const contig> rest = chains; !rest.empty();) {
    std::size_t taken = 1;
    while (taken < std::min(rest.size(), part_chains) &&
           rest[taken].first + rest[taken].length - rest[0].first <= part_letters)
      ++taken;
    const auto end_of = [](const constrained_span& span) { return span.first + span.length; };
    const auto from = std::ranges::upper_bound(constraints, rest[0].first, {}, end_of);
    const auto to = std::ranges::lower_bound(
        constraints, rest[taken - 1].first + rest[taken - 1].length, {}, &constrained_span::first);
    parts_.push_back(
        std::make_shared<part>(structure, layout{&source, job, rest.first(taken), {from, to}}));
    rest = rest.subspan(taken);
  }
}

counts counter::operator()(const model& hmm) const {
  const counts found = of_weights(hmm);
  return {found.log_likelihood, hmm.parameter_counts(found.uses)};
}

counts counter::of_weights(const model& hmm) const {
  double log_likelihood = 0;
  std::vector<double> uses(hmm.weights().size());
  const auto count = [&](const auto& compiled) {
    const auto found =
        compiled.job().job == chain_job::best_path
            ? count_best_path(compiled.weigh(hmm, {arithmetic::tropical}))
            : compiled.with_sums(hmm, [](const auto& graph) { return expect(graph); });
    log_likelihood += found.log_total;
    compiled.add_uses(hmm, found.counts, uses);
  };
  for (const std::shared_ptr<const part>& own : parts_)
    own->job.naming_impossible_letters([&] { std::visit(count, own->compiled); });
  return {log_likelihood, uses};
}

}  // namespace dnadice::hmm
