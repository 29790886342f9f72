#include "cli/messages.hpp"
#include "dnadice/hmm/islands/adapt.hpp"
#include "dnadice/output/report/training_picture.hpp"
#include "dnadice/support/error.hpp"
#include "options/checkpoint.hpp"
#include "options/dice.hpp"
#include "options/files.hpp"
#include "options/models.hpp"
#include "options/pair_models.hpp"
#include "options/pictures.hpp"
#include "options/shards.hpp"
#include "options/training.hpp"

namespace dnadice::cli {
namespace {

/// From "4", or from "2-8".
std::pair<std::size_t, std::size_t> state_range(const arguments& given, std::string_view option) {
  const std::string text = given.text(option);
  const std::size_t dash = text.find('-', 1);
  const std::int64_t fewest = whole_number(option, text.substr(0, dash), 1, 256);
  return {fewest, dash == std::string::npos
                      ? fewest
                      : whole_number(option, text.substr(dash + 1), fewest, 256)};
}

void summarise(const hmm::model_search& search, const hmm::search_options& settings) {
  if (!search.candidates.empty()) {
    std::string table = fmt::format("model choice\n{:>7} {:>10} {:>18} {:>18}{}", "states",
                                    "parameters", "log-likelihood", "BIC",
                                    settings.hold_out ? fmt::format(" {:>18}", "held-out") : "");
    for (const hmm::candidate& each : search.candidates) {
      table += fmt::format("\n{:7} {:10} {:18.2f} {:18.2f}", search.runs[each.run].fitted.size(),
                           each.parameters, each.log_likelihood, each.bic);
      if (settings.hold_out) table += fmt::format(" {:18.2f}", each.held_out);
      if (&each == &search.candidates[search.chosen]) table += "  chosen";
      if (!search.runs[each.run].converged) table += "  not converged";
    }
    note(table);
  }
  const hmm::training_run& run = search.runs[search.result];
  note_convergence(run.converged, run.objectives);
}

void run_train(const arguments& given) {
  if (trains_in_shards(given)) return train_in_shards(given);
  if (given.has("model") + given.has("states") + given.has("dice") != 1)
    throw usage_error("give one of --model, --states and --dice");
  std::vector<hmm::model> starts;
  std::optional<std::uint64_t> window = chosen_window(given);
  if (given.has("model")) {
    given.forbid({"order"}, "with --model");
    const model_value file = model_value::open(given.text("model"));
    if (align::is_pair_model(file)) return train_pair_model(given, file);
    const sequence_model start(file);
    starts.push_back(start.dice ? start.dice->dice : start.chain);
    if (start.dice) window = start.dice->window;
  } else {
    given.forbid({"adapt"}, "without --model");
  }
  const auto [fewest, most] = given.has("model")
                                  ? std::pair<std::size_t, std::size_t>(1, 0)
                                  : state_range(given, given.has("dice") ? "dice" : "states");
  const std::size_t order = given.integer("order", 0, hmm::highest_order);
  hmm::search_options settings = read_search_options(given);
  const hmm::labelling known = read_labelling(given);
  read_options reading = reading_options(given);
  reading.unique_names = given.has("labels");
  auto out = open_output(given);
  picture_files pictures(given);
  checkpoint saved(given);

  show_progress("reading");
  const genome source = read_genome(input_paths(given), reading);
  if (given.has("adapt")) starts.front() = hmm::adapt(starts.front(), source);
  for (std::size_t states = fewest; states <= most; ++states)
    starts.push_back(hmm::starting_model(source, states, order, known.names(), settings.seed));
  if (window) prepare_dice(given, *window, source, starts, settings.training);
  const auto on_iteration = [&](const std::vector<hmm::training_run>& runs, std::size_t k) {
    show_progress(fmt::format("run {} of {}, pass {}: objective {:.3f}", k + 1, runs.size(),
                              runs[k].objectives.size(), runs[k].objectives.back()));
    saved.save(runs);
  };
  const hmm::model_search search =
      hmm::search_models(saved.begin(hmm::plan_runs(starts, settings), source), starts.size(),
                         source, known, settings, on_iteration);
  summarise(search, settings);
  const hmm::model& fitted = search.runs[search.result].fitted;
  const hmm::model result = given.has("model") ? fitted : hmm::ordered_by_gc(fitted);
  const std::string file = window ? counts::to_toml({result, *window}) : hmm::to_toml(result);
  out.write(file);
  pictures.commit_with(out, [&] {
    return output::report::draw_training(search, settings, result, window.has_value(), file);
  });
  saved.remove();
}

const registration train_command({
    .name = "train",
    .usage = "GENOME... (--model MODEL | --states K | --dice K)",
    .summary = "Fit a model to sequence",
    .details = "Writes a model file. With --states, the states come out in the order of rising GC.",
    .example = "dnadice train genome.fa.gz --states 4 -o model.toml",
    .own_options = options{model_option,
                           adapt_option,
                           {"states", "K",
                            "start from K states of its own, or choose within a range such as 2-8"},
                           {"order", "M", "letters of context, with --states or --dice", "0"}} +
                   dice_options() + training_method_options() + label_options() +
                   checkpoint_options() + shard_options() + picture_options() + genome_options(),
    .run = run_train,
});

}  // namespace
}  // namespace dnadice::cli
