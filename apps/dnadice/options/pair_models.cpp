#include "options/pair_models.hpp"

#include "cli/messages.hpp"
#include "dnadice/align/pair_hmm/pair_sweep.hpp"
#include "dnadice/align/pair_hmm/pair_train.hpp"
#include "dnadice/output/report/training_picture.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/parallel.hpp"
#include "options/files.hpp"
#include "options/pairs.hpp"
#include "options/pictures.hpp"
#include "options/training.hpp"

namespace dnadice::cli {
namespace {

/// Refuses all options but these, and those that every command has.
void allow_with_pairs(const arguments& given, std::initializer_list<std::string_view> names) {
  options allowed = genome_options() + options{{"model", "", ""}};
  for (const std::string_view name : names) allowed.push_back({name, "", ""});
  given.allow_only(allowed, "with a pair HMM");
}

align::pair_training pair_training_settings(const arguments& given) {
  const hmm::training_options common = read_search_options(given).training;
  if (common.method != hmm::method::accelerated && common.method != hmm::method::baum_welch)
    throw usage_error("a pair HMM trains by --method accelerated or baum-welch");
  align::pair_training settings{
      .iteration = {common.iterations, common.tolerance, common.method == hmm::method::accelerated},
      .pseudocount = common.pseudocount};
  for (const std::string& part : common.freeze) {
    if (part != "next" && part != "emit")
      throw usage_error("a pair HMM can --freeze next or emit, not '{}'", part);
    (part == "next" ? settings.freeze_next : settings.freeze_emit) = true;
  }
  settings.iteration.on_iteration = [](const em::fit& so_far) {
    show_progress(fmt::format("pass {}: objective {:.3f}", so_far.objectives.size(),
                              so_far.objectives.back()));
  };
  return settings;
}

}  // namespace

void train_pair_model(const arguments& given, const model_value& file) {
  allow_with_pairs(given, {"method", "iterations", "tolerance", "pseudocount", "freeze", "seed",
                           "report", "plot"});
  const align::pair_model start = align::read_pair_model(file);
  const align::pair_training settings = pair_training_settings(given);
  auto out = open_output(given);
  picture_files pictures(given);
  const align::trained_pair_model trained = align::train(start, read_pairs(given), settings);
  note_convergence(trained.history.converged, trained.history.objectives);
  out.write(align::format_pair_model(trained.model));
  pictures.commit_with(out, [&] { return output::report::draw_training(trained); });
}

void score_pairs(const arguments& given, const model_value& file) {
  allow_with_pairs(given, {"viterbi"});
  const align::pair_model model = align::read_pair_model(file);
  auto out = open_output(given);
  const align::pair_list pairs = read_pairs(given);
  const bool viterbi = given.has("viterbi");
  out.print("name\tlength\tlog_likelihood{}\ttarget\ttarget_length\n",
            viterbi ? "\tviterbi_log_probability" : "");
  parallel_in_order(pairs.size(), [&](std::size_t k) {
    const align::sequence_pair pair = pairs[k];
    align::check_cells(pair, align::most_model_cells);
    show_progress(pair.query.name);
    std::string row = fmt::format("{}\t{}\t{}", pair.query.name, pair.query.letters.size(),
                                  align::sum_paths(model, pair.letters()));
    if (viterbi) row += fmt::format("\t{}", align::viterbi(model, pair.letters()));
    row += fmt::format("\t{}\t{}\n", pair.target.name, pair.target.letters.size());
    return [&out, row] { out.write(row); };
  });
  out.commit();
}

}  // namespace dnadice::cli
