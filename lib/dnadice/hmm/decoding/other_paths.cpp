#include "dnadice/hmm/decoding/other_paths.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>
#include <tuple>
#include <type_traits>
#include <utility>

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

/// The blocks of the chains [first, end), from the last to the first.
std::vector<std::size_t> blocks_backward(const block_list& all, std::size_t first,
                                         std::size_t end) {
  std::vector<std::size_t> blocks(all.first_block(end) - all.first_block(first));
  std::iota(blocks.rbegin(), blocks.rend(), all.first_block(first));
  return blocks;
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
        std::size_t carried = 0;
        walk_back(
            graph, forward, blocks_backward(graph.blocks(), tasks[task], tasks[task + 1]), carried,
            [](std::size_t) {},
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

/// Ranks the paths of one record. A path is the best one but for some detours: choices at which it
/// takes a worse way, and from there the best way back to the start (Eppstein 1998). It soon meets
/// the best path again, so few blocks are walked more than once.
///
/// On an unrolled ring, a path leaves the best one only within the turn. Where it strays into the
/// margin before that, it has crossed the origin, and must be back before its first detour.
template <class Tag, class Compiled, class Trellis>
class path_ranker {
 public:
  path_ranker(const Compiled& compiled, const Trellis& graph, const checkpoints& forward,
              const tags& all, std::span<const contig> chains, const unrolled_rings* ring)
      : compiled_(compiled),
        graph_(graph),
        forward_(forward),
        all_(all),
        chains_(chains),
        ring_(ring),
        first_chain_(chains.data() - compiled.job().chains.data()),
        blocks_(blocks_backward(graph.blocks(), first_chain_, first_chain_ + chains.size())),
        best_(blocks_.size() + 1),
        tag_at_(chains.back().first + chains.back().length - chains.front().first) {
    if (!ring) return;
    std::tie(turn_first_, turn_end_) = ring->turn(chains.front().record);
    margin_slots_.resize(turn_first_ - chains.front().first);
  }

  /// `of_ring` is the best path's log-probability for one turn.
  void rank(std::size_t count, double of_ring,
            const std::function<void(const ranked_path&)>& sink) {
    double best = ring_ ? of_ring : 0;
    for (std::size_t k = 0; k < chains_.size() && !ring_; ++k)
      best += graph_.log_total(forward_, direction::forward, first_chain_ + k);
    // Only its walk shows that a path does not close, so a ring has more of them waiting.
    room_ = ring_ ? 4 * count + 64 : count;
    for (std::size_t rank = 1; rank <= count && !waiting_.empty();) {
      if (rank % 64 == 0) report_progress(fmt::format("path {} of {}", rank, count));
      auto next = waiting_.extract(waiting_.begin());
      loss_ = next.key();
      detours_ = std::move(next.mapped());
      taken_ = 0;
      closes_ = true;
      strays_ = false;
      --room_;
      note_room();
      rank == 1 ? walk_best_path() : walk_detours();
      if (closes_) {
        ranked_path found{rank++, best - loss_, {}};
        for (const contig& chain : chains_)
          all_.extend(found.segments, chain, &tag_at(chain.first));
        if (ring_) ring_->roll_up(found.segments);
        sink(found);
      }
      for (const auto& [index, tag] : replaced_ | std::views::reverse) tag_at(index) = tag;
      replaced_.clear();
    }
  }

 private:
  struct detour {
    std::size_t block;     ///< Its place in `blocks_`.
    std::uint32_t choice;  ///< How many come before it there.
    std::uint32_t way;
  };
  /// The best path in one block.
  struct block_facts {
    std::size_t carried = 0;
    double least_loss = HUGE_VAL;  ///< Of a detour from it.
  };

  Tag& tag_at(std::uint64_t index) { return tag_at_[index - chains_.front().first]; }

  void walk(std::span<const std::size_t> blocks, const auto& enter, const auto& put) {
    walk_back(
        graph_, forward_, blocks, carried_,
        [&](std::size_t block) {
          block_ = blocks_.front() - block;
          choices_ = 0;
          placed_ = graph_.blocks()[block].first + graph_.blocks()[block].letters;
          strays_ = strays_ && !graph_.blocks().ends_chain(block);
          enter();
        },
        [&](arithmetic, std::span<const double> weights) { return choose(weights); },
        [&](std::uint64_t index, std::size_t slot) {
          placed_ = index;
          put(index, slot, all_.of_states[compiled_.state_at(index, slot)]);
        });
  }

  void walk_best_path() {
    walk(
        blocks_, [&] { best_[block_].carried = carried_; },
        [&](std::uint64_t index, std::size_t slot, Tag tag) {
          tag_at(index) = tag;
          if (index < turn_first_) margin_slots_[index - chains_.front().first] = slot;
        });
  }

  void walk_detours() {
    for (std::size_t k = 0; k < blocks_.size(); ++k) {
      const bool on_best = graph_.blocks().ends_chain(blocks_[k]) || carried_ == best_[k].carried;
      if (on_best && (taken_ < detours_.size() ? detours_[taken_].block > k
                                               : loss_ + best_[k].least_loss >= too_great_)) {
        carried_ = best_[k + 1].carried;
        strays_ = false;
        continue;
      }
      walk(
          std::span(blocks_).subspan(k, 1), [] {},
          [&](std::uint64_t index, std::size_t slot, Tag tag) {
            if (index < turn_first_) {
              strays_ = slot != margin_slots_[index - chains_.front().first];
              if (!strays_) return;
              index += turn_end_ - turn_first_;
              closes_ = closes_ && index > first_detour_;
              if (!closes_) return;
            }
            if (tag != tag_at(index))
              replaced_.emplace_back(index, std::exchange(tag_at(index), tag));
          });
    }
  }

  /// By how much a way beats the best of the others.
  static double lead_of(std::size_t way, std::span<const double> weights) {
    double rival = -HUGE_VAL;
    for (std::size_t other = 0; other < weights.size(); ++other) {
      if (other != way) rival = std::max(rival, weights[other]);
    }
    return weights[way] - rival;
  }

  std::size_t choose(std::span<const double> weights) {
    const std::uint32_t choice = choices_++;
    // The way seldom changes, and a guess lets the processor start on the next letter.
    std::size_t way = last_way_;
    double least = way < weights.size() ? lead_of(way, weights) : 0;
    if (!(least > 0)) [[unlikely]] {
      way = last_way_ = std::ranges::max_element(weights) - weights.begin();
      least = lead_of(way, weights);
    }
    if (taken_ < detours_.size()) {
      const detour& next = detours_[taken_];
      if (next.block != block_ || next.choice != choice) return way;
      if (taken_++ == 0) first_detour_ = placed_;
      return next.way;
    }
    const bool is_least = detours_.empty() && least < best_[block_].least_loss;
    if (!is_least && loss_ + least >= too_great_) [[likely]]
      return way;
    if (placed_ >= turn_end_ || (placed_ < turn_first_ && !(strays_ && closes_))) return way;
    if (is_least) best_[block_].least_loss = least;
    if (loss_ + least < too_great_) offer_detours(weights, way, choice);
    return way;
  }

  [[gnu::noinline]] void offer_detours(std::span<const double> weights, std::size_t way,
                                       std::uint32_t choice) {
    for (std::uint32_t other = 0; other < weights.size(); ++other) {
      const double loss = loss_ + (weights[way] - weights[other]);
      if (loss >= too_great_ || other == way) continue;
      if (waiting_.size() == room_) waiting_.erase(std::prev(waiting_.end()));
      waiting_.emplace(loss, detours_)->second.push_back({block_, choice, other});
      note_room();
    }
  }

  void note_room() {
    too_great_ = waiting_.size() < room_ ? HUGE_VAL
                 : room_ == 0            ? -HUGE_VAL
                                         : waiting_.rbegin()->first;
  }

  const Compiled& compiled_;
  const Trellis& graph_;
  const checkpoints& forward_;
  const tags& all_;
  std::span<const contig> chains_;
  const unrolled_rings* ring_;  ///< Null for a line.
  std::uint64_t turn_first_ = 0;
  std::uint64_t turn_end_ = UINT64_MAX;
  std::vector<std::uint16_t> margin_slots_;  ///< Of the best path, before the turn.
  std::size_t first_chain_;
  std::vector<std::size_t> blocks_;
  std::vector<block_facts> best_;
  std::vector<Tag> tag_at_;
  std::vector<std::pair<std::uint64_t, Tag>>
      replaced_;  ///< The best path's, where this one differs.
  std::multimap<double, std::vector<detour>> waiting_{{0, {}}};  ///< By their loss.
  std::size_t room_ = 0;                                         ///< For paths that wait.
  double too_great_ = 0;  ///< A loss that would find no room.

  // The path that is being walked.
  double loss_ = 0;
  std::vector<detour> detours_;
  std::size_t taken_ = 0;
  std::size_t carried_ = 0;
  std::size_t block_ = 0;
  std::uint32_t choices_ = 0;
  std::size_t last_way_ = 0;
  std::uint64_t placed_ = 0;        ///< The letter after the one that is being chosen.
  std::uint64_t first_detour_ = 0;  ///< The same, at that detour.
  bool strays_ = false;             ///< From the best path, in the margin.
  bool closes_ = true;
};

void rank_records(const model& hmm, const genome& source, const unrolled_rings* rings,
                  std::size_t count, const std::function<void(const ranked_path&)>& sink) {
  const tags all(hmm);
  const genome& lines = rings ? rings->lines() : source;
  const std::vector<double> of_rings =
      rings ? viterbi_scores(hmm, source) : std::vector<double>(source.records.size());
  with_compiled(hmm, {&lines, chain_job::walk_back}, [&]<class Compiled>(const Compiled& compiled) {
    const auto graph = compiled.weigh(hmm, {arithmetic::tropical});
    const checkpoints forward(graph.recurrence(direction::forward));
    graph.require_possible(forward);
    using Tag =
        std::conditional_t<std::is_same_v<Compiled, word_model>, std::uint8_t, std::uint16_t>;
    for (std::size_t record = 0; record < lines.records.size(); ++record) {
      const std::span<const contig> chains = contigs_of(lines, record);
      if (chains.empty()) continue;
      path_ranker<Tag, Compiled, decltype(graph)>(
          compiled, graph, forward, all, chains,
          rings && rings->shift(record) > 0 ? rings : nullptr)
          .rank(count, of_rings[record], sink);
    }
  });
}

/// At worst, each path reads every letter once more.
void forecast_ranking(const model& hmm, const genome& source, std::size_t count) {
  constexpr double work_a_second = 2e9;
  const std::uint64_t letters = source.bases.size() + source.symbols.size();
  const double work_a_path = static_cast<double>(letters * (hmm.edges().size() + 16));
  const double seconds = static_cast<double>(count) * work_a_path / work_a_second;
  if (count > 10 && static_cast<double>(count) * work_a_path > most_ranking_work) {
    throw error(remedy{"best"},
                "{} paths through {} letters could take {:.0f} minutes; the limit for this "
                "model and input is {:.0f}",
                count, letters, seconds / 60,
                std::max(10.0, std::floor(most_ranking_work / work_a_path)));
  }
  if (seconds > 10) report_note(fmt::format("{} paths may take up to {:.0f} s", count, seconds));
}

}  // namespace

void decode_sample(const model& hmm, const genome& source, std::uint64_t seed,
                   const segment_sink& sink) {
  const tags all(hmm);
  decode_with_rings(hmm, source, sink, [&](const genome& lines, const segment_sink& found) {
    all.size() <= 256
        ? pass_on_runs(lines, all, sample_tags<std::uint8_t>(hmm, lines, all, seed), found)
        : pass_on_runs(lines, all, sample_tags<std::uint16_t>(hmm, lines, all, seed), found);
  });
}

void best_paths(const model& hmm, const genome& source, std::size_t count,
                const std::function<void(const ranked_path&)>& sink) {
  forecast_ranking(hmm, source, count);
  if (!has_rings(hmm, source)) return rank_records(hmm, source, nullptr, count, sink);
  const unrolled_rings rings(source);
  rings.read([&](const genome&) { rank_records(hmm, source, &rings, count, sink); });
}

}  // namespace dnadice::hmm
