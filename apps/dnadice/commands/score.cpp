#include <utility>

#include "cli/messages.hpp"
#include "dnadice/model/kinds.hpp"
#include "dnadice/output/scores.hpp"
#include "options/files.hpp"
#include "options/models.hpp"
#include "options/pairs.hpp"

namespace dnadice::cli {
namespace {

void run_score(const arguments& given) {
  const model_ptr model = open_model(given.text("model"));
  const model_ptr rival = given.has("against") ? open_model(given.text("against")) : nullptr;
  read_options reading = reading_options(given);
  reading.merge_overlaps = false;
  const std::vector<std::string>& inputs = input_paths(given);
  auto out = open_output(given);
  bool first = true;
  const auto write_rows = [&](const dataset& batch) {
    std::vector<output::score_column> columns{{"log_likelihood", model->log_likelihoods(batch)}};
    if (given.has("viterbi"))
      columns.push_back({"viterbi_log_probability", model->viterbi_scores(batch)});
    if (rival)
      columns.push_back(
          {"log_odds_bits", log_odds(columns[0].values, rival->log_likelihoods(batch))});
    const bool header = std::exchange(first, false);
    if (batch.is_paired()) return output::write_scores(out, batch.pairs(), columns, header);
    show_progress(batch.records().records.front().name);
    output::write_scores(out, batch.records(), columns, header);
  };
  given.has("pairs") ? open_pairs(given).for_each_list(write_rows)
                     : model->stream(inputs, reading, write_rows);
  out.commit();
}

const registration score_command({
    .name = "score",
    .usage = "GENOME... --model MODEL",
    .summary = "Give the log-likelihood of each record",
    .details = "Writes a table: name, length, log_likelihood, and the columns that options add.",
    .example = "dnadice score genome.fa.gz --model durbin --viterbi",
    .own_options = options{model_option,
                           {"viterbi", "", "add the log probability of the best path"},
                           {"against", "MODEL",
                            "add the log-odds of --model against this one, in bits"}} +
                   pair_options() + genome_options(),
    .run = run_score,
});

}  // namespace
}  // namespace dnadice::cli
