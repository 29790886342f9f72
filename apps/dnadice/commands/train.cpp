#include <filesystem>

#include "cli/messages.hpp"
#include "dnadice/dice/mixture.hpp"
#include "dnadice/model/kinds.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/numbers.hpp"
#include "options/files.hpp"
#include "options/models.hpp"
#include "options/pairs.hpp"
#include "options/pictures.hpp"
#include "options/shards.hpp"
#include "options/training.hpp"

namespace dnadice::cli {
namespace {

std::uint64_t chosen_window(const arguments& given) {
  const std::string pick = given.has("pick")     ? given.text("pick")
                           : given.has("window") ? "window"
                                                 : "record";
  if (pick == "window") return given.integer("window", 1);
  given.forbid({"window"}, "with this --pick");
  return pick == "letter" ? 1 : dice::mixture::whole_record;
}

std::uint64_t chosen_scale(const arguments& given) {
  const auto scale = parse_length(given.text("scale"));
  if (!scale || (*scale > 0 && *scale < 10)) {
    throw usage_error(
        "--scale: expected 0, or a length of at least 10 such as 5000 or 300k, not '{}'",
        given.text("scale"));
  }
  return *scale;
}

/// The size is one like "4", or a range like "2-8".
fresh_start read_fresh_start(const arguments& given, const em::training_options& settings) {
  const std::string_view option = given.has("dice") ? "dice" : "states";
  const std::string text = given.text(option);
  const std::size_t dash = text.find('-', 1);
  const std::int64_t fewest = whole_number(option, text.substr(0, dash), 1, em::most_dense_states);
  fresh_start start{static_cast<std::size_t>(fewest)};
  if (dash != std::string::npos)
    start.most = whole_number(option, text.substr(dash + 1), fewest, em::most_dense_states);
  start.order = given.integer("order", 0, hmm::highest_order);
  if (given.has("dice")) start.window = chosen_window(given);
  if (given.has("scale")) start.scale = chosen_scale(given);
  if (given.has("method")) start.method_at_scale = settings.method;
  if (given.has("tolerance")) start.tolerance_at_scale = settings.tolerance;
  return start;
}

checkpoint_options read_checkpoint_options(const arguments& given) {
  checkpoint_options chosen{.resume = given.has("resume")};
  if (given.has("checkpoint")) {
    open_output(given, "checkpoint");
    chosen.path = given.text("checkpoint");
    if (chosen.path == "-") throw usage_error("--checkpoint takes a file");
  } else if (const std::string result = given.has("output") ? given.text("output") : "-";
             result != "-" && !result.starts_with("/dev/") && !std::filesystem::is_other(result)) {
    chosen.path = result + ".checkpoint";
    chosen.delay = 5;
  }
  if (chosen.resume && chosen.path.empty()) throw usage_error("--resume needs --checkpoint or -o");
  return chosen;
}

void note_choice(const em::search_result& search) {
  std::string table = fmt::format("model choice\n{:>7} {:>10} {:>18} {:>18}{}", "states",
                                  "parameters", "log-likelihood", "BIC",
                                  search.hold_out ? fmt::format(" {:>18}", "held-out") : "");
  for (const em::finalist& each : search.finalists) {
    table += fmt::format("\n{:7} {:10} {:18.2f} {:18.2f}", search.runs[each.run].size,
                         each.parameters, each.log_likelihood, each.bic);
    if (search.hold_out) table += fmt::format(" {:18.2f}", each.held_out);
    if (&each == &search.finalists[search.chosen]) table += "  chosen";
    if (!search.runs[each.run].converged) table += "  not converged";
  }
  note(table);
}

void summarise(const arguments& given, const trained_model& result) {
  if (!result.search.finalists.empty()) note_choice(result.search);
  note_convergence(result.run());
  if (!result.mean_length) return;
  const double ratio = given.has("scale") ? *result.mean_length / chosen_scale(given) : 1;
  note(fmt::format("the switches are set for segments of {:.0f} bases on average{}",
                   *result.mean_length,
                   !given.has("scale")        ? "; --scale asks for another length"
                   : ratio < 0.5 || ratio > 2 ? ", which is as near --scale as this sequence allows"
                                              : ""));
}

void run_train(const arguments& given) {
  if (trains_in_shards(given)) return train_in_shards(given);
  if (given.has("model") + given.has("states") + given.has("dice") != 1)
    throw usage_error("give one of --model, --states and --dice");
  if (!given.has("dice")) given.forbid({"pick", "window"}, "without --dice");
  if (!given.has("model")) given.forbid({"adapt"}, "without --model");
  if (given.has("model")) given.forbid({"order"}, "with --model");
  if (given.has("model") && given.has("scale") && chosen_scale(given) > 0)
    given.forbid({"scale"}, "with --model");
  const model_ptr start = given.has("model") ? open_model(given.text("model")) : nullptr;
  training_job job{read_search_options(given), read_labelling(given)};
  const fresh_start fresh = start ? fresh_start{} : read_fresh_start(given, job.search.training);
  auto out = open_output(given);
  picture_files pictures(given);
  job.checkpoint = read_checkpoint_options(given);

  show_progress("reading");
  const dataset data = given.has("pairs") ? read_pairs(given)
                       : start            ? start->read(input_paths(given), training_input(given))
                                          : read_genome(input_paths(given), training_input(given));
  const trained_model result =
      start ? train({given.has("adapt") ? start->adapted(data.records()) : start}, data, job)
            : train(fresh, data.records(), job);
  summarise(given, result);
  if (result.mean_length) {
    pictures.assume("method", "viterbi");
    pictures.assume("tolerance", fmt::format("{:g}", fresh.tolerance_at_scale));
  }
  out.write(result.model->to_toml());
  pictures.commit_with(out, [&] { return result.model->draw_training(result.search); });
  if (std::filesystem::is_regular_file(result.checkpoint))
    std::filesystem::remove(result.checkpoint);
}

options start_options() {
  return {
      model_option,
      adapt_option,
      {"states", "K", "start from K states of its own, or choose within a range such as 2-8"},
      {"scale", "L",
       "with --states: make decoded segments about L bases long on average; 0 is plain maximum "
       "likelihood (default: that, unless its segments average under 1 kb, and then 10 kb)"},
      {"order", "M", "letters of context, with --states or --dice", "0"},
      {"dice", "K", "start from a mixture of K dice, or choose within a range such as 2-8"},
      {"pick", "record|window|letter", "with --dice: what one die is picked for (default: record)"},
      {"window", "N", "with --dice: pick a die for every N letters"}};
}

options resume_options() {
  return {{"checkpoint", "FILE",
           "save every iteration here (default: beside -o, once training has taken 5 s)"},
          {"resume", "", "go on from the checkpoint, if there is one"}};
}

const registration train_command({
    .name = "train",
    .usage = "GENOME... (--model MODEL | --states K | --dice K)",
    .summary = "Fit a model to sequence",
    .details = "Writes a model file. With --states, the states come out in the order of rising GC.",
    .example = "dnadice train genome.fa.gz --states 4 -o model.toml",
    .own_options = start_options() + training_method_options() + label_options() +
                   resume_options() + shard_options() + picture_options() + pair_options() +
                   genome_options(),
    .run = run_train,
});

}  // namespace
}  // namespace dnadice::cli
