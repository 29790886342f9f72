#include "options/shards.hpp"

#include <algorithm>

#include "dnadice/em/count_file.hpp"
#include "dnadice/model/kinds.hpp"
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

std::vector<em::shard_counts> read_count_files(const arguments& given) {
  const std::vector<std::string>& paths = input_paths(given);
  std::vector<em::shard_counts> parts(paths.size());
  std::ranges::transform(paths, parts.begin(), em::read_count_file);
  return parts;
}

em::shard_counts count_inputs(const arguments& given, const any_model& model,
                              const em::training_options& settings) {
  const hmm::labelling known = read_labelling(given);
  const dataset data = model.read(input_paths(given), training_input(given));
  const std::string name =
      display_name(given.inputs.front()) +
      (given.inputs.size() > 1 ? fmt::format(" and {} more", given.inputs.size() - 1) : "");
  return count_shard(model, data, name, known, settings);
}

void write_status(output::output_file& out, const em::sharded_progress& progress) {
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
  const em::training_options settings = read_search_options(given).training;
  const model_ptr start = open_model(given.text("model"));
  auto out = open_output(given);
  if (given.has("to-counts")) {
    out.write(em::count_file_text(given.has("from-counts")
                                      ? sum_shards(*start, read_count_files(given), settings)
                                      : count_inputs(given, *start, settings)));
    return out.commit();
  }
  auto status = open_optional_output(given, "status");
  const em::sharded_progress progress =
      train_from_counts(*start, read_count_files(given), settings);
  if (!progress.wanted) note_convergence(progress.run);
  out.write(start->with_parameters(progress.wanted.value_or(progress.run.best))->to_toml());
  if (status) write_status(*status, progress);
  out.commit();
  if (status) status->commit();
}

}  // namespace dnadice::cli
