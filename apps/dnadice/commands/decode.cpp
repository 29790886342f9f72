#include <algorithm>

#include "cli/messages.hpp"
#include "dnadice/model/kinds.hpp"
#include "dnadice/output/segments.hpp"
#include "dnadice/support/error.hpp"
#include "options/files.hpp"
#include "options/models.hpp"
#include "options/track_pictures.hpp"

namespace dnadice::cli {
namespace {

/// From "200", or from "island=200,background=50".
std::vector<std::uint64_t> least_lengths(const arguments& given, const any_model& model) {
  if (!given.has("min-length")) return {};
  std::vector<std::uint64_t> shortest(model.labels().size(), 1);
  const std::vector<std::string> items = given.list("min-length");
  for (const std::string& item : items) {
    const std::size_t equals = item.rfind('=');
    const std::uint64_t length = whole_number("min-length", item.substr(equals + 1), 0);
    if (equals == std::string::npos) {
      if (&item != items.data())
        throw usage_error(
            "--min-length: expected LABEL=N after a comma, not '{}'; write numbers without commas",
            item);
      std::ranges::fill(shortest, length);
    } else {
      shortest[model.label_index(item.substr(0, equals))] = length;
    }
  }
  return shortest;
}

decode_options read_decode_options(const arguments& given, const any_model& model) {
  decode_options chosen{.min_length = least_lengths(given, model),
                        .confidence = given.has("confidence")};
  const std::string method = given.has("method") ? given.text("method") : "viterbi";
  if (method == "sample" || given.has("seed")) chosen.seed = given.seed();
  if (method != "viterbi") given.forbid({"best"}, "with this --method");
  if (given.has("best"))
    given.forbid({"min-length", "confidence", "background", "report", "plot"}, "with --best");
  if (given.has("method") || given.has("best")) {
    chosen.method = method == "viterbi"  ? decoding::viterbi
                    : method == "sample" ? decoding::sample
                                         : decoding::posterior;
  }
  return chosen;
}

void run_decode(const arguments& given) {
  const model_ptr model = open_model(given.text("model"));
  const decode_options settings = read_decode_options(given, *model);
  decoder decode = model->make_decoder(settings);
  if (given.has("background"))
    decode = model->with_log_odds(decode, model->label_index(given.text("background")));
  const std::size_t best = given.has("best") ? given.integer("best", 1, 100'000) : 0;
  const output::segment_format format{.labels = model->labels(),
                                      .stranded = model->has_strands(),
                                      .confidence = given.has("confidence"),
                                      .log_odds = given.has("background"),
                                      .gff3 = given.text("format") == "gff3",
                                      .only = chosen_labels(given, *model)};
  auto out = open_output(given);
  track_pictures pictures(given, *model, settings);
  output::segment_writer writer(out, format);
  const auto visit = [&](const genome& batch) {
    show_progress(batch.records.front().name);
    if (best > 0) {
      std::vector<hmm::ranked_path> paths;
      model->best_paths(batch, best, [&](const hmm::ranked_path& path) { paths.push_back(path); });
      return writer.write_sorted(batch, paths);
    }
    if (!pictures.wanted()) return writer.write(batch, decode);
    std::vector<hmm::segment> segments;
    decode(batch, hmm::append_to(segments));
    writer.write(batch, segments);
    pictures.add(batch, segments);
  };
  stream_inputs(given, visit, model->alphabet());
  pictures.commit_with(out);
}

const registration decode_command({
    .name = "decode",
    .usage = "GENOME... --model MODEL",
    .summary = "Cut each record into labelled segments",
    .details = "Writes BED: record, start, end and label; a score and the strand, if the model has "
               "mirrored\n"
               "states; then the columns that options add.",
    .example = "dnadice decode genome.fa.gz --model model.toml -o states.bed",
    .own_options =
        options{
            model_option,
            {"method", "viterbi|posterior|sample",
             "the most probable path, the one with the most right labels expected, or a random one "
             "(default: viterbi, but posterior for a model with a threshold, such as human)"},
            {"min-length", "[LABEL=]N,...", "allow only segments of at least this length"},
            {"confidence", "", "add each segment's mean posterior"},
            {"background", "LABEL", "add each segment's log-odds against this label, in bits"},
            {"label", "LABEL,...", "write only the segments of these labels"},
            {"format", "bed|gff3", "the format of the result", "bed"},
            {"best", "N", "write the N best paths, adding their rank and log probability"},
            seed_option} +
        picture_options() + genome_options(),
    .run = run_decode,
});

}  // namespace
}  // namespace dnadice::cli
