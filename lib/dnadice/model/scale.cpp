#include "dnadice/model/scale.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "dnadice/dice/train.hpp"
#include "dnadice/hmm/train.hpp"
#include "dnadice/model/training.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice {
namespace {

/// What training aims at when maximum likelihood gives segments that are too short.
constexpr std::uint64_t default_scale = 10'000;
/// In natural logarithms. A dearer switch would have no probability that a double can hold.
constexpr double highest_cost = 680;
/// Added to each state's share of a path, so that none becomes impossible.
constexpr double least_share = 0.001;

/// Evenly spaced pieces with so many letters in all, unless that is most of the genome.
std::optional<genome> sample_of(const genome& source, std::uint64_t size) {
  constexpr std::uint64_t pieces = 64;
  const std::uint64_t total = source.bases.size();
  if (2 * size > total) return std::nullopt;
  std::vector<std::pair<std::string, std::string>> records;
  for (std::uint64_t k = 0; k < pieces; ++k) {
    const std::uint64_t first = total / pieces * k;
    const std::uint64_t end = first + size / pieces;
    auto chain = std::ranges::upper_bound(source.contigs, first, {}, &contig::first) - 1;
    for (; chain != source.contigs.end() && chain->first < end; ++chain) {
      const std::uint64_t from = chain->start + std::max(first, chain->first) - chain->first;
      const std::uint64_t to = chain->start + std::min(end - chain->first, chain->length);
      records.emplace_back(std::to_string(records.size()),
                           letters(source, chain->record, from, to));
    }
  }
  return make_genome(records);
}

/// Each contig begins a segment without a switch.
double contig_rate(const genome& source) {
  return static_cast<double>(source.contigs.size()) / static_cast<double>(source.bases.size());
}

struct path_summary {
  double switch_rate;          ///< For each letter.
  std::vector<double> shares;  ///< Of the letters in each state, and never 0.
};

/// Follows the best path through one genome, for dense models of one size.
class path_counter {
 public:
  path_counter(const hmm::model& structure, const genome& source)
      : step_(hmm::training_set(source, source.contigs, {}, {.method = em::method::viterbi})
                  .lay_out(structure)),
        breaks_(contig_rate(source)) {}

  double breaks() const { return breaks_; }

  path_summary operator()(const hmm::model& hmm) const {
    const std::vector<double> uses = step_.count(hmm.parameters()).labelled.uses;
    path_summary path{0, std::vector<double>(hmm.size())};
    const auto letters = static_cast<double>(step_.letters);
    for (std::size_t j = 0; j < hmm.size(); ++j) {
      path.shares[j] = letters * least_share + uses[hmm.start_at(j)];
      for (std::size_t i = 0; i < hmm.size(); ++i) {
        path.shares[j] += uses[hmm.next_at(i, j)];
        if (i != j) path.switch_rate += uses[hmm.next_at(i, j)] / letters;
      }
    }
    em::normalise_rows(path.shares, std::vector{hmm.size()});
    return path;
  }

