#include "dnadice/hmm/decoding/other_paths.hpp"

#include <algorithm>
#include <map>

#include "dnadice/hmm/decoding/compiled_model.hpp"
#include "dnadice/kernel/walk_back.hpp"
#include "dnadice/support/checksum.hpp"
#include "dnadice/support/parallel.hpp"
#include "dnadice/support/random.hpp"

namespace dnadice::hmm {
namespace {

/// The first chain of each task, and the number of chains.
std::vector<std::size_t> chain_tasks(const tape& steps) {
  constexpr std::size_t task_blocks = 256;
  std::vector<std::size_t> firsts{0};
  for (std::size_t chain = 1; chain <= steps.chains().size(); ++chain) {
    if (chain == steps.chains().size() ||
        steps.first_block(chain) - steps.first_block(firsts.back()) >= task_blocks)
      firsts.push_back(chain);
  }
  return firsts;
}

/// A path is the best one but for some detours: letters at which it takes a worse state, and from
/// there the best way back to the start (Eppstein 1998).
struct detour {
  std::uint64_t index;
  std::size_t state;
};

void rank_paths(const compiled_model& compiled, const trellis& graph, const checkpoints& forward,
                std::span<const contig> chains, std::size_t count,
                const std::function<void(const ranked_path&)>& sink) {
  const std::size_t first_chain = chains.data() - graph.steps().chains().data();
  const std::uint64_t first = chains.front().first;
  double best = 0;
  for (std::size_t k = 0; k < chains.size(); ++k) best += forward.log_total(first_chain + k);
  std::vector<std::uint8_t> labels(chains.back().first + chains.back().length - first);
  std::multimap<double, std::vector<detour>> waiting{{0, {}}};  // By their loss.

  for (std::size_t rank = 1; rank <= count && !waiting.empty(); ++rank) {
    const auto path = waiting.extract(waiting.begin());
    const std::vector<detour>& detours = path.mapped();
    auto next = detours.begin();
    walk_back(graph, forward, first_chain, first_chain + chains.size(),
              [&](std::uint64_t index, std::span<double> weights) {
                std::size_t state = std::ranges::max_element(weights) - weights.begin();
                if (next != detours.end()) {
                  if (next->index == index) state = next++->state;
                  return labels[index - first] = state;
                }
                for (std::size_t other = 0; other < weights.size() && rank < count; ++other) {
                  const double loss = path.key() + (weights[state] - weights[other]);
                  const bool full = waiting.size() == count - rank;
                  if (loss >= (full ? waiting.rbegin()->first : HUGE_VAL) || other == state)
                    continue;
                  if (full) waiting.erase(std::prev(waiting.end()));
                  waiting.emplace(loss, detours)->second.push_back({index, other});
                }
                return labels[index - first] = state;
              });
    compiled.slots_to_labels(first, labels);
    ranked_path found{rank, best - path.key(), {}};
    for (const contig& chain : chains)
      extend(found.segments, chain, chain.first,
             std::span(labels).subspan(chain.first - first, chain.length));
    sink(found);
  }
}

}  // namespace

std::vector<std::uint8_t> sample_labels(const model& hmm, const genome& source,
                                        std::uint64_t seed) {
  const compiled_model compiled(hmm, source, {chain_job::letter_by_letter});
  const std::vector<std::size_t> tasks = chain_tasks(compiled.steps());
  std::vector<std::uint8_t> labels(source.bases.size());
  const auto sample = [&](arithmetic math) {
    const trellis graph = compiled.weigh(hmm, math);
    const checkpoints forward(graph, {.entries_only = true});
    forward.require_possible();
    parallel_for(tasks.size() - 1, [&](std::size_t task) {
      const contig& chain = source.contigs[tasks[task]];
      random_numbers random(seed,
                            checksum(source.records[chain.record].name, chain.start) + chain.first);
      walk_back(graph, forward, tasks[task], tasks[task + 1],
                [&](std::uint64_t index, std::span<double> weights) {
                  if (math.kind != arithmetic::probability) {
                    const double largest = std::ranges::max(weights);
                    for (double& weight : weights) weight = std::exp(weight - largest);
                  }
                  return labels[index] = random.pick(weights);
                });
    });
  };
  compiled.naming_impossible_letters([&] { with_enough_range(sample); });
  compiled.slots_to_labels(0, labels);
  return labels;
}

void decode_sample(const model& hmm, const genome& source, std::uint64_t seed,
                   const segment_sink& sink) {
  constexpr std::uint64_t batch = 1 << 16;
  const std::vector<std::uint8_t> labels = sample_labels(hmm, source, seed);
  segment_joiner joiner(sink);
  std::vector<segment> runs;
  for (const contig& chain : source.contigs) {
    for (std::uint64_t done = 0; done < chain.length; done += batch) {
      runs.clear();
      extend(runs, chain, chain.first + done,
             std::span(labels).subspan(chain.first + done, std::min(batch, chain.length - done)));
      joiner.add(runs);
    }
  }
  joiner.finish();
}

void best_paths(const model& hmm, const genome& source, std::size_t count,
                const std::function<void(const ranked_path&)>& sink) {
  const compiled_model compiled(hmm, source, {chain_job::letter_by_letter});
  const trellis graph = compiled.weigh(hmm, {arithmetic::tropical});
  const checkpoints forward(graph, {});
  compiled.naming_impossible_letters([&] { forward.require_possible(); });
  for (std::size_t record = 0; record < source.records.size(); ++record) {
    const std::span<const contig> chains = contigs_of(source, record);
    if (!chains.empty()) rank_paths(compiled, graph, forward, chains, count, sink);
  }
}

}  // namespace dnadice::hmm
