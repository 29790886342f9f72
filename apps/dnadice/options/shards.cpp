#include "options/shards.hpp"

#include <algorithm>

#include "dnadice/dice/train.hpp"
#include "dnadice/hmm/training/count_file.hpp"
#include "dnadice/support/input_file.hpp"
#include "options/files.hpp"
#include "options/models.hpp"
#include "options/training.hpp"

namespace dnadice::cli {
namespace {

void check_shard_options(const arguments& given) {
  if (!given.has("from-counts") || given.has("to-counts"))
    given.forbid({"status"}, "without --from-counts, or with --to-counts");
  const options of_counts = options{model_option} + shard_options() + training_method_options();
  if (given.has("from-counts")) {
    given.allow_only(of_counts, "with --from-counts");
  } else {
    given.allow_only(of_counts + label_options() + genome_options(), "with --to-counts");
  }
  given.forbid({"restarts", "choose", "adapt"}, "with --to-counts or --from-counts");
}

std::vector<hmm::shard_counts> read_count_files(const arguments& given) {
  const std::vector<std::string>& paths = input_paths(given);
  std::vector<hmm::shard_counts> parts(paths.size());
  std::ranges::transform(paths, parts.begin(), hmm::read_count_file);
  return parts;
}

hmm::shard_counts count_inputs(const arguments& given, const hmm::model& model,
                               const hmm::sharded_training& job) {
  const hmm::labelling known = read_labelling(given);
  read_options reading = reading_options(given);
  reading.unique_names = given.has("labels");
  const genome source = read_genome(input_paths(given), reading);
  const std::string name =
      display_name(given.inputs.front()) +
      (given.inputs.size() > 1 ? fmt::format(" and {} more", given.inputs.size() - 1) : "");
  return hmm::count_shard(model, source, hmm::to_constraints(known, model, source), name, job);
}

void write_status(output::output_file& out, const hmm::sharded_progress& progress) {
  const std::vector<double>& objectives = progress.run.objectives;
  const std::string_view last = progress.wanted          ? "unfinished"
                                : progress.run.converged ? "converged"
                                                         : "stopped";
  out.write("pass\tobjective\tstate\n");
  for (std::size_t pass = 1; pass <= objectives.size(); ++pass) {
    out.print("{}\t{}\t{}\n", pass, objectives[pass - 1],
              pass == objectives.size() ? last : "unfinished");
  }
  out.finish();
}

}  // namespace

options shard_options() {
  return {
      {"to-counts", "", "write the counts of one pass under --model, as a shard of a larger job"},
      {"from-counts", "",
       "the inputs are counts, of every pass since --model: write the next model, or with "
       "--to-counts their sum"},
      {"status", "FILE", "with --from-counts: list the passes, and whether training has ended"}};
}

bool trains_in_shards(const arguments& given) {
  return given.has("to-counts") || given.has("from-counts") || given.has("status");
}

void train_in_shards(const arguments& given) {
  check_shard_options(given);
  hmm::sharded_training job{read_search_options(given).training};
  const sequence_model loaded(given.text("model"));
  const hmm::model& start = loaded.dice ? loaded.dice->dice : loaded.chain;
  if (loaded.dice) {
    job.window = loaded.dice->window;
    job.settings.counting = counts::dice_counting(job.window);
  }
  auto out = open_output(given);
  if (given.has("to-counts")) {
    out.write(hmm::count_file_text(given.has("from-counts")
                                       ? hmm::sum_shards(start, read_count_files(given), job)
                                       : count_inputs(given, start, job),
                                   start));
    return out.commit();
  }
  auto status = open_optional_output(given, "status");
  std::vector<hmm::shard_counts> parts = read_count_files(given);
  if (loaded.dice && std::ranges::none_of(parts, &hmm::shard_counts::is_labelled))
    counts::require_identifiable(*loaded.dice, job.settings);
  const hmm::sharded_progress progress = hmm::train_from_counts(start, std::move(parts), job);
  if (!progress.wanted) note_convergence(progress.run.converged, progress.run.objectives);
  const hmm::model& result = progress.wanted ? *progress.wanted : progress.run.fitted;
  out.write(loaded.dice ? counts::to_toml({result, job.window}) : hmm::to_toml(result));
  if (status) write_status(*status, progress);
  out.commit();
  if (status) status->commit();
}

}  // namespace dnadice::cli
