#include "dnadice/hmm/training/expectation.hpp"

#include <algorithm>

#include "dnadice/kernel/best_path.hpp"
#include "dnadice/kernel/forward_backward.hpp"

namespace dnadice::hmm {

counter::counter(const model& structure, const genome& source, std::span<const contig> chains,
                 chain_job job, std::span<const constrained_span> constraints)
    : job_(job) {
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
    parts_.emplace_back(structure, source, rest.first(taken),
                        compiled_model::options{job, {from, to}});
    rest = rest.subspan(taken);
  }
}

counts counter::operator()(const model& hmm) const {
  counts total{0, std::vector<double>(hmm.parameters().size())};
  for (const compiled_model& part : parts_) {
    const expectation found = part.naming_impossible_letters([&] {
      if (job_ == chain_job::best_path)
        return count_best_path(part.weigh(hmm, {arithmetic::tropical}));
      return with_enough_range([&](arithmetic math) { return expect(part.weigh(hmm, math)); });
    });
    total.log_likelihood += found.log_total;
    part.add_counts(hmm, found.counts, total.uses);
  }
  return total;
}

}  // namespace dnadice::hmm
