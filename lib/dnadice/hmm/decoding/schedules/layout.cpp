#include "dnadice/hmm/decoding/schedules/layout.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "dnadice/hmm/decoding/rings.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::hmm {

void layout::fail_at(std::uint64_t index) const {
  const contig& chain = *std::prev(std::ranges::upper_bound(chains, index, {}, &contig::first));
  throw impossible_record(*source, chain.record, chain.start + index - chain.first,
                          !constraints.empty());
}

constraint_kinds::constraint_kinds(std::span<const constrained_span> spans) {
  std::map<std::tuple<std::uint16_t, double, std::vector<std::uint16_t>>, std::size_t> numbers{
      {{}, 0}};
  for (const constrained_span& span : spans) {
    const auto [known, is_new] =
        numbers.try_emplace({span.constraint, span.violation, span.alternatives}, kinds.size());
    if (is_new) kinds.push_back(span);
    if (known->second > UINT16_MAX)
      throw error("the labels have more than {} combinations", UINT16_MAX);
    of_spans.push_back(known->second);
  }
}

}  // namespace dnadice::hmm
