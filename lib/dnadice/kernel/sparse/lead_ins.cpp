#include "dnadice/kernel/sparse/lead_ins.hpp"

#include <algorithm>
#include <atomic>
#include <memory>
#include <vector>

#include "dnadice/kernel/sparse/sparse_lanes.hpp"
#include "dnadice/support/parallel.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice {

block_entries guess_entries(const sparse_trellis& graph, direction way,
                            std::span<const std::size_t> blocks, std::size_t longest) {
  const std::size_t width = graph.moves().size();
  const std::size_t groups = (blocks.size() + most_lanes - 1) / most_lanes;
  const auto vectors = std::make_shared<std::vector<double>>();
  // Whether this runs out does not depend on the threads, only when it does.
  std::atomic<std::int64_t> budget = 2 * longest * (groups + 2);

  // Returns the shorter of the first two lengths that agree, or 0.
  const auto settle = [&](std::size_t group, std::size_t letters, std::size_t limit) {
    const std::size_t first = group * most_lanes;
    const auto own = blocks.subspan(first, std::min(most_lanes, blocks.size() - first));
    for (std::size_t shorter = 0; letters <= limit && (budget -= letters) >= 0;
         shorter = letters, letters += letters / 2) {
      check_stop();
      sparse_lanes& lanes = sparse_lanes::load(graph, way, own, letters);
      lanes.advance([&](std::size_t) { return graph.guess(); }, sparse_lanes::nothing);
      bool settled = shorter > 0;
      for (std::size_t lane = 0; lane < own.size(); ++lane) {
        double* const vector = &(*vectors)[(first + lane) * width];
        settled = settled && graph.agree(vector, lanes.exit(lane).data());
        std::ranges::copy(lanes.exit(lane), vector);
      }
      if (settled) return shorter;
    }
    budget = -1;
    return std::size_t{0};
  };
  if (groups > 0) {
    vectors->resize(most_lanes * width);
    const std::size_t usual = settle(0, std::max<std::size_t>(16, longest / 32), longest);
    if (usual == 0) return {};
    vectors->resize(blocks.size() * width);
    parallel_for(groups - 1, [&](std::size_t group) { settle(group + 1, usual, 32 * longest); });
    if (budget < 0) return {};
  }
  return [&graph, way, width, vectors,
          known = std::vector(blocks.begin(), blocks.end())](std::size_t block) -> const double* {
    if (graph.blocks().starts_chain(block, way)) return graph.origin();
    const auto found = std::ranges::lower_bound(known, block);
    return found != known.end() && *found == block ? &(*vectors)[(found - known.begin()) * width]
                                                   : nullptr;
  };
}

}  // namespace dnadice
