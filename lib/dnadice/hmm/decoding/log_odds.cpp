#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "dnadice/hmm/decoding/rings.hpp"
#include "dnadice/hmm/decoding/schedules/sparse_model.hpp"
#include "dnadice/hmm/posterior.hpp"

namespace dnadice::hmm {
namespace {

/// A visit to some of the emitting states: all others become the outside.
automaton visit_to(const automaton& whole, const std::vector<bool>& own, bool must_leave) {
  automaton visit{{}, {}, {}, must_leave};
  std::vector<std::uint32_t> numbers(whole.size(), automaton::outside);
  for (std::size_t state = 0; state < whole.size(); ++state) {
    if (!own[state] && !whole.is_silent(state)) continue;
    numbers[state] = visit.size();
    visit.columns.push_back(whole.columns[state]);
  }
  for (const std::uint32_t state : whole.silent) visit.silent.push_back(numbers[state]);
  const auto number = [&](std::uint32_t state) {
    return state == automaton::outside ? state : numbers[state];
  };
  std::map<std::pair<std::uint32_t, std::uint32_t>, double> weights;
  for (const auto& [from, to, log_weight] : whole.edges)
    weights[{number(from), number(to)}] += std::exp(log_weight);
  for (const auto& [ends, weight] : weights)
    visit.edges.push_back({ends.first, ends.second, std::log(weight)});
  return visit;
}

class visit_scorer {
 public:
  visit_scorer(const model& hmm, const genome& source)
      : hmm_(hmm),
        source_(source),
        compiled_(hmm, {&source, chain_job::likelihood}),
        whole_(compiled_.moves(hmm)),
        tables_(compiled_.tables(hmm)) {}

  /// For each segment, the logarithm of the probability of its letters in a visit of that length to
  /// the states of `kind`'s label and strand. It is −∞ if no visit is that long.
  std::vector<double> score(std::span<segment* const> segments, const segment& kind,
                            bool must_leave) const {
    std::vector<bool> own(hmm_.size());
    for (std::size_t i = 0; i < own.size(); ++i) {
      own[i] = hmm_.label_of_states()[i] == kind.label &&
               (kind.strand == '.' || kind.strand == hmm_.states()[i].strand);
    }
    automaton visit = visit_to(whole_, own, must_leave);
    symbol_source letters{{}, compiled_.source().read};
    for (const segment* each : segments) {
      const contig part = contig_of(*each).within(each->start, each->end);
      letters.chains.push_back({part.first, part.length});
    }
    const arithmetic sums{arithmetic::probability};
    std::vector<double> scores = log_totals({visit, tables_, letters, sums, chain_job::likelihood});

    for (std::uint32_t& column : visit.columns)
      column = column == automaton::no_column ? column : 0;
    letters.read = [](std::size_t, std::uint64_t, auto symbols) { std::ranges::fill(symbols, 0); };
    const std::vector<double> of_lengths =
        log_totals({visit, {{1, {1}}}, letters, sums, chain_job::likelihood});
    for (std::size_t k = 0; k < scores.size(); ++k)
      scores[k] -= std::isinf(of_lengths[k]) ? 0 : of_lengths[k];
    return scores;
  }

  const contig& contig_of(const segment& own) const {
    return contigs_of(source_, own.record, own.start, own.end).front();
  }

 private:
  const model& hmm_;
  const genome& source_;
  sparse_model compiled_;
  automaton whole_;
  std::vector<weight_table> tables_;
};

}  // namespace

void score_segments(const model& hmm, const genome& source, std::size_t background,
                    std::span<segment> segments) {
  annotate_with_rings(hmm, source, segments, [&](const genome& lines) {
    const visit_scorer scorer(hmm, lines);
    std::vector<segment*> all;
    // A visit that its contig cuts short need not reach a way out.
    std::map<std::tuple<std::size_t, char, bool>, std::vector<segment*>> by_kind;
    for (segment& each : segments) {
      each.log_odds = 0;
      if (each.label == background) continue;
      const contig& chain = scorer.contig_of(each);
      by_kind[{each.label, each.strand, each.end < chain.start + chain.length}].push_back(&each);
      all.push_back(&each);
    }
    const auto add = [](std::span<segment* const> own, const std::vector<double>& scores,
                        int sign) {
      for (std::size_t k = 0; k < own.size(); ++k) own[k]->log_odds += sign * scores[k];
    };
    for (const auto& [kind, own] : by_kind)
      add(own, scorer.score(own, *own.front(), std::get<bool>(kind)), 1);
    add(all, scorer.score(all, {.label = background}, false), -1);
  });
}

}  // namespace dnadice::hmm
