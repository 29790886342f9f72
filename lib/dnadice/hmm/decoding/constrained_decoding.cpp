#include "dnadice/hmm/decoding/constrained_decoding.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "dnadice/hmm/decoding/rings.hpp"
#include "dnadice/hmm/decoding/schedules/sparse_model.hpp"
#include "dnadice/hmm/decoding/schedules/word_marginals.hpp"
#include "dnadice/hmm/decoding/segment_search.hpp"
#include "dnadice/hmm/posterior.hpp"
#include "dnadice/kernel/words/likeliest.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::hmm {
namespace {

std::vector<segment> finish_search(segment_search& search, const model& hmm, const genome& source,
                                   const contig& chain) {
  std::vector<segment> runs = search.finish();
  if (!runs.empty()) return runs;
  decode_viterbi(hmm, source, [](auto) {});  // It names a letter that no path at all can read.
  throw error("no path through {}:{}-{} has runs of the least lengths asked for",
              source.records[chain.record].name, chain.start + 1, chain.start + chain.length);
}

void long_runs_on_lines(const model& hmm, const genome& source,
                        std::span<const std::uint64_t> shortest, const segment_sink& sink) {
  const tags all(hmm);
  const sparse_model compiled(hmm, {&source, chain_job::best_path});
  const run_moves moves(compiled.moves(hmm), all, shortest);
  std::vector<weight_table> tables = compiled.tables(hmm);
  for (weight_table& table : tables) {
    for (double& weight : table.weights) weight = arithmetic::on_grid(std::log(weight));
  }
  parallel_in_order(source.contigs.size(), [&](std::size_t index) {
    const contig& chain = source.contigs[index];
    const std::unique_ptr<segment_search> search = segment_search::start(moves, chain);
    compiled.for_rows(tables, chain, [&](auto rows) { search->add(rows); });
    return [&sink, runs = finish_search(*search, hmm, source, chain)] { sink(runs); };
  });
}

bool allows_every_path(const model& hmm) {
  return hmm.silent_states().empty() && std::ranges::count(hmm.weights(), 0.0) == 0 &&
         hmm.edges().size() == hmm.size() * (hmm.size() + (hmm.has_end() ? 2 : 1));
}

void tag_posteriors(const model& hmm, const genome& source, const tags& all,
                    const posterior_sink& sink) {
  set_posteriors(hmm, source, std::vector<std::size_t>(all.of_states.begin(), all.of_states.end()),
                 all.size(), sink);
}

/// Whether `likeliest_sets` would settle most words without looking into them.
bool states_last_long(const model& hmm) {
  constexpr std::size_t most_for_words = 16;
  constexpr double long_stay = 0.995;
  for (std::size_t i = 0; i < hmm.size(); ++i) {
    if (i == most_for_words || hmm.next(i, i) < long_stay) return false;
  }
  return hmm.order() <= 2;
}

void likeliest_tags_by_words(const model& hmm, const layout& job, const tags& all,
                             segment_joiner& joiner) {
  std::optional<likeliest_sets> finder;
  word_marginals passes(hmm, job, {}, [&](const word_trellis& graph) {
    finder.emplace(graph, all.of_states, all.size());
  });
  passes.stream<std::vector<segment>>(
      passes.steps().all_blocks(),
      [&](std::vector<segment>& runs, const block_marginals& block) {
        const contig letters = passes.letters(block.block());
        std::vector<std::uint8_t> best(letters.length + likeliest_sets::slack);
        finder->find(block.lanes(), block.lane(), best.data());
        all.extend(runs, letters, best.data());
      },
      [&](const std::vector<segment>& runs) { joiner.add(runs); });
}

void likeliest_tags_by_letters(const model& hmm, const genome& source, const tags& all,
                               segment_joiner& joiner) {
  std::vector<std::uint16_t> best;
  std::vector<segment> runs;
  tag_posteriors(hmm, source, all, [&](const contig& letters, std::span<const double> rows) {
    best.resize(letters.length);
    const double* row = rows.data();
    for (std::uint16_t& tag : best) {
      tag = std::max_element(row, row + all.size()) - row;
      row += all.size();
    }
    runs.clear();
    all.extend(runs, letters, best.data());
    joiner.add(runs);
  });
}

void likeliest_tags(const model& hmm, const genome& source, const segment_sink& sink) {
  const tags all(hmm);
  const layout job{&source, chain_job::marginals};
  segment_joiner joiner(sink);
  word_model::suits(hmm, job) && states_last_long(hmm)
      ? likeliest_tags_by_words(hmm, job, all, joiner)
      : likeliest_tags_by_letters(hmm, source, all, joiner);
  joiner.finish();
}

/// A letter scores the posterior of its state's tag, wherever a path can go.
void likeliest_possible_tags(const model& hmm, const genome& source,
                             std::span<const std::uint64_t> shortest, const segment_sink& sink) {
  const tags all(hmm);
  const sparse_model compiled(hmm, {&source, chain_job::best_path});
  const std::vector<weight_table> tables = compiled.tables(hmm);
  automaton possible = compiled.moves(hmm);
  for (automaton::edge& each : possible.edges)
    each.log_weight = std::isinf(each.log_weight) ? each.log_weight : 0;
  const run_moves moves(possible, all, shortest);
  std::unique_ptr<segment_search> search;
  const contig* chain = source.contigs.data();
  tag_posteriors(hmm, source, all, [&](const contig& letters, std::span<const double> posteriors) {
    if (letters.first == chain->first) search = segment_search::start(moves, *chain);
    const double* of_tags = posteriors.data();
    compiled.for_rows(tables, letters, [&](std::span<double> rows) {
      for (double* score = rows.data(); score != rows.data() + rows.size(); of_tags += all.size()) {
        for (const std::uint16_t tag : all.of_states) {
          if (tag != tags::none) *score = *score > 0 ? of_tags[tag] : -HUGE_VAL;
          ++score;
        }
      }
      search->add(rows);
    });
    if (letters.first + letters.length == chain->first + chain->length)
      sink(finish_search(*search, hmm, source, *chain++));
  });
}

}  // namespace

void decode_long_runs(const model& hmm, const genome& source,
                      std::span<const std::uint64_t> shortest, const segment_sink& sink) {
  decode_with_rings(hmm, source, sink, [&](const genome& lines, const segment_sink& found) {
    long_runs_on_lines(hmm, lines, shortest, found);
  });
}

void decode_posterior(const model& hmm, const genome& source,
                      std::span<const std::uint64_t> shortest, const segment_sink& sink) {
  const bool free = allows_every_path(hmm) &&
                    std::ranges::all_of(shortest, [](std::uint64_t length) { return length <= 1; });
  decode_with_rings(hmm, source, sink, [&](const genome& lines, const segment_sink& found) {
    free ? likeliest_tags(hmm, lines, found) : likeliest_possible_tags(hmm, lines, shortest, found);
  });
}

}  // namespace dnadice::hmm
