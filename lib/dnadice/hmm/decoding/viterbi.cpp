#include "dnadice/hmm/viterbi.hpp"

#include <algorithm>

#include "dnadice/kernel/best_path.hpp"
#include "dnadice/kernel/forward_backward.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::hmm {
namespace {

std::vector<double> record_totals(const genome& source, const trellis& graph) {
  const std::vector<double> of_chains = log_totals(graph);
  std::vector<double> totals(source.records.size());
  for (std::size_t chain = 0; chain < of_chains.size(); ++chain)
    totals[source.contigs[chain].record] += of_chains[chain];
  return totals;
}

/// The best path, read out in tasks of consecutive blocks.
class labelled_path {
 public:
  labelled_path(const model& hmm, const genome& source, const log_bias& bias)
      : compiled_(hmm, source, {chain_job::best_path}),
        graph_(compiled_.weigh(hmm, {arithmetic::tropical}, bias)),
        path_(compiled_.naming_impossible_letters([&] { return best_path(graph_); })) {}

  std::size_t tasks() const {
    return (graph_.steps().block_count() + task_blocks - 1) / task_blocks;
  }

  double log_total() const {
    double sum = 0;
    for (std::size_t chain = 0; chain < graph_.steps().chains().size(); ++chain)
      sum += path_.log_total(chain);
    return sum;
  }

  /// Calls `visit(contig, first letter, labels)` for each block of a task.
  void read(std::size_t task, const auto& visit) const {
    const tape& steps = graph_.steps();
    std::vector<std::uint8_t> buffer(graph_.plan().block_steps * graph_.plan().word +
                                     best_path::slack);
    for (std::size_t block = task * task_blocks;
         block < std::min(steps.block_count(), (task + 1) * task_blocks); ++block) {
      const std::span<std::uint8_t> labels(buffer.data(), steps.letter_count(block));
      path_.states(block, labels.data());
      compiled_.slots_to_labels(steps.first_letter(block), labels);
      visit(steps.chains()[steps[block].chain], steps.first_letter(block), labels);
    }
  }

 private:
  static constexpr std::size_t task_blocks = 32;

  compiled_model compiled_;
  trellis graph_;
  best_path path_;
};

}  // namespace

std::vector<double> log_likelihoods(const model& hmm, const genome& source) {
  const compiled_model compiled(hmm, source, {chain_job::likelihood});
  return with_enough_range(
      [&](arithmetic math) { return record_totals(source, compiled.weigh(hmm, math)); });
}

std::vector<double> viterbi_scores(const model& hmm, const genome& source) {
  const compiled_model compiled(hmm, source, {chain_job::likelihood});
  return record_totals(source, compiled.weigh(hmm, {arithmetic::tropical}));
}

double decode_viterbi(const model& hmm, const genome& source, const segment_sink& sink,
                      const log_bias& bias) {
  const labelled_path path(hmm, source, bias);
  segment_joiner joiner(sink);
  parallel_in_order(path.tasks(), [&](std::size_t task) {
    std::vector<segment> runs;
    path.read(task, [&](const contig& chain, std::uint64_t first, auto labels) {
      extend(runs, chain, first, labels);
    });
    return [&joiner, runs = std::move(runs)] { joiner.add(runs); };
  });
  joiner.finish();
  return path.log_total();
}

void viterbi_labels(const model& hmm, const genome& source, std::span<std::uint8_t> labels,
                    const log_bias& bias) {
  const labelled_path path(hmm, source, bias);
  parallel_for(path.tasks(), [&](std::size_t task) {
    path.read(task, [&](const contig&, std::uint64_t first, auto own) {
      std::ranges::copy(own, &labels[first]);
    });
  });
}

}  // namespace dnadice::hmm
