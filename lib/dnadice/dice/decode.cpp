#include "dnadice/dice/decode.hpp"

#include <algorithm>
#include <cmath>

#include "dnadice/dice/weighed_units.hpp"
#include "dnadice/support/checksum.hpp"
#include "dnadice/support/random.hpp"

namespace dnadice::dice {
namespace {

using unit_scores = std::span<const double>;

double log_total(unit_scores scores) {
  const double best = std::ranges::max(scores);
  double sum = 0;
  for (const double score : scores) sum += std::exp(score - best);
  return std::isfinite(best) ? best + std::log(sum) : best;
}

std::vector<double> record_totals(const mixture& model, const genome& source, arithmetic math) {
  const counted_units units(source, model.window, model.dice.order());
  std::vector<double> totals(source.records.size());
  weighed_units(units, model.dice, math).for_each([&](const unit& part, unit_scores scores) {
    totals[part.record] +=
        math.kind == arithmetic::tropical ? std::ranges::max(scores) : log_total(scores);
  });
  return totals;
}

/// Passes on the letters of each unit with what `judge(unit, scores, posteriors of the labels)`
/// says of it, cut at the multiples of `bin` unless that is 0.
void label_units(
    const mixture& model, const genome& source, arithmetic math, std::uint64_t bin,
    const hmm::segment_sink& sink,
    const std::function<std::size_t(const unit&, unit_scores, std::span<const double>)>& judge) {
  constexpr std::size_t batch_size = 4096;
  const counted_units units(source, model.window, model.dice.order());
  const weighed_units weighed(units, model.dice, math);
  const std::vector<std::size_t> labels = model.dice.label_of_states();
  std::vector<double> posteriors(model.dice.labels().size());
  hmm::segment_joiner joiner(sink, bin);
  std::vector<hmm::segment> runs;
  weighed.for_each([&](const unit& part, unit_scores scores) {
    weighed.require_possible(part, scores);
    const double total = log_total(scores);
    std::ranges::fill(posteriors, 0);
    for (std::size_t die = 0; die < scores.size(); ++die)
      posteriors[labels[die]] += std::exp(scores[die] - total);
    const std::size_t label = judge(part, scores, posteriors);
    for (const contig& chain : contigs_of(source, part.record, part.start, part.end)) {
      const contig piece = chain.within(part.start, part.end);
      for (std::uint64_t start = piece.start, left = piece.length; left > 0;) {
        const std::uint64_t length = bin > 0 ? std::min(left, bin - start % bin) : left;
        hmm::extend(runs, {part.record, start, start + length, label, length * posteriors[label]},
                    bin);
        if (runs.size() == batch_size) joiner.add(std::exchange(runs, {}));
        start += length;
        left -= length;
      }
    }
  });
  joiner.add(runs);
  joiner.finish();
}

}  // namespace

std::vector<double> log_likelihoods(const mixture& model, const genome& source) {
  return record_totals(model, source, {arithmetic::log_probability});
}

std::vector<double> viterbi_scores(const mixture& model, const genome& source) {
  return record_totals(model, source, {arithmetic::tropical});
}

void decode(const mixture& model, const genome& source, decoding method, std::uint64_t seed,
            const hmm::segment_sink& sink) {
  const std::vector<std::size_t> labels = model.dice.label_of_states();
  const arithmetic math{method == decoding::best_die ? arithmetic::tropical
                                                     : arithmetic::log_probability};
  random_numbers random(seed);
  std::size_t record = SIZE_MAX;
  label_units(model, source, math, 0, sink,
              [&](const unit& part, unit_scores scores, auto posteriors) -> std::size_t {
                if (method == decoding::best_die)
                  return labels[std::ranges::max_element(scores) - scores.begin()];
                if (method == decoding::best_label)
                  return std::ranges::max_element(posteriors) - posteriors.begin();
                // A record's draws do not depend on what other records are read.
                if (std::exchange(record, part.record) != part.record)
                  random = random_numbers(seed, checksum(source.records[record].name));
                return random.pick(posteriors);
              });
}

void binned_posteriors(const mixture& model, const genome& source, std::size_t label,
                       std::uint64_t bin, const hmm::segment_sink& sink) {
  label_units(model, source, {arithmetic::log_probability}, bin, sink,
              [&](const unit&, unit_scores, auto) { return label; });
}

}  // namespace dnadice::dice
