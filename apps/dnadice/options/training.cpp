#include "options/training.hpp"

#include <algorithm>

#include "cli/messages.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/input_file.hpp"
#include "options/files.hpp"
#include "options/shards.hpp"

namespace dnadice::cli {

options training_method_options() {
  return {{"method", "accelerated|baum-welch|viterbi|conditional",
           "fast or textbook EM, counts along the best path, or the likelihood of the labels given "
           "the sequence",
           "accelerated"},
          {"iterations", "N", "the most passes over the data", "1000"},
          {"tolerance", "X", "stop at a relative gain below X; 0 never stops early", "1e-9"},
          {"pseudocount", "X", "add X to every count; 0 is pure maximum likelihood", "1"},
          {"anchor", "X", "add X counts to every row, shared out as in the starting model", "0"},
          {"freeze", "WHAT,...", "leave these alone: start, next, emit, or as in island.emit"},
          {"symmetric", "", "train on both strands"},
          {"restarts", "N", "train from N starts, and keep the best", "1"},
          {"choose", "bic|held-out", "how to choose within a range of --states", "bic"},
          seed_option};
}

em::search_options read_search_options(const arguments& given) {
  if (given.text("method") == "conditional" && !given.has("labels") && !trains_in_shards(given))
    throw usage_error("--method conditional needs --labels");
  return {.training = {.method = em::method_named(given.text("method")),
                       .iterations = static_cast<std::size_t>(given.integer("iterations", 0)),
                       .tolerance = given.number("tolerance", 0, 1e12),
                       .pseudocount = given.number("pseudocount", 0, 1e15),
                       .anchor = given.number("anchor", 0, 1e15),
                       .freeze = given.list("freeze"),
                       .symmetric = given.has("symmetric")},
          .restarts = static_cast<std::size_t>(given.integer("restarts", 1, 10'000)),
          .seed = given.seed(),
          .hold_out = given.text("choose") == "held-out"};
}

options label_options() {
  return {{"labels", "BED", "known labels, in column 4; may be repeated", "", true},
          {"label", "LABEL", "give this label to every line of --labels"},
          {"votes", "N", "a label needs N of the files; with fewer, it is unknown", "1"},
          {"label-cost", "X", "let a path break a label, at X nats a base (default: never)"},
          {"unlabelled", "LABEL", "the label of bases in no line of --labels", "unknown"},
          {"labelled-regions", "BED", "outside these, every label is unknown"}};
}

hmm::labelling read_labelling(const arguments& given) {
  hmm::labelling known;
  if (!given.has("labels")) {
    given.forbid({"label", "votes", "label-cost", "unlabelled", "labelled-regions"},
                 "without --labels");
    return known;
  }
  for (const std::string& path : given.texts("labels")) {
    known.sources.push_back({display_name(path), read_intervals(given, path)});
    if (!given.has("label")) continue;
    for (region& interval : known.sources.back().intervals) interval.label = given.text("label");
  }
  const auto is_empty = [](const hmm::labelling::source& each) { return each.intervals.empty(); };
  if (std::ranges::all_of(known.sources, is_empty))
    throw error("{}: this BED file holds no labels", known.sources.front().name);
  known.votes = given.integer("votes", 1, static_cast<std::int64_t>(known.sources.size()));
  if (given.has("label-cost")) known.cost = given.number("label-cost", 1e-6, 700);
  if (given.text("unlabelled") != "unknown") known.unlabelled = given.text("unlabelled");
  if (given.has("labelled-regions"))
    known.within = read_intervals(given, given.text("labelled-regions"));
  return known;
}

read_options training_input(const arguments& given) {
  read_options reading = reading_options(given);
  reading.unique_names = given.has("labels");
  return reading;
}

void note_convergence(const em::fit& run) {
  if (run.objectives.empty()) return;
  note(fmt::format("{} after {} pass{}, at an objective of {:.4f}{}",
                   run.converged ? "converged" : "stopped without converging",
                   run.objectives.size(), run.objectives.size() == 1 ? "" : "es", run.objective,
                   run.converged ? "" : "; --iterations allows more"));
}

}  // namespace dnadice::cli
