#include <fmt/compile.h>

#include <numbers>

#include "cli/messages.hpp"
#include "options/files.hpp"
#include "options/models.hpp"
#include "options/pair_models.hpp"

namespace dnadice::cli {
namespace {

void run_score(const arguments& given) {
  const model_value file = model_value::open(given.text("model"));
  if (align::is_pair_model(file)) return score_pairs(given, file);
  const sequence_model model(file);
  const auto rival =
      given.has("against") ? std::optional(sequence_model(given.text("against"))) : std::nullopt;
  read_options reading = reading_options(given);
  reading.merge_overlaps = false;
  const std::vector<std::string>& inputs = input_paths(given);
  auto out = open_output(given);
  std::string header = fmt::format("name\tlength\tlog_likelihood{}{}\n",
                                   given.has("viterbi") ? "\tviterbi_log_probability" : "",
                                   rival ? "\tlog_odds_bits" : "");

  stream_genome(inputs, reading, [&](const genome& batch) {
    show_progress(batch.records.front().name);
    std::vector<std::vector<double>> columns{model.log_likelihoods(batch)};
    if (given.has("viterbi")) columns.push_back(model.viterbi_scores(batch));
    if (rival) {
      std::vector<double>& odds = columns.emplace_back(rival->log_likelihoods(batch));
      for (std::size_t k = 0; k < odds.size(); ++k)
        odds[k] = columns[0][k] == odds[k] ? 0 : (columns[0][k] - odds[k]) / std::numbers::ln2;
    }
    out.write(std::exchange(header, ""));
    for (std::size_t k = 0; k < batch.records.size(); ++k) {
      out.write(batch.records[k].name);
      char* at = fmt::format_to(out.reserve(128), FMT_COMPILE("\t{}"), batch.records[k].length);
      for (const std::vector<double>& column : columns)
        at = fmt::format_to(at, FMT_COMPILE("\t{}"), column[k]);
      *at++ = '\n';
      out.advance_to(at);
    }
  });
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
                   genome_options(),
    .run = run_score,
});

}  // namespace
}  // namespace dnadice::cli