 private:
  em::e_step step_;
  double breaks_;
};

/// With a chance of e^−cost at each letter, the state is drawn afresh. The shares are then those of
/// the long run. Where switches are cheap they are made equal, as a common state would gain at
/// every letter, and swallow the others.
hmm::model with_switches(const hmm::model& hmm, double cost, std::vector<double> shares) {
  if (cost <= 8) std::ranges::fill(shares, 1 / static_cast<double>(hmm.size()));
  std::vector<double> values = hmm.parameters();
  for (std::size_t j = 0; j < hmm.size(); ++j) {
    values[hmm.start_at(j)] = shares[j];
    for (std::size_t i = 0; i < hmm.size(); ++i)
      values[hmm.next_at(i, j)] =
          i == j ? 1 - std::exp(-cost) * (1 - shares[j]) : std::exp(-cost) * shares[j];
  }
  return hmm.with_parameters(std::move(values));
}

/// Of a model from `with_switches`.
double switch_cost(const hmm::model& hmm) {
  double chance = 0;
  for (std::size_t j = 0; j < hmm.size(); ++j) chance += hmm.next((j + 1) % hmm.size(), j);
  return -std::log(chance);
}

/// Searches for the cost at which the best path switches at the rate wanted, within a factor of
/// `slack`, or else as near it as can be. `path` is that of `hmm`, and is kept so.
void calibrate(hmm::model& hmm, path_summary& path, const path_counter& count, double wanted,
               double slack, double lowest_cost) {
  // As the cost rises the switches can only fall, and do so roughly as a power of it. Contigs count
  // as segments too, but not so many as to hide the switches.
  const double breaks = std::min(count.breaks(), 2 * wanted);
  const auto excess = [&](const path_summary& each) {
    return std::log((each.switch_rate + breaks) / (wanted + breaks));
  };
  const std::vector<double> shares(hmm.parameters().data(), hmm.parameters().data() + hmm.size());
  double cost = switch_cost(hmm);
  double too_cheap = 0;
  double too_dear = HUGE_VAL;
  double last = excess(path);
  for (int tries = 0; tries < 16 && std::abs(excess(path)) > std::log(slack); ++tries) {
    (last > 0 ? too_cheap : too_dear) = cost;
    if (too_cheap >= highest_cost || too_dear < 1.01 * std::max(too_cheap, lowest_cost)) return;
    cost =
        std::clamp(cost * std::exp(std::clamp(last / 1.5, -1.5, 1.5)), lowest_cost, highest_cost);
    if (cost <= too_cheap || cost >= too_dear) cost = std::sqrt(too_cheap * too_dear);
    const hmm::model trial = with_switches(hmm, cost, shares);
    const path_summary found = count(trial);
    last = excess(found);
    if (std::abs(last) > std::abs(excess(path))) continue;
    hmm = trial;
    path = found;
  }
}

/// Training never moves a state that the best path avoids. So each such state takes over the
/// GC-rich half of the commonest.
hmm::model with_all_in_use(const hmm::model& hmm, std::vector<double>& shares) {
  constexpr double gc_odds = 1.08;
  std::vector<double> values = hmm.parameters();
  for (std::size_t idle = 0; idle < hmm.size(); ++idle) {
    if (shares[idle] > least_share) continue;
    const std::size_t common = std::ranges::max_element(shares) - shares.begin();
    shares[idle] = shares[common] = (shares[idle] + shares[common]) / 2;
    for (std::size_t at = 0; at < std::size_t{4} << (2 * hmm.order()); ++at) {
      const double tilt = at % 4 == 1 || at % 4 == 2 ? gc_odds : 1;
      values[hmm.emit_at(idle) + at] = values[hmm.emit_at(common) + at] * tilt;
      values[hmm.emit_at(common) + at] /= tilt;
    }
    em::normalise_rows(values, hmm.row_sizes());
  }
  return hmm.with_parameters(std::move(values));
}

/// The gain in log-likelihood of a mixture of order 0 over one die.
double gain_over_one_die(const hmm::model& dice, const em::counts& found) {
  std::array<double, 4> bases{};
  for (const std::size_t at : dice.entries("emit"))
    bases[(at - dice.emit_at(0)) % 4] += found.uses[at];
  const double total = std::accumulate(bases.begin(), bases.end(), 0.0);
  double gain = found.log_likelihood;
  for (const double count : bases) gain -= count > 0 ? count * std::log(count / total) : 0;
  return gain;
}

/// `plain` with the emissions of a mixture of dice in windows, which finds what differs at their
/// scale, and with its switches frozen.
hmm::model from_windows(const hmm::model& plain, const genome& data, std::uint64_t window,
                        const em::training_options& settings) {
  const hmm::model start = dice::as_dice(plain, window).dice;
  const em::e_step step =
      hmm::training_set(data, data.contigs, {}, settings).lay_out(start, dice::counting(window));
  const auto fit = [&](const em::parameter_space& space) {
    em::fit mixture{space.start};
    em::train(mixture, space, step, settings);
    return mixture.best;
  };
  em::parameters dice = fit(hmm::parameter_space_of(start, settings));
  std::vector<std::vector<std::string>> ties;
  // States that differ only in strand would split one class of GC content in two. So they are made
  // the same on both strands, unless skew is much of what there is to find.
  if (plain.order() == 0 && settings.freeze.empty()) {
    const em::parameter_space unstranded = hmm::parameter_space_of(start, {.symmetric = true});
    const auto gain = [&](const em::parameters& values) {
      return gain_over_one_die(start, step.count(values).labelled);
    };
    if (const em::parameters tied = fit(unstranded); gain(tied) >= 2 * gain(dice) / 3) {
      dice = tied;
      ties = unstranded.tie;
    }
  }
  std::vector<double> values = plain.parameters();
  std::ranges::copy(std::span(dice).subspan(start.emit_at(0)), &values[plain.emit_at(0)]);
  hmm::definition defined = plain.with_parameters(std::move(values)).definition();
  defined.freeze = {"start", "next"};
  defined.tie = std::move(ties);
  return hmm::model(std::move(defined));
}

}  // namespace

