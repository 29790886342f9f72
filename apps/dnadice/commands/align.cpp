#include "cli/messages.hpp"
#include "dnadice/output/alignments.hpp"
#include "dnadice/support/error.hpp"
#include "options/files.hpp"
#include "options/pairs.hpp"

namespace dnadice::cli {
namespace {

/// The enumerator in the place that the option's value has among `names`.
template <class Enum>
Enum chosen_among(const arguments& given, std::string_view option,
                  std::initializer_list<std::string_view> names) {
  return static_cast<Enum>(std::ranges::find(names, given.text(option)) - names.begin());
}

align::scores alignment_scores(const arguments& given) {
  const align::scores typed = chosen_scores(given);
  // BLAST and others take costs with a minus sign.
  for (const std::string_view cost : {"mismatch", "transition", "transversion", "space", "gap"}) {
    if (given.has(cost) && given.text(cost).starts_with('-'))
      note(fmt::format("--{} {} is a reward; a cost has no minus sign", cost, given.text(cost)));
  }
  if (!given.has("matrix")) return typed;
  given.forbid({"match", "mismatch", "transition", "transversion"}, "with --matrix");
  align::scores weights = align::read_matrix(given.text("matrix"), typed);
  if (given.has("space")) weights.space = typed.space;
  if (given.has("gap")) weights.gap = typed.gap;
  return weights;
}

align::request alignment_request(const arguments& given) {
  align::request wanted{
      .rules = {.weights = {},
                .ends =
                    chosen_among<align::mode>(given, "mode", {"global", "semiglobal", "local"})},
      .method = chosen_among<align::pair_method>(given, "method", {"viterbi", "accuracy"}),
      .strands = chosen_among<align::strand>(given, "strand", {"forward", "reverse", "both"}),
      .count = given.has("count"),
      .on_progress = show_progress};
  if (!given.has("model")) {
    given.forbid({"method"}, "without --model");
    if (given.text("format") == "columns")
      throw usage_error("--format columns gives posteriors, which need a --model");
    wanted.rules.weights = alignment_scores(given);
    return wanted;
  }
  given.forbid(
      {"match", "mismatch", "transition", "transversion", "space", "gap", "matrix", "count"},
      "with --model");
  if (wanted.rules.ends != align::mode::global)
    throw usage_error(
        "a pair HMM aligns globally; for other modes, give its --print-scores to --matrix");
  wanted.model = align::read_pair_model(model_value::open(given.text("model")));
  wanted.rules.weights = align::to_scores(*wanted.model);
  return wanted;
}

void run_align(const arguments& given) {
  const align::request wanted = alignment_request(given);
  output::output_file out = open_output(given);
  if (given.has("print-scores")) {
    out.write(align::format_matrix(wanted.rules.weights));
    return out.commit();
  }
  const auto format = chosen_among<output::alignment_format>(
      given, "format", {"paf", "sam", "fasta", "text", "columns"});
  const align::pair_list pairs = read_pairs(given);
  output::write_alignment_header(out, format, pairs);
  pairs.batches_in_order([&](std::span<const align::sequence_pair> batch) {
    return [&, done = batch.back().number,
            text = output::format_alignments(format, batch, align::align_pairs(batch, wanted))] {
      out.write(text);
      show_progress(fmt::format("{} of {} pairs aligned", done, pairs.size()));
    };
  });
  out.commit();
}

const registration align_command({
    .name = "align",
    .usage = "A.fa [B.fa]",
    .summary = "Align pairs of sequences, by scores or by a pair HMM",
    .details = "Pairs the records of two files in order, or records 1-2, 3-4, ... of one; the "
               "first is the\n"
               "query. A gap of k spaces costs D + k*C. Writes PAF with the score as AS:i and the "
               "CIGAR as cg:Z.",
    .example = "dnadice align human.fa mouse.fa --mode local --strand both --format text",
    .own_options =
        score_options() +
        options{
            {"matrix", "FILE", "scores for each two bases, in NCBI's or LASTZ's layout"},
            {"mode", "global|semiglobal|local", "semiglobal leaves the target's ends free",
             "global"},
            {"strand", "forward|reverse|both", "of the query; both takes the better", "forward"},
            {"format", "paf|sam|fasta|text|columns", "columns is a table of posteriors", "paf"},
            {"count", "", "count the best alignments exactly"},
            {"model", "MODEL", "align by this pair HMM; 'pair' is built in"},
            {"method", "viterbi|accuracy",
             "the most probable alignment, or that of best expected accuracy", "viterbi"},
            {"print-scores", "", "write the scores, or the model's, as a --matrix file and stop"}} +
        genome_options(),
    .run = run_align,
});

}  // namespace
}  // namespace dnadice::cli
