#include "dnadice/dice/decode.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "dnadice/dice/weighed_units.hpp"
#include "dnadice/hmm/decoding/bin_list.hpp"
#include "dnadice/support/checksum.hpp"
#include "dnadice/support/random.hpp"

namespace dnadice::dice {
namespace {

/// Gives each label its dice's probability over that of the best die, and returns their sum.
double weigh_labels(const unit_step& step, const hmm::model& dice, std::vector<double>& weights) {
  const std::vector<std::size_t>& labels = dice.label_of_states();
  const double best = step.best();
  weights.assign(dice.labels().size(), 0);
  for (std::size_t die = 0; die < labels.size(); ++die)
    weights[labels[die]] += std::exp(step.joint(die) - best);
  return std::accumulate(weights.begin(), weights.end(), 0.0);
}

std::vector<double> record_totals(const mixture& model, const genome& source, arithmetic math) {
  const counted_units units(source, model.window, model.dice.order());
  std::vector<double> totals(source.records.size());
  std::vector<double> weights;
  weighed_units(units, model.dice, math).for_each([&](const unit& part, const unit_step& step) {
    const double best = step.best();
    const bool summed = math.kind != arithmetic::tropical && std::isfinite(best);
    totals[part.record] += best + (summed ? std::log(weigh_labels(step, model.dice, weights)) : 0);
  });
  return totals;
}

/// Calls `visit(unit, step, posteriors of the labels)` in order.
void for_posteriors(const mixture& model, const genome& source, arithmetic math,
                    const auto& visit) {
  const counted_units units(source, model.window, model.dice.order());
  const weighed_units weighed(units, model.dice, math);
  std::vector<double> posteriors;
  weighed.for_each([&](const unit& part, const unit_step& step) {
    weighed.require_possible(part, step);
    const double total = weigh_labels(step, model.dice, posteriors);
    for (double& share : posteriors) share /= total;
    visit(part, step, posteriors);
  });
}

constexpr std::size_t segments_at_once = 4096;

}  // namespace

std::vector<double> log_likelihoods(const mixture& model, const genome& source) {
  return record_totals(model, source, {arithmetic::log_probability});
}

std::vector<double> viterbi_scores(const mixture& model, const genome& source) {
  return record_totals(model, source, {arithmetic::tropical});
}

void decode(const mixture& model, const genome& source, decoding method, std::uint64_t seed,
            const hmm::segment_sink& sink) {
  random_numbers random(seed);
  std::size_t record = SIZE_MAX;
  const auto choose = [&](const unit& part, const unit_step& step,
                          std::span<const double> posteriors) -> std::size_t {
    if (method == decoding::best_die) return model.dice.label_of_states()[step.best_die()];
    if (method == decoding::best_label)
      return std::ranges::max_element(posteriors) - posteriors.begin();
    // A record's draws do not depend on what other records are read.
    if (std::exchange(record, part.record) != part.record)
      random = random_numbers(seed, checksum(source.records[record].name));
    return random.pick(posteriors);
  };
  hmm::segment_joiner joiner(sink);
  std::vector<hmm::segment> runs;
  const arithmetic math{method == decoding::best_die ? arithmetic::tropical
                                                     : arithmetic::log_probability};
  for_posteriors(
      model, source, math,
      [&](const unit& part, const unit_step& step, std::span<const double> posteriors) {
        const std::size_t label = choose(part, step, posteriors);
        for (const contig& chain : contigs_of(source, part.record, part.start, part.end)) {
          const contig piece = chain.within(part.start, part.end);
          hmm::extend(runs, {part.record, piece.start, piece.start + piece.length, label,
                             piece.length * posteriors[label]});
        }
        if (runs.size() >= segments_at_once) joiner.add(std::exchange(runs, {}));
      });
  joiner.add(runs);
  joiner.finish();
}

void binned_posteriors(const mixture& model, const genome& source,
                       std::span<const std::size_t> labels, std::uint64_t bin,
                       const hmm::segment_sink& sink) {
  if (labels.empty()) return;
  hmm::bin_list bins{labels, bin};
  for_posteriors(model, source, {arithmetic::log_probability},
                 [&](const unit& own, const unit_step&, std::span<const double> posteriors) {
                   for (const contig& chain : contigs_of(source, own.record, own.start, own.end)) {
                     bins.add(chain.within(own.start, own.end),
                              [&](std::size_t, const hmm::segment& part) {
                                return part.length() * posteriors[part.label];
                              });
                   }
                   if (bins.all.size() >= segments_at_once) bins.pass_on_finished(sink);
                 });
  sink(bins.all);
}

}  // namespace dnadice::dice
