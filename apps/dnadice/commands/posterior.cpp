#include <algorithm>
#include <numeric>
#include <optional>

#include "cli/messages.hpp"
#include "dnadice/model/kinds.hpp"
#include "dnadice/output/bigwig.hpp"
#include "dnadice/output/segments.hpp"
#include "options/files.hpp"
#include "options/models.hpp"

namespace dnadice::cli {
namespace {

void run_posterior(const arguments& given) {
  const model_ptr model = open_model(given.text("model"));
  std::vector<std::size_t> labels = chosen_labels(given, *model);
  const std::vector<std::string> names = model->labels();
  if (!given.has("label")) {
    labels.resize(names.size());
    std::iota(labels.begin(), labels.end(), 0);
  }
  const std::uint64_t bin = given.integer("bin", 1);
  const bool is_bigwig = given.has("output") && output::names_bigwig(given.text("output"));
  if (is_bigwig && labels.size() > 1)
    throw usage_error("a bigWig file holds one label's track; name it with --label");
  auto out = open_output(given);
  std::optional<output::bigwig_writer> track;
  if (is_bigwig) track.emplace(out, bin);
  if (labels.size() > 1) {
    std::vector<std::string> columns(labels.size());
    std::ranges::transform(labels, columns.begin(),
                           [&](std::size_t label) { return names[label]; });
    output::write_posterior_header(out, columns);
  }
  const auto visit = [&](const genome& batch) {
    show_progress(batch.records.front().name);
    model->binned_posteriors(batch, labels, bin, [&](auto bins) {
      if (!track) return output::write_posteriors(out, batch, bins, labels.size());
      for (const hmm::segment& each : bins)
        track->add(batch.records[each.record], each.start, each.end, each.mean_posterior());
    });
  };
  stream_inputs(given, visit, model->alphabet());
  if (track) track->finish();
  out.commit();
}

const registration posterior_command({
    .name = "posterior",
    .usage = "GENOME... --model MODEL",
    .summary = "Give the probability of each label along each record",
    .details = "Writes the mean posterior in each bin: a bedGraph for one label, and otherwise a "
               "column for each.\nA file named .bw or .bigWig gets bigWig.",
    .example =
        "dnadice posterior genome.fa.gz --model human --label island --bin 100 -o track.bedGraph",
    .own_options = options{model_option,
                           {"label", "LABEL,...", "the labels to follow (default: all)"},
                           {"bin", "N", "bases in a bin", "1"}} +
                   genome_options(),
    .run = run_posterior,
});

}  // namespace
}  // namespace dnadice::cli
