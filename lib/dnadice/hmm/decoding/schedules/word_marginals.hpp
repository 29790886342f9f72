#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "dnadice/hmm/decoding/schedules/word_model.hpp"
#include "dnadice/kernel/words/marginals.hpp"

namespace dnadice::hmm {

/// Forward–backward on words, for as many lists of blocks as are asked for.
class word_marginals {
 public:
  /// Beyond so many marks, it is quicker to look at each letter.
  static constexpr std::size_t most_marks = 8;

  /// Each of `marks` says which states it marks. `prepare` sees each trellis before it is used.
  /// The model must outlive this.
  word_marginals(const model& hmm, const layout& job, std::vector<std::vector<bool>> marks,
                 std::function<void(const word_trellis&)> prepare = {})
      : hmm_(hmm), compiled_(hmm, job), marked_(std::move(marks)), prepare_(std::move(prepare)) {
    if (!try_range([&] { start({arithmetic::probability}); })) start({arithmetic::log_probability});
  }

  const step_list& steps() const { return compiled_.steps(); }
  contig letters(std::size_t block) const { return compiled_.job().letters(steps()[block]); }

  /// Groups of `blocks` go through `collect(result, marginals)` in parallel, and their results to
  /// `consume` in order.
  template <class Result>
  void stream(std::span<const std::size_t> blocks, const auto& collect, const auto& consume) {
    // Each lane reads some blocks before its own, so tasks are long; but a result for each letter
    // would then fill the memory.
    const word_plan& plan = steps().plan();
    const std::size_t group = (plan.word > 1 ? 96 : plan.unrolled ? 4 : 1) * plan.lanes();
    const auto run_the_rest = [&] {
      passes_->sweep(blocks, (blocks.size() + group - 1) / group, [&](forward_backward::task& own) {
        std::vector<Result> results(plan.lanes());
        for_marginals(*graph_, own, marks_,
                      [&](const block_marginals& block) { collect(results[block.lane()], block); });
        return [&, size = own.size(), results = std::move(results)] {
          for (const Result& result : results) consume(result);
          blocks = blocks.subspan(size);
        };
      });
    };
    while (!try_range(run_the_rest)) start({arithmetic::log_probability});
  }

 private:
  bool try_range(const std::function<void()>& work) const {
    try {
      compiled_.job().naming_impossible_letters(work);
      return true;
    } catch (const range_exceeded&) {
      return false;
    }
  }

  void start(arithmetic math) {
    graph_.emplace(compiled_.weigh(hmm_, math));
    compiled_.job().naming_impossible_letters([&] { passes_.emplace(*graph_); });
    if (prepare_) prepare_(*graph_);
    marks_.clear();
    for (const std::vector<bool>& marked : marked_) {
      marks_.emplace_back(*graph_, [&](std::size_t symbol, std::size_t slot) {
        const std::vector<std::size_t>& states = compiled_.states_after(symbol);
        return slot < states.size() && marked[states[slot]];
      });
    }
  }

  const model& hmm_;
  word_model compiled_;
  std::vector<std::vector<bool>> marked_;
  std::function<void(const word_trellis&)> prepare_;
  std::optional<word_trellis> graph_;
  std::optional<forward_backward> passes_;
  std::vector<marked_table> marks_;
};

}  // namespace dnadice::hmm
