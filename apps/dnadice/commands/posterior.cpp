#include "cli/messages.hpp"
#include "dnadice/model/kinds.hpp"
#include "dnadice/output/segments.hpp"
#include "options/files.hpp"
#include "options/models.hpp"

namespace dnadice::cli {
namespace {

void run_posterior(const arguments& given) {
  const model_ptr model = open_model(given.text("model"));
  const std::size_t label = model->label_index(given.text("label"));
  const std::uint64_t bin = given.integer("bin", 1);
  auto out = open_output(given);
  const auto visit = [&](const genome& batch) {
    show_progress(batch.records.front().name);
    model->binned_posteriors(batch, label, bin,
                             [&](auto bins) { output::write_posteriors(out, batch, bins); });
  };
  stream_inputs(given, visit, model->alphabet());
  out.commit();
}

const registration posterior_command({
    .name = "posterior",
    .usage = "GENOME... --model MODEL --label LABEL",
    .summary = "Give the probability of a label along each record",
    .details = "Writes a bedGraph of the label's mean posterior in each bin.",
    .example =
        "dnadice posterior genome.fa.gz --model human --label island --bin 100 -o track.bedGraph",
    .own_options = options{model_option,
                           {"label", "LABEL", "the label to follow"},
                           {"bin", "N", "bases in a bin", "1"}} +
                   genome_options(),
    .run = run_posterior,
});

}  // namespace
}  // namespace dnadice::cli
