#include "dnadice/hmm/decoding/run_list.hpp"

#include <algorithm>

namespace dnadice::hmm {

void run_list::collect_garbage(const root_finder& for_roots) {
  std::vector<std::size_t> moved_to(count_, none);
  std::size_t roots = 0;
  for_roots([&](std::size_t at) {
    for (++roots; at != none && moved_to[at] == none; at = runs_[at].before) moved_to[at] = 0;
  });
  const auto follow = [&](std::size_t& at) { at = at == none ? none : moved_to[at]; };
  std::size_t kept = 0;
  for (std::size_t at = 0; at < count_; ++at) {
    if (moved_to[at] == none) continue;
    moved_to[at] = kept;
    follow((runs_[kept++] = runs_[at]).before);
  }
  for_roots(follow);
  count_ = kept;
  limit_ = std::max(least_limit, 4 * kept + roots);
}

std::vector<segment> run_list::segments(const tags& all, const contig& chain,
                                        std::size_t last) const {
  std::vector<std::size_t> order;
  for (std::size_t at = last; at != none; at = runs_[at].before) order.push_back(at);
  std::vector<segment> found;
  for (std::size_t k = order.size(); k-- > 0;) {
    const run& own = runs_[order[k]];
    const std::uint64_t end = k > 0 ? runs_[order[k - 1]].start : chain.length;
    extend(found,
           all.segment_of(own.tag, chain.record, chain.start + own.start, chain.start + end));
  }
  return found;
}

}  // namespace dnadice::hmm
