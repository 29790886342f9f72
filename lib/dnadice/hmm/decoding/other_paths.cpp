#include "dnadice/hmm/decoding/other_paths.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "dnadice/hmm/decoding/rings.hpp"
#include "dnadice/hmm/decoding/schedules/compiled_model.hpp"
#include "dnadice/hmm/decoding/tags.hpp"
#include "dnadice/kernel/words/walk_back.hpp"
#include "dnadice/support/checksum.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/parallel.hpp"
#include "dnadice/support/progress.hpp"
#include "dnadice/support/random.hpp"

namespace dnadice::hmm {
namespace {

/// The first chain of each task, and the number of chains.
std::vector<std::size_t> chain_tasks(const block_list& blocks) {
  constexpr std::size_t task_blocks = 256;
  std::vector<std::size_t> firsts{0};
  for (std::size_t chain = 1; chain <= blocks.chain_count(); ++chain) {
    if (chain == blocks.chain_count() ||
        blocks.first_block(chain) - blocks.first_block(firsts.back()) >= task_blocks)
      firsts.push_back(chain);
  }
  return firsts;
}

/// The tag at each letter, along a path drawn from the posterior.
template <class Tag>
std::vector<Tag> sample_tags(const model& hmm, const genome& source, const tags& all,
                             std::uint64_t seed) {
  std::vector<Tag> path(source.bases.size() + source.symbols.size());
  with_compiled(hmm, {&source, chain_job::walk_back}, [&](const auto& compiled) {
    compiled.with_sums(hmm, [&](const auto& graph) {
      const checkpoints forward(graph.recurrence(direction::forward), true);
      graph.require_possible(forward);
      const std::vector<std::size_t> tasks = chain_tasks(graph.blocks());
      parallel_for(tasks.size() - 1, [&](std::size_t task) {
        const contig& chain = source.contigs[tasks[task]];
        random_numbers random(
            seed, checksum(source.records[chain.record].name, chain.start) + chain.first);
        walk_back(
            graph, forward, tasks[task], tasks[task + 1],
            [&](arithmetic math, std::span<double> weights) {
              if (math.kind != arithmetic::probability) {
                const double largest = std::ranges::max(weights);
                for (double& weight : weights) weight = std::exp(weight - largest);
              }
              return random.pick(weights);
            },
            [&](std::uint64_t index, std::size_t slot) {
              path[index] = all.of_states[compiled.state_at(index, slot)];
            });
      });
    });
  });
  return path;
}

void pass_on_runs(const genome& source, const tags& all, const auto& path,
                  const segment_sink& sink) {
  constexpr std::uint64_t batch = 1 << 16;
  segment_joiner joiner(sink);
  std::vector<segment> runs;
  for (const contig& chain : source.contigs) {
    for (std::uint64_t done = 0; done < chain.length; done += batch) {
      runs.clear();
      all.extend(runs, chain.within(chain.start + done, chain.start + done + batch),
                 &path[chain.first + done]);
      joiner.add(runs);
    }
  }
  joiner.finish();
}

/// A path is the best one but for some detours: choices at which it takes a worse way, and from
/// there the best way back to the start (Eppstein 1998).
struct detour {
  std::uint64_t choice;  ///< How many come before it.
  std::size_t way;
};

template <class Tag>
void rank_paths(const auto& compiled, const auto& graph, const checkpoints& forward,
                const tags& all, std::size_t record, std::size_t count,
                const std::function<void(const ranked_path&)>& sink) {
  const genome& source = *compiled.job().source;
  const std::span<const contig> chains = contigs_of(source, record);
  if (chains.empty()) return;
  const std::size_t first_chain = chains.data() - source.contigs.data();
  const std::uint64_t first = chains.front().first;
  double best = 0;
  for (std::size_t k = 0; k < chains.size(); ++k)
    best += graph.log_total(forward, direction::forward, first_chain + k);
  std::vector<Tag> tag_at(chains.back().first + chains.back().length - first);
  std::multimap<double, std::vector<detour>> waiting{{0, {}}};  // By their loss.

  for (std::size_t rank = 1; rank <= count && !waiting.empty(); ++rank) {
    if (rank % 64 == 0) report_progress(fmt::format("path {} of {}", rank, count));
    const auto path = waiting.extract(waiting.begin());
    const std::vector<detour>& detours = path.mapped();
    auto next = detours.begin();
    std::uint64_t choices = 0;
    const auto choose = [&](arithmetic, std::span<double> weights) -> std::size_t {
      const std::uint64_t choice = choices++;
      const std::size_t way = std::ranges::max_element(weights) - weights.begin();
      if (next != detours.end()) return next->choice == choice ? next++->way : way;
      for (std::size_t other = 0; other < weights.size() && rank < count; ++other) {
        const double loss = path.key() + (weights[way] - weights[other]);
        const bool full = waiting.size() == count - rank;
        if (loss >= (full ? waiting.rbegin()->first : HUGE_VAL) || other == way) continue;
        if (full) waiting.erase(std::prev(waiting.end()));
        waiting.emplace(loss, detours)->second.push_back({choice, other});
      }
      return way;
    };
    walk_back(graph, forward, first_chain, first_chain + chains.size(), choose,
              [&](std::uint64_t index, std::size_t slot) {
                tag_at[index - first] = all.of_states[compiled.state_at(index, slot)];
              });
    ranked_path found{rank, best - path.key(), {}};
    for (const contig& chain : chains)
      all.extend(found.segments, chain, &tag_at[chain.first - first]);
    join_across_origin(source.records[record], found.segments);
    sink(found);
  }
}

/// Each path reads every letter once more.
void forecast_ranking(const model& hmm, const genome& source, std::size_t count) {
  constexpr double work_a_second = 2e9;
  const std::uint64_t letters = source.bases.size() + source.symbols.size();
  const double work_a_path = static_cast<double>(letters * (hmm.edges().size() + 16));
  const double seconds = static_cast<double>(count) * work_a_path / work_a_second;
  if (count > 10 && static_cast<double>(count) * work_a_path > most_ranking_work) {
    throw error(remedy{"best"},
                "{} paths through {} letters would take about {:.0f} minutes; the limit for this "
                "model and input is {:.0f}",
                count, letters, seconds / 60,
                std::max(10.0, std::floor(most_ranking_work / work_a_path)));
  }
  if (seconds > 10) report_note(fmt::format("{} paths will take about {:.0f} s", count, seconds));
}

}  // namespace

void decode_sample(const model& hmm, const genome& source, std::uint64_t seed,
                   const segment_sink& sink) {
  const tags all(hmm);
  decode_with_rings(source, sink, [&](const genome& lines, const segment_sink& found) {
    all.size() <= 256
        ? pass_on_runs(lines, all, sample_tags<std::uint8_t>(hmm, lines, all, seed), found)
        : pass_on_runs(lines, all, sample_tags<std::uint16_t>(hmm, lines, all, seed), found);
  });
}

void best_paths(const model& hmm, const genome& source, std::size_t count,
                const std::function<void(const ranked_path&)>& sink) {
  forecast_ranking(hmm, source, count);
  const tags all(hmm);
  with_compiled(hmm, {&source, chain_job::walk_back}, [&](const auto& compiled) {
    const auto graph = compiled.weigh(hmm, {arithmetic::tropical});
    const checkpoints forward(graph.recurrence(direction::forward));
    graph.require_possible(forward);
    for (std::size_t record = 0; record < source.records.size(); ++record) {
      all.size() <= 256
          ? rank_paths<std::uint8_t>(compiled, graph, forward, all, record, count, sink)
          : rank_paths<std::uint16_t>(compiled, graph, forward, all, record, count, sink);
    }
  });
}

}  // namespace dnadice::hmm