scale_setter::scale_setter(const genome& source, std::optional<std::uint64_t> scale,
                           const em::search_options& settings)
    : source_(source),
      by_default_(!scale),
      scale_(scale.value_or(default_scale)),
      settings_{.iterations = 100,
                .pseudocount = std::max(settings.training.pseudocount, 1.0),
                .freeze = settings.training.freeze,
                .symmetric = settings.training.symmetric},
      sample_(sample_of(source, 400 * std::clamp<std::uint64_t>(scale_, 10'000, 160'000))) {}

double scale_setter::switch_rate(std::uint64_t length) const {
  // A tenth of short contigs may still have a switch, unless that takes them below the least
  // default.
  const double breaks = contig_rate(source_);
  const double spare = 1.0 / least_default_scale - breaks;
  const double least = spare < 0 ? breaks / 10 : std::min(breaks / 10, spare / 2);
  return std::max({1 / static_cast<double>(length) - breaks, least,
                   0.1 / static_cast<double>(source_.bases.size())});
}

double scale_setter::chance_cost() const { return std::log(static_cast<double>(scale_)); }

bool scale_setter::needs_scale(const hmm::model& plain) const {
  const std::optional<genome> sample = sample_of(source_, 1'000'000);
  const genome& data = sample ? *sample : source_;
  const path_counter count(plain, data);
  em::training_options settings = settings_;
  hmm::training_run run{plain};
  double excess = 0;
  // Segments that have become far too short do not grow again.
  for (settings.iterations = 20; settings.iterations <= 320; settings.iterations *= 2) {
    hmm::training_set(data, data.contigs, {}, settings).fit(run);
    excess = count(run.fitted).switch_rate / switch_rate(least_default_scale);
    if (run.converged || excess > 2) break;
  }
  // A sample is given the benefit of the doubt.
  return excess > (sample ? 1.5 : 1);
}

hmm::model scale_setter::fit_sample(const hmm::model& plain) const {
  const genome& data = sample_ ? *sample_ : source_;
  const std::uint64_t window =
      std::max<std::uint64_t>(std::min(scale_ / 2, data.bases.size() / (8 * plain.size())), 20);
  const std::vector<double> equal(plain.size(), 1 / static_cast<double>(plain.size()));
  hmm::model hmm = with_switches(from_windows(plain, data, window, settings_),
                                 std::log(static_cast<double>(scale_) + 2), equal);
  em::training_options settings = settings_;
  settings.method = em::method::viterbi;
  settings.tolerance = fresh_start{}.tolerance_at_scale;
  settings.iterations = 8;
  const path_counter count(plain, data);
  for (int round = 0;; ++round) {
    report_progress(fmt::format("{} states: setting the scale", plain.size()));
    path_summary path = count(hmm);
    calibrate(hmm, path, count, switch_rate(scale_), 1.1, chance_cost());
    if (round < 3 && settings.freeze.empty()) hmm = with_all_in_use(hmm, path.shares);
    hmm = with_switches(hmm, switch_cost(hmm), path.shares);
    if (round == 3) return hmm;
    hmm = hmm::train(hmm, data, settings).fitted;
  }
}

hmm::model scale_setter::start_from(const hmm::model& plain) const {
  return plain.size() == 1 || (by_default_ && !needs_scale(plain)) ? plain : fit_sample(plain);
}

bool scale_setter::is_too_fine(const hmm::model& fitted) const {
  return fitted.size() > 1 && fitted.freeze().empty() &&
         path_counter(fitted, source_)(fitted).switch_rate > switch_rate(least_default_scale);
}

std::optional<double> scale_setter::settle(hmm::model& fitted) const {
  if (fitted.freeze().empty()) return std::nullopt;
  const path_counter count(fitted, source_);
  path_summary path = count(fitted);
  calibrate(fitted, path, count, switch_rate(scale_), 1.25, by_default_ ? chance_cost() : 0);
  return 1 / (count.breaks() + path.switch_rate);
}

}  // namespace dnadice
