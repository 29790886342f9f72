#include <algorithm>

#include "cli/messages.hpp"
#include "dnadice/output/fit_report.hpp"
#include "dnadice/output/proof_json.hpp"
#include "dnadice/output/report/fit/fit_picture.hpp"
#include "dnadice/support/error.hpp"
#include "options/files.hpp"
#include "options/pictures.hpp"
#include "options/tallies.hpp"

namespace dnadice::cli {
namespace {

counts::data_source data_to_fit(const arguments& given) {
  const std::vector<std::string> paths(given.inputs.begin() + 1, given.inputs.end());
  if (!given.has("counts")) {
    if (paths.empty())
      throw usage_error("no data given: name a table or sequence, or use --counts");
    const auto answer = [&](std::string_view name) {
      return given.has(name) ? std::optional(given.text(name) == "yes") : std::nullopt;
    };
    counts::data_options settings = counting_options(given);
    settings.layout = {answer("header"), answer("row-names"), answer("totals")};
    return counts::open_data(paths, settings);
  }
  if (!paths.empty()) throw usage_error("give either --counts or a file of data, not both");
  given.forbid({"words", "pairs", "columns", "group", "step", "region", "regions", "skip-masked",
                "header", "row-names", "totals"},
               "with --counts");
  return [typed = counts::parse_counts(given.text("counts"), "--counts")](const auto&) {
    return typed;
  };
}

void run_mle(const arguments& given) {
  if (given.inputs.empty()) throw usage_error("no model given");
  const counts::model model = counts::open_model(given.inputs[0]);
  const counts::data_source data = data_to_fit(given);
  output::output_file out = open_output(given);
  picture_files pictures(given);
  output::fit_report report(out, given.has("json"));
  counts::fit_options settings;
  settings.all = given.has("all");
  settings.seed = given.seed();
  if (given.has("bootstrap")) settings.bootstrap = given.integer("bootstrap", 0, 10'000'000);
  settings.list_points = !given.has("no-points");
  std::vector<counts::critical_point> streamed;
  settings.stream = [&](std::span<const counts::critical_point> points) {
    report.add_points(points);
    const std::size_t room =
        pictures.with_page() ? output::report::most_points_listed - streamed.size() : 0;
    std::ranges::copy(points.first(std::min(points.size(), room)), std::back_inserter(streamed));
  };
  settings.most_points = given.integer("max-points", 1, 1'000'000'000);
  if (given.has("samples")) settings.samples = given.integer("samples", 1);
  if (!settings.all) given.forbid({"export"}, "without --all");
  auto exported = open_optional_output(given, "export");
  std::vector<homotopy::proof> proofs;
  if (exported)
    settings.on_proof = [&](homotopy::proof made) { proofs.push_back(std::move(made)); };
  counts::fit result = counts::mle(model, data, settings);
  for (const auto& [setting, effect] : result.remedies) {
    std::string option(setting);
    std::ranges::replace(option, '_', '-');
    result.notes.push_back(fmt::format("--{} {}.", option, effect));
  }
  if (exported) {
    if (proofs.empty()) note("this fit needed no homotopy, so the export holds no equations");
    output::write_proofs(*exported, proofs);
    exported->finish();
  }
  clear_progress();
  report.finish(result, given.inputs[0]);
  if (result.critical) std::ranges::move(streamed, std::back_inserter(result.critical->points));
  pictures.commit_with(out,
                       [&] { return output::report::draw_fit(model, result, given.inputs[0]); });
  if (exported) exported->commit();
}

const registration mle_command({
    .name = "mle",
    .usage = "MODEL (DATA... | --counts 10,14,15,10) [--all] [--json]",
    .summary = "Fit a model of counts by maximum likelihood",
    .details =
        "MODEL is a file, or a name: diana, independence, markov:2, coin-tree, rank:4x4:2, "
        "cegm:2:9,\n"
        "concentration:4:5, covariance:4:5, brownian:tree.nwk, jukes-cantor, two-coins.\nDATA is a "
        "TSV or CSV table, or sequence to count.\n"
        "The report has the parameters with their errors, the fitted frequencies and tests of fit.",
    .example = "dnadice mle diana --counts 10,14,15,10 --all",
    .own_options =
        options{
            {"counts", "U,U,...", "the data; part the rows of a table with ';'"},
            {"header", "yes|no", "whether a table's first row names its columns"},
            {"row-names", "yes|no", "whether a doubtful column of numbers names a table's rows"},
            {"totals", "yes|no", "whether to leave out what seems a total, mean or percentage"},
            {"all", "", "find every critical point, and certify the maximum"},
            {"no-points", "", "with --all: count the critical points, but do not list them"},
            {"export", "FILE", "with --all: write the equations and certified boxes as JSON"},
            max_points_option,
            {"samples", "N", "how many samples a covariance matrix was made from"},
            {"json", "", "write JSON"},
            {"bootstrap", "N",
             "replicates of the bootstrap test (default: where chi-square fails)"},
            seed_option,
        } +
        picture_options() + tally_options(),
    .run = run_mle,
});

}  // namespace
}  // namespace dnadice::cli
