// Posteriors at each letter, and sums of them. Word tables give such sums without looking at each
// letter, so a small model takes a shorter way where there is one.

#include "dnadice/hmm/posterior.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <utility>

#include "dnadice/hmm/decoding/bin_list.hpp"
#include "dnadice/hmm/decoding/column_sum.hpp"
#include "dnadice/hmm/decoding/rings.hpp"
#include "dnadice/hmm/decoding/schedules/sparse_model.hpp"
#include "dnadice/hmm/decoding/schedules/word_marginals.hpp"
#include "dnadice/kernel/sparse/sparse_posteriors.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::hmm {
namespace {

void rows_by_words(const model& hmm, const layout& job, std::span<const std::size_t> set_of,
                   std::size_t count, const posterior_sink& sink) {
  using tables = std::vector<std::pair<contig, std::vector<double>>>;
  word_marginals passes(hmm, job, {});
  passes.stream<tables>(
      passes.steps().all_blocks(),
      [&](tables& found, const block_marginals& block) {
        const contig letters = passes.letters(block.block());
        block.add_states(set_of, count, found.emplace_back(letters, letters.length * count).second);
      },
      [&](const tables& found) {
        for (const auto& [letters, rows] : found) sink(letters, rows);
      });
}

void rows_by_edges(const model& hmm, const layout& job, std::span<const std::size_t> set_of,
                   std::size_t count, const posterior_sink& sink) {
  const sparse_model compiled(hmm, job);
  const sparse_trellis graph = compiled.weigh(hmm, {arithmetic::probability}, {}, count);
  std::vector<std::uint32_t> emitting(set_of.begin(), set_of.end());
  for (const std::uint32_t state : hmm.silent_states()) emitting[state] = UINT32_MAX;
  sparse_posteriors passes(graph);
  const state_sets sets = passes.sets(emitting, count);
  const std::vector<std::size_t> all = graph.blocks().all_blocks();
  // A task has enough letters to fill its lanes, however short the chains are.
  std::vector<std::size_t> firsts;
  for (std::size_t block = 0, letters = SIZE_MAX; block < all.size(); ++block) {
    if (block % most_lanes == 0 && letters >= most_lanes / 2 * graph.block_letters()) {
      firsts.push_back(block);
      letters = 0;
    }
    letters += graph.blocks()[block].letters;
  }
  firsts.push_back(all.size());
  parallel_in_order(firsts.size() - 1, [&](std::size_t task) {
    const auto blocks = std::span(all).subspan(firsts[task], firsts[task + 1] - firsts[task]);
    const block& last = graph.blocks()[blocks.back()];
    const std::uint64_t first = graph.blocks()[blocks.front()].first;
    std::vector<double> rows((last.first + last.letters - first) * count);
    passes.run(blocks, sets, [&](const posterior_rows& found) {
      found.copy_to(rows.data() + (found.first - first) * count);
    });
    return [&, blocks, first, rows = std::move(rows)] {
      for (const std::size_t index : blocks) {
        const block& own = graph.blocks()[index];
        sink(job.letters(own),
             std::span(rows).subspan((own.first - first) * count, own.letters * count));
      }
    };
  });
}

std::vector<bool> states_with(const model& hmm, std::size_t label) {
  std::vector<bool> marked;
  for (const std::size_t own : hmm.label_of_states()) marked.push_back(own == label);
  return marked;
}

/// The place in `labels` of each state's label.
std::vector<std::size_t> sets_of_labels(const model& hmm, std::span<const std::size_t> labels) {
  std::vector<std::size_t> places(hmm.labels().size(), absent);
  for (std::size_t k = 0; k < labels.size(); ++k) places.at(labels[k]) = k;
  std::vector<std::size_t> sets = hmm.label_of_states();
  for (std::size_t& label : sets) label = label == absent ? absent : places[label];
  return sets;
}

void bins_by_words(const model& hmm, const layout& job, bin_list& bins, const segment_sink& sink) {
  std::vector<std::vector<bool>> marks(bins.labels.size());
  std::ranges::transform(bins.labels, marks.begin(),
                         [&](std::size_t label) { return states_with(hmm, label); });
  word_marginals passes(hmm, job, std::move(marks));
  passes.stream<std::optional<bin_list>>(
      passes.steps().all_blocks(),
      [&](std::optional<bin_list>& found, const block_marginals& block) {
        if (!found) found = {bins.labels, bins.width};
        const contig letters = passes.letters(block.block());
        std::array<double, word_marginals::most_marks> before{};
        found->add(letters, [&](std::size_t k, const segment& part) {
          const double after = block.marked_before(letters.first + part.end - letters.start, k);
          return after - std::exchange(before[k], after);
        });
      },
      [&](const std::optional<bin_list>& found) {
        if (!found) return;
        bins.append(*found);
        bins.pass_on_finished(sink);
      });
}

/// A word whose mass is below the threshold has no letter above it, and the same holds for the
/// complement, so few words need looking into.
void add_likely_runs(std::vector<segment>& runs, const word_marginals& passes,
                     const block_marginals& block, std::size_t label, double threshold) {
  if (block.marked_in_steps(passes.steps()[block.block()].steps) <= threshold) return;
  const contig letters = passes.letters(block.block());
  const auto add = [&](std::uint64_t first, std::uint64_t length, double mass) {
    const std::uint64_t start = letters.start + first - letters.first;
    extend(runs, {letters.record, start, start + length, label, mass});
  };
  std::size_t step = 0;
  for (const step_run& part : passes.steps().runs(block.block())) {
    for (std::uint64_t first = part.first; first < part.end(); first += part.letters, ++step) {
      double before = block.marked_in_steps(step);
      const double mass = block.marked_in_steps(step + 1) - before;
      if (mass <= threshold) continue;
      if (part.letters - mass < 1 - threshold) {
        add(first, part.letters, mass);
        continue;
      }
      for (std::uint64_t index = first; index < first + part.letters; ++index) {
        const double after = block.marked_before(index + 1);
        if (after - before > threshold) add(index, 1, after - before);
        before = after;
      }
    }
  }
}

}  // namespace

