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
                        .seed = given.seed(),
                        .confidence = given.has("confidence")};
  if (given.has("best")) {
    given.forbid({"min-length", "confidence", "report", "plot"}, "with --best");
    chosen.method = decoding::viterbi;
  }
  if (!given.has("method") || given.text("method") == "viterbi") {
    if (given.has("method")) chosen.method = decoding::viterbi;
    return chosen;
  }
  given.forbid({"best"}, "with this --method");
  chosen.method = given.text("method") == "sample" ? decoding::sample : decoding::posterior;
  return chosen;
}

void run_decode(const arguments& given) {
  const model_ptr model = open_model(given.text("model"));
  const std::vector<std::string> labels = model->labels();
  const decode_options settings = read_decode_options(given, *model);
  const decoder decode = model->make_decoder(settings);
  const std::size_t best = given.has("best") ? given.integer("best", 1, 100'000) : 0;
  auto out = open_output(given);
  track_pictures pictures(given, *model, settings.confidence);
  const auto write = settings.confidence ? output::write_posteriors : output::write_segments;
  const auto visit = [&](const genome& batch) {
    show_progress(batch.records.front().name);
    if (best > 0) {
      std::vector<hmm::ranked_path> paths;
      model->best_paths(batch, best, [&](const hmm::ranked_path& path) { paths.push_back(path); });
      return output::write_ranked_paths(out, batch, paths, labels);
    }
    if (!pictures.wanted())
      return decode(batch, [&](auto segments) { write(out, batch, segments, labels); });
    std::vector<hmm::segment> segments;
    decode(batch, hmm::append_to(segments));
    write(out, batch, segments, labels);
    pictures.add(batch, segments);
  };
  stream_inputs(given, visit, model->alphabet());
  pictures.commit_with(out);
}

const registration decode_command({
    .name = "decode",
    .usage = "GENOME... --model MODEL",
    .summary = "Cut each record into labelled segments",
    .details = "Writes BED: record, start, end, label, and the columns that options add.",
    .example = "dnadice decode genome.fa.gz --model model.toml -o states.bed",
    .own_options =
        options{
            model_option,
            {"method", "viterbi|posterior|sample",
             "the most probable path, the one with the most right labels expected, or a random one "
             "(default: viterbi, but posterior for a model with a threshold, such as human)"},
            {"min-length", "[LABEL=]N,...", "allow only segments of at least this length"},
            {"confidence", "", "add each segment's mean posterior"},
            {"best", "N", "write the N best paths, adding their rank and log probability"},
            seed_option} +
        picture_options() + genome_options(),
    .run = run_decode,
});

}  // namespace
}  // namespace dnadice::cli
