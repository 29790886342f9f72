#include "cli/messages.hpp"
#include "dnadice/counts/model.hpp"
#include "dnadice/hmm/model_io.hpp"
#include "dnadice/output/fit_report.hpp"
#include "dnadice/output/hmm_description.hpp"
#include "dnadice/support/error.hpp"
#include "options/files.hpp"
#include "options/tallies.hpp"

namespace dnadice::cli {
namespace {

void run_describe(const arguments& given) {
  if (given.inputs.size() != 1) throw usage_error("give one model, as a file or by name");
  const std::string& name = given.inputs[0];
  counts::describe_options settings;
  settings.degree = given.integer("degree", 1, 20);
  settings.seed = given.seed();
  settings.most_points = given.integer("max-points", 1, 1'000'000'000);
  settings.on_progress = show_progress;
  const std::optional<model_value> file = counts::find_model_file(name);
  output::output_file out = open_output(given);
  if (file && (*file)["kind"].text() == "hmm") {
    out.write((given.has("json") ? output::hmm_description_json
                                 : output::hmm_description_text)(hmm::read_model(*file)));
    return out.commit();
  }
  const counts::model model = file ? counts::open_model(*file) : counts::open_model(name);
  const counts::description result = model.describe(settings);
  clear_progress();
  out.write(
      (given.has("json") ? output::description_json : output::description_text)(result, name));
  out.commit();
}

const registration describe_command({
    .name = "describe",
    .usage = "MODEL [--json]",
    .summary = "Say what a model implies without data",
    .details =
        "Of an HMM: each state's long-run share, mean length, GC and CpG observed/expected.\n"
        "Of a model of counts: its dimension, ML degree and invariants, and if it is linear, the\n"
        "exact vertices of its polytope.",
    .example = "dnadice describe diana",
    .own_options =
        {
            {"degree", "D", "look for invariants up to this degree", "3"},
            max_points_option,
            {"json", "", "write JSON"},
            seed_option,
        },
    .run = run_describe,
});

}  // namespace
}  // namespace dnadice::cli