void set_posteriors(const model& hmm, const genome& source,
                    std::span<const std::size_t> set_of_states, std::size_t count,
                    const posterior_sink& sink) {
  if (!has_rings(hmm, source)) {
    const layout job{&source, chain_job::letter_by_letter};
    return job.naming_impossible_letters([&] {
      (word_model::suits(hmm, job) ? rows_by_words : rows_by_edges)(hmm, job, set_of_states, count,
                                                                    sink);
    });
  }
  const unrolled_rings rings(source);
  const auto pass_on = [&](const contig& read, std::span<const double> rows) {
    const auto [start, end] = rings.clip(read.record, read.start, read.start + read.length);
    if (start == end) return;
    sink(contigs_of(source, read.record, start, end).front().within(start, end),
         rows.subspan((start + rings.shift(read.record) - read.start) * count,
                      (end - start) * count));
  };
  rings.read(
      [&](const genome& lines) { set_posteriors(hmm, lines, set_of_states, count, pass_on); });
}

void state_posteriors(const model& hmm, const genome& source, const posterior_sink& sink) {
  std::vector<std::size_t> own(hmm.size());
  std::iota(own.begin(), own.end(), 0);
  set_posteriors(hmm, source, own, own.size(), sink);
}

void label_posteriors(const model& hmm, const genome& source, const posterior_sink& sink) {
  set_posteriors(hmm, source, hmm.label_of_states(), hmm.labels().size(), sink);
}

void binned_posteriors(const model& hmm, const genome& source, std::span<const std::size_t> labels,
                       std::uint64_t bin, const segment_sink& sink) {
  if (labels.empty()) return;
  // Each label costs a product for each word, and another at each edge of a bin.
  constexpr std::uint64_t letters_for_each_label = 8;
  const layout job{&source, chain_job::marginals};
  const bool by_words = labels.size() <= word_marginals::most_marks &&
                        bin >= letters_for_each_label * labels.size() && !has_rings(hmm, source) &&
                        word_model::suits(hmm, job);
  bin_list bins{labels, bin};
  if (by_words) {
    bins_by_words(hmm, job, bins, sink);
  } else {
    set_posteriors(hmm, source, sets_of_labels(hmm, labels), labels.size(),
                   [&](const contig& letters, std::span<const double> rows) {
                     bins.add(letters, [&](std::size_t k, const segment& part) {
                       return column_sum(letters, rows, k, part);
                     });
                     bins.pass_on_finished(sink);
                   });
  }
  sink(bins.all);
}

void binned_posteriors(const model& hmm, const genome& source, std::size_t label, std::uint64_t bin,
                       const segment_sink& sink) {
  binned_posteriors(hmm, source, std::span(&label, 1), bin, sink);
}

std::vector<segment> likely_runs(const model& hmm, const genome& source, std::size_t label,
                                 double threshold) {
  const layout job{&source, chain_job::marginals};
  std::vector<segment> runs;
  if (has_rings(hmm, source)) {
    decode_with_rings(hmm, source, append_to(runs),
                      [&](const genome& lines, const segment_sink& sink) {
                        sink(likely_runs(hmm, lines, label, threshold));
                      });
    weigh_segments(hmm, source, runs);
  } else if (word_model::suits(hmm, job)) {
    word_marginals passes(hmm, job, {states_with(hmm, label)});
    passes.stream<std::vector<segment>>(
        passes.steps().all_blocks(),
        [&](std::vector<segment>& found, const block_marginals& block) {
          add_likely_runs(found, passes, block, label, threshold);
        },
        [&](const std::vector<segment>& found) {
          for (const segment& run : found) extend(runs, run);
        });
  } else {
    set_posteriors(hmm, source, sets_of_labels(hmm, std::span(&label, 1)), 1,
                   [&](const contig& letters, std::span<const double> rows) {
                     for (std::uint64_t at = letters.start; const double mass : rows) {
                       if (mass > threshold)
                         extend(runs, {letters.record, at, at + 1, label, mass});
                       ++at;
                     }
                   });
  }
  return runs;
}

}  // namespace dnadice::hmm
