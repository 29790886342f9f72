#include "dnadice/em/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "dnadice/em/free_parameters.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice::em {
namespace {

finalist assess(std::size_t index, const run& best, const contender& model,
                const search_options& settings) {
  const auto lay_out = [&](data_part part) { return model.lay_out(part, settings.training); };
  const e_step data = lay_out(settings.hold_out ? data_part::kept : data_part::all);
  const auto score = [&](const e_step& part) {
    return log_likelihood(part.count(best.best), settings.training);
  };
  const std::size_t dimension = free_parameters(model.space, settings.training.freeze).dimension();
  const double fitted = score(data);
  return {index, dimension, fitted,
          static_cast<double>(dimension) * std::log(data.letters) - 2 * fitted,
          settings.hold_out ? score(lay_out(data_part::held_out)) : 0};
}

}  // namespace

void perturb(parameters& values, std::span<const std::size_t> emissions, double spread,
             random_numbers& random) {
  std::vector<double> spreads(values.size(), 4 * spread);
  for (const std::size_t at : emissions) spreads[at] = spread;
  for (std::size_t at = 0; at < values.size(); ++at)
    values[at] *= std::exp(spreads[at] * (2 * random.uniform() - 1));
}

std::vector<run> plan_runs(std::span<const contender> models, const search_options& settings) {
  std::vector<run> runs;
  for (std::size_t k = 0; k < models.size(); ++k) {
    const parameter_space& space = models[k].space;
    const free_parameters free(space, settings.training.freeze);
    random_numbers random(settings.seed, 1);
    for (std::size_t restart = 0; restart < std::max<std::size_t>(settings.restarts, 1);
         ++restart) {
      parameters& start = runs.emplace_back(run{{space.start}, k, models[k].size}).best;
      if (restart == 0) continue;
      perturb(start, space.entries("emit"), 0.5, random);
      free.normalise(start);
    }
  }
  return runs;
}

search_result search(std::vector<run> runs, std::span<const contender> models,
                     const search_options& settings,
                     const std::function<void(std::span<const run>)>& on_iteration) {
  search_result found{std::move(runs), settings.hold_out};
  const auto finish = [&](std::size_t index, const e_step& data) {
    run& own = found.runs[index];
    train(own, models[own.contender].space, data, models[own.contender].training, [&] {
      if (on_iteration) on_iteration(found.runs);
      report_progress(fmt::format("run {} of {}, pass {}: objective {:.3f}", index + 1,
                                  found.runs.size(), own.objectives.size(), own.objective));
    });
  };
  const std::size_t restarts = std::max<std::size_t>(settings.restarts, 1);
  for (std::size_t k = 0; k < models.size(); ++k) {
    const e_step data =
        models[k].lay_out(settings.hold_out ? data_part::kept : data_part::all, models[k].training);
    std::size_t& best = found.result = k * restarts;
    for (std::size_t index = k * restarts; index < (k + 1) * restarts; ++index) {
      finish(index, data);
      if (found.runs[index].objective > found.runs[best].objective) best = index;
    }
    if (models.size() == 1 && !settings.hold_out) return found;
    found.finalists.push_back(assess(best, found.runs[best], models[k], settings));
  }
  const auto cost = [&](const finalist& each) {
    return settings.hold_out ? -each.held_out : each.bic;
  };
  found.chosen = std::ranges::min_element(found.finalists, {}, cost) - found.finalists.begin();
  found.result = found.finalists[found.chosen].run;
  if (!settings.hold_out) return found;

  const run again{{found.runs[found.result].best}, found.chosen, models[found.chosen].size};
  found.result = models.size() * restarts;
  if (found.runs.size() == found.result) found.runs.push_back(again);
  const contender& winner = models[found.runs[found.result].contender];
  finish(found.result, winner.lay_out(data_part::all, winner.training));
  return found;
}

}  // namespace dnadice::em
