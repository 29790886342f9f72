#include "cli/messages.hpp"
#include "dnadice/counts/model.hpp"
#include "dnadice/model/kinds.hpp"
#include "dnadice/support/error.hpp"
#include "options/files.hpp"
#include "options/tallies.hpp"

namespace dnadice::cli {
namespace {

void run_describe(const arguments& given) {
  if (given.inputs.size() != 1) throw usage_error("give one model, as a file or by name");
  counts::describe_options settings;
  settings.degree = given.integer("degree", 1, 20);
  settings.seed = given.seed();
  settings.most_points = given.integer("max-points", 1, 1'000'000'000);
  output::output_file out = open_output(given);
  const std::string text = describe_model(given.inputs[0], settings, given.has("json"));
  clear_progress();
  out.write(text);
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
