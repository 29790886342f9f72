#include <algorithm>

#include "cli/messages.hpp"
#include "dnadice/hmm/decoding/constrained_decoding.hpp"
#include "dnadice/hmm/decoding/other_paths.hpp"
#include "dnadice/hmm/posterior.hpp"
#include "dnadice/hmm/viterbi.hpp"
#include "dnadice/output/segments.hpp"
#include "dnadice/support/error.hpp"
#include "options/files.hpp"
#include "options/models.hpp"
#include "options/track_pictures.hpp"

namespace dnadice::cli {
namespace {

using decoder = std::function<void(const genome&, const hmm::segment_sink&)>;

/// From "200", or from "island=200,background=50".
std::vector<std::uint64_t> least_lengths(const arguments& given, const hmm::model& model) {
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

/// A model with a threshold was tuned for its posteriors, and its best path may mean little.
std::string chosen_method(const arguments& given, const hmm::model& model) {
  if (given.has("method")) return given.text("method");
  return model.setting("threshold") && !given.has("best") ? "posterior" : "viterbi";
}

decoder choose_decoder(const arguments& given, const hmm::model& model) {
  const std::string method = chosen_method(given, model);
  const std::vector<std::uint64_t> shortest = least_lengths(given, model);
  if (method != "viterbi") given.forbid({"best"}, "with this --method");
  if (method == "viterbi" && model.setting("threshold"))
    note("this model is tuned for posteriors, and its best paths may run segments together");
  if (method == "sample") {
    given.forbid({"min-length"}, "with --method sample");
    return [&model, seed = given.seed()](const genome& batch, const auto& sink) {
      hmm::decode_sample(model, batch, seed, sink);
    };
  }
  if (method == "posterior") {
    return [&model, shortest](const genome& batch, const auto& sink) {
      hmm::decode_posterior(model, batch, shortest, sink);
    };
  }
  if (std::ranges::max(shortest) > 1) {
    return [&model, shortest](const genome& batch, const auto& sink) {
      hmm::decode_long_runs(model, batch, shortest, sink);
    };
  }
  return
      [&model](const genome& batch, const auto& sink) { hmm::decode_viterbi(model, batch, sink); };
}

decoder dice_decoder(const arguments& given, const counts::mixture& dice) {
  using enum counts::dice_decoding;
  given.forbid({"min-length", "best"}, "with dice that are picked for a window or record");
  const std::string name = chosen_method(given, dice.dice);
  const auto method = name == "sample" ? sample : name == "posterior" ? best_label : best_die;
  return [&dice, method, seed = given.seed()](const genome& batch, const auto& sink) {
    counts::decode(dice, batch, method, seed, sink);
  };
}

void write_best_paths(output::output_file& out, const hmm::model& model, const genome& batch,
                      std::size_t count) {
  hmm::best_paths(model, batch, count, [&, labels = model.labels()](const hmm::ranked_path& path) {
    std::vector<std::string> columns = labels;
    for (std::string& own : columns)
      own += fmt::format("\t{}\t{}", path.rank, path.log_probability);
    output::write_segments(out, batch, path.segments, columns);
  });
}

void run_decode(const arguments& given) {
  const sequence_model loaded(given.text("model"));
  const hmm::model& model = loaded.chain;
  const std::vector<std::string> labels = model.labels();
  const decoder decode =
      loaded.by_window() ? dice_decoder(given, *loaded.dice) : choose_decoder(given, model);
  const std::size_t best = given.has("best") ? given.integer("best", 1, 100'000) : 0;
  if (best > 0) given.forbid({"min-length", "confidence", "report", "plot"}, "with --best");
  const bool weighed = given.has("confidence");
  auto out = open_output(given);
  track_pictures pictures(given, loaded, weighed);
  stream_inputs(given, [&](const genome& batch) {
    show_progress(batch.records.front().name);
    if (best > 0) return write_best_paths(out, model, batch, best);
    if (!weighed && !pictures.wanted())
      return decode(batch,
                    [&](auto segments) { output::write_segments(out, batch, segments, labels); });
    std::vector<hmm::segment> segments;
    decode(batch, hmm::append_to(segments));
    if (weighed && !loaded.by_window()) hmm::weigh_segments(model, batch, segments);
    (weighed ? output::write_posteriors : output::write_segments)(out, batch, segments, labels);
    pictures.add(batch, segments);
  });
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
