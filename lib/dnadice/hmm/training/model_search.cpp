#include "dnadice/hmm/training/model_search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "dnadice/em/iterate.hpp"
#include "dnadice/hmm/describe.hpp"
#include "dnadice/hmm/training/free_parameters.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/random.hpp"

namespace dnadice::hmm {
namespace {

/// Multiplies each probability by up to e^spread, either way. Switches vary four times as much.
void perturb(std::vector<double>& rows, std::size_t moves, double spread, random_numbers& random) {
  for (std::size_t at = 0; at < rows.size(); ++at)
    rows[at] *= std::exp((at < moves ? 4 : 1) * spread * (2 * random.uniform() - 1));
}

/// Every fifth of at least 50 pieces is held out.
std::pair<std::vector<contig>, std::vector<contig>> split_chains(const genome& source) {
  const std::uint64_t piece = std::clamp<std::uint64_t>(source.bases.size() / 50, 1, 1'000'000);
  std::pair<std::vector<contig>, std::vector<contig>> parts;
  std::size_t count = 0;
  for (const contig& chain : source.contigs) {
    for (std::uint64_t start = chain.start; start < chain.start + chain.length; start += piece) {
      (++count % 5 == 0 ? parts.second : parts.first).push_back(chain.within(start, start + piece));
    }
  }
  return parts;
}

}  // namespace

model starting_model(const genome& source, std::size_t states, std::size_t order,
                     std::vector<std::string> labels, std::uint64_t seed) {
  if (states < labels.size())
    throw error("{} labels need as many states, not {}; --label gives every line one label",
                labels.size(), states);
  // With one label alone, the unlabelled bases could have no other.
  if (labels.size() == 1) labels = {labels[0], labels[0] == "other" ? "rest" : "other"};
  model plain(definition{
      .states = {
          {.name = "all", .start = 1, .next = {{"all", 1}}, .emit = emission_definition{order}}}});
  plain = train(plain, source, {.method = method::baum_welch, .iterations = 1}).fitted;

  std::vector<state> names;
  for (std::size_t i = 0; i < states; ++i) {
    const std::string name = fmt::format("s{}", i + 1);
    names.push_back({name, labels.empty() ? name : labels[i % labels.size()]});
  }
  const double mean_length = std::clamp(
      static_cast<double>(source.bases.size()) / static_cast<double>(source.contigs.size()), 10.0,
      1000.0);
  const auto others = static_cast<double>(std::max<std::size_t>(1, states - 1));
  std::vector<double> rows(states, 1);
  std::vector<std::size_t> sizes{states};
  for (std::size_t i = 0; i < states; ++i) {
    for (std::size_t j = 0; j < states; ++j) rows.push_back(i == j ? mean_length : 1 / others);
    rows.push_back(0);
    sizes.push_back(states + 1);
  }
  for (std::size_t i = 0; i < states; ++i) {
    const double gc_factor = std::exp(static_cast<double>(i) / others - 0.5);
    for (std::size_t at = 0; at < std::size_t{4} << (2 * order); ++at)
      rows.push_back(plain.emit(0, at / 4, at % 4) * (at % 4 == 1 || at % 4 == 2 ? gc_factor : 1));
  }
  sizes.insert(sizes.end(), states << (2 * order), 4);
  random_numbers random(seed);
  perturb(rows, states * (states + 2), 0.1, random);
  em::normalise_rows(rows, sizes);
  return {names, order, rows};
}

model ordered_by_gc(const model& hmm) {
  std::vector<double> gc(hmm.size());
  for (std::size_t i = 0; i < hmm.size(); ++i) gc[i] = composition_of(hmm, i).gc;
  std::vector<std::size_t> order(hmm.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return gc[i]; });
  const definition given = hmm.definition();
  definition result = given;
  for (std::size_t i = 0; i < hmm.size(); ++i) {
    state_definition& own = result.states[i] = given.states[order[i]];
    if (own.label == own.name) own.label = given.states[i].name;
    own.name = given.states[i].name;
    own.next.clear();
    for (std::size_t j = 0; j < hmm.size(); ++j) {
      if (hmm.next_at(order[i], order[j]) != absent)
        own.next.emplace_back(given.states[j].name, hmm.next(order[i], order[j]));
    }
  }
  return model(std::move(result));
}

std::vector<training_run> plan_runs(const std::vector<model>& starts,
                                    const search_options& settings) {
  std::vector<training_run> runs;
  for (const model& start : starts) {
    const free_parameters free(with_constraints(start, settings.training));
    random_numbers random(settings.seed, 1);
    for (std::size_t restart = 0; restart < settings.restarts; ++restart) {
      training_run& run = runs.emplace_back(training_run{start});
      if (restart == 0) continue;
      std::vector<double> rows = start.parameters();
      perturb(rows, start.size() + start.entries("next").size(), 0.5, random);
      free.normalise(rows);
      run.fitted = start.with_parameters(std::move(rows));
    }
  }
  return runs;
}

model_search search_models(
    std::vector<training_run> runs, std::size_t models, const genome& source,
    const labelling& known, const search_options& settings,
    const std::function<void(const std::vector<training_run>&, std::size_t)>& on_iteration) {
  model_search search{std::move(runs), {}};
  const auto data = [&](std::size_t run, const std::vector<contig>& chains) {
    return training_set(source, chains, to_constraints(known, search.runs[run].start, source),
                        settings.training);
  };
  const auto fit = [&](const training_set& set, std::size_t run) {
    set.fit(search.runs[run], [&] {
      if (on_iteration) on_iteration(search.runs, run);
    });
  };
  const auto objective = [&](std::size_t run) {
    return search.runs[run].objectives.empty() ? 0 : search.runs[run].objectives.back();
  };
  const auto [kept, held_out] =
      settings.hold_out ? split_chains(source) : std::pair(source.contigs, std::vector<contig>());

  for (std::size_t first = 0; first < models * settings.restarts; first += settings.restarts) {
    const training_set set = data(first, kept);
    std::size_t best = first;
    for (std::size_t run = first; run < first + settings.restarts; ++run) {
      fit(set, run);
      if (objective(run) > objective(best)) best = run;
    }
    search.result = best;
    if (models == 1 && !settings.hold_out) return search;
    const model& fitted = search.runs[best].fitted;
    const std::size_t parameters =
        free_parameters(with_constraints(search.runs[best].start, settings.training)).dimension();
    const double log_likelihood = set.log_likelihood(fitted);
    search.candidates.push_back(
        {best, parameters, log_likelihood,
         static_cast<double>(parameters) * std::log(set.letters()) - 2 * log_likelihood,
         settings.hold_out ? data(best, held_out).log_likelihood(fitted) : 0});
  }
  const auto cost = [&](const candidate& each) {
    return settings.hold_out ? -each.held_out : each.bic;
  };
  search.chosen = std::ranges::min_element(search.candidates, {}, cost) - search.candidates.begin();
  search.result = search.candidates[search.chosen].run;
  if (!settings.hold_out) return search;

  const training_run winner = search.runs[search.result];
  search.result = models * settings.restarts;
  if (search.runs.size() == search.result) search.runs.push_back({winner.start, winner.fitted});
  fit(data(search.result, source.contigs), search.result);
  return search;
}

}  // namespace dnadice::hmm
