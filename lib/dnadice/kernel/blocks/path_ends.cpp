#include "dnadice/kernel/blocks/path_ends.hpp"

#include <algorithm>
#include <array>

#include "dnadice/support/parallel.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice {

void path_ends::join(const block_list& blocks, std::size_t lanes, std::size_t most_rounds,
                     const std::function<void(std::span<const std::size_t>)>& retrace,
                     const std::function<bool(std::size_t)>& mend) {
  const auto adopt_true_exit = [&](std::size_t block) {
    if (blocks.ends_chain(block) || exits[block] == entries[block + 1]) return false;
    exits[block] = entries[block + 1];
    return !mend || !mend(block);
  };
  // A round may trace a block from an exit that is still wrong, so rounds stop when few come right.
  for (std::size_t round = 0, before = SIZE_MAX; round < most_rounds; ++round) {
    std::vector<std::size_t> wrong = blocks.all_blocks();
    std::erase_if(wrong, [&](std::size_t block) { return !adopt_true_exit(block); });
    parallel_for((wrong.size() + lanes - 1) / lanes, [&](std::size_t task) {
      retrace(std::span(wrong).subspan(task * lanes, std::min(lanes, wrong.size() - task * lanes)));
    });
    if (wrong.size() < 2 || wrong.size() > before - before / 8 - 1) break;
    before = wrong.size();
  }
  for (std::size_t block = blocks.block_count(); block-- > 0;) {
    if (!adopt_true_exit(block)) continue;
    check_stop();
    retrace(std::array{block});
  }
}

}  // namespace dnadice
