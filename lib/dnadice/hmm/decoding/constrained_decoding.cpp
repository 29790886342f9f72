#include "dnadice/hmm/decoding/constrained_decoding.hpp"

#include <algorithm>
#include <optional>

#include "dnadice/hmm/decoding/marginal_stream.hpp"
#include "dnadice/hmm/decoding/segment_search.hpp"
#include "dnadice/hmm/posterior.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::hmm {
namespace {

/// Feeds the blocks of a genome, in order, to a search for each chain.
class chain_searches {
 public:
  chain_searches(const model& hmm, const genome& source, std::span<const std::uint64_t> shortest)
      : source_(source),
        labels_(hmm.label_of_states()),
        shortest_(shortest.begin(), shortest.end()),
        compiled_(hmm, source, {.job = chain_job::letter_by_letter, .all_states = true}),
        graph_(compiled_.weigh(hmm, {arithmetic::tropical})) {
    shortest_.resize(hmm.labels().size(), 1);
    compiled_.naming_impossible_letters([&] { checkpoints(graph_, {}).require_possible(); });
  }

  const tape& steps() const { return compiled_.steps(); }

  /// `score(step, state, log weight of the move)` is what a move to that state earns. Returns a
  /// chain's runs after its last block.
  std::vector<segment> add(std::optional<segment_search>& search, std::size_t block,
                           const auto& score) const {
    const contig& chain = steps().chains()[steps()[block].chain];
    if (steps().starts_chain(block)) search.emplace(labels_, shortest_, chain);
    const std::size_t size = labels_.size();
    std::vector<double> edges(size * size);
    token tokens[lane_steps::token_pitch];
    steps().read(block, tokens);
    for (std::size_t step = 0; step < steps()[block].steps; ++step) {
      const std::size_t symbol = steps().words().symbol_of(tokens[step]);
      for (std::size_t i = 0; i < size; ++i) {
        for (std::size_t j = 0; j < size; ++j)
          edges[i * size + j] =
              score(step, j, graph_.weights().edge({arithmetic::tropical}, symbol, i, j));
      }
      search->step(edges);
    }
    if (!steps().ends_chain(block)) return {};
    std::vector<segment> runs = search->finish();
    if (runs.empty()) {
      throw error("no path through {}:{}-{} has runs of the least lengths asked for",
                  source_.records[chain.record].name, chain.start + 1, chain.start + chain.length);
    }
    return runs;
  }

 private:
  const genome& source_;
  std::vector<std::size_t> labels_;
  std::vector<std::uint64_t> shortest_;
  compiled_model compiled_;
  trellis graph_;
};

bool allows_every_path(const model& hmm) {
  return std::ranges::count(hmm.weights(), 0.0) == 0 &&
         hmm.edges().size() == hmm.size() * (hmm.size() + (hmm.has_end() ? 2 : 1));
}

/// Sums the rows of states' posteriors into rows of labels'.
void sum_labels(std::span<const double> rows, const std::vector<std::size_t>& labels,
                std::size_t label_count, std::vector<double>& sums) {
  const std::size_t letters = rows.size() / labels.size();
  sums.assign(letters * label_count, 0);
  for (std::size_t state = 0; state < labels.size(); ++state) {
    for (std::size_t t = 0; t < letters; ++t)
      sums[t * label_count + labels[state]] += rows[t * labels.size() + state];
  }
}

}  // namespace

void decode_long_runs(const model& hmm, const genome& source,
                      std::span<const std::uint64_t> shortest, const segment_sink& sink) {
  const chain_searches searches(hmm, source, shortest);
  parallel_in_order(source.contigs.size(), [&](std::size_t chain) {
    std::optional<segment_search> search;
    std::vector<segment> runs;
    for (std::size_t block = searches.steps().first_block(chain);
         block < searches.steps().first_block(chain + 1); ++block) {
      runs = searches.add(search, block,
                          [](std::size_t, std::size_t, double weight) { return weight; });
    }
    return [&sink, runs = std::move(runs)] { sink(runs); };
  });
}

void decode_posterior(const model& hmm, const genome& source,
                      std::span<const std::uint64_t> shortest, const segment_sink& sink) {
  const std::vector<std::size_t> labels = hmm.label_of_states();
  const std::size_t label_count = hmm.labels().size();
  std::vector<double> sums;
  if (allows_every_path(hmm) &&
      std::ranges::all_of(shortest, [](std::uint64_t length) { return length <= 1; })) {
    segment_joiner joiner(sink);
    state_posteriors(hmm, source, [&](const contig& letters, std::span<const double> rows) {
      sum_labels(rows, labels, label_count, sums);
      std::vector<std::uint8_t> best(letters.length);
      const double* row = sums.data();
      for (std::uint8_t& label : best) {
        label = std::max_element(row, row + label_count) - row;
        row += label_count;
      }
      std::vector<segment> runs;
      extend(runs, letters, letters.first, best);
      joiner.add(runs);
    });
    return joiner.finish();
  }
  // Both lay out the same model letter by letter, so they have the same blocks.
  const chain_searches searches(hmm, source, shortest);
  std::optional<segment_search> search;
  std::size_t block = 0;
  state_posteriors(hmm, source, [&](const contig&, std::span<const double> rows) {
    sum_labels(rows, labels, label_count, sums);
    sink(searches.add(search, block++, [&](std::size_t step, std::size_t state, double weight) {
      return std::isinf(weight) ? weight : sums[step * label_count + labels[state]];
    }));
  });
}

}  // namespace dnadice::hmm
