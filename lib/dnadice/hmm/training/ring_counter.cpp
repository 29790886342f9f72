#include "dnadice/hmm/training/ring_counter.hpp"

#include <algorithm>

#include "dnadice/hmm/model/reachable.hpp"

namespace dnadice::hmm {

std::vector<bool> ring_counter::rings_among(const model& structure, const genome& source,
                                            std::span<const contig> chains) {
  if (!has_rings(structure, source)) return {};
  const auto extent = [](const contig& chain) { return std::pair(chain.first, chain.length); };
  std::vector<bool> rings;
  rings.reserve(source.records.size());
  for (const record& own : source.records) {
    rings.push_back(
        is_ring(own) &&
        std::ranges::equal(std::ranges::equal_range(chains, rings.size(), {}, &contig::record),
                           contigs_of(source, rings.size()), {}, extent, extent));
  }
  return rings;
}

ring_counter::ring_counter(const model& structure, const genome& source,
                           const std::vector<bool>& rings, chain_job job,
                           std::span<const constrained_span> constraints)
    : recurrent_(recurrent_states(structure)),
      rings_(source, {}, rings),
      unrolled_(structure, rings_.lines(), job, rings_.unroll(constraints)),
      margins_(structure, rings_.lines(), rings_.margins(), job, rings_.unroll(constraints)) {}

counts ring_counter::operator()(const model& hmm) const {
  counts all;
  counts margins;
  rings_.read([&](const genome&) {
    all = unrolled_.of_weights(hmm);
    margins = margins_.of_weights(hmm);
  });
  constexpr double rounding = 1e-9;
  std::vector<double> uses(all.uses.size());
  for (std::size_t at = 0; at < uses.size(); ++at) {
    const double turn = all.uses[at] - margins.uses[at];
    uses[at] = turn > rounding * all.uses[at] ? turn : 0;
  }
  // The ways out count as they would for a line, or the model could never finish again.
  const auto recurs = [&](std::uint32_t state) { return state != outside && recurrent_[state]; };
  for (std::size_t at = 0; at < hmm.edges().size(); ++at) {
    const auto [from, to] = hmm.edges()[at];
    if (!recurs(from) || !recurs(to)) uses[at] = recurs(from) ? all.uses[at] : 0;
  }
  return {all.log_likelihood - margins.log_likelihood, hmm.parameter_counts(uses)};
}

}  // namespace dnadice::hmm
