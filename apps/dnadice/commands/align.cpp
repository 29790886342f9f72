#include "cli/messages.hpp"
#include "dnadice/output/alignments.hpp"
#include "dnadice/support/error.hpp"
#include "options/files.hpp"
#include "options/pairs.hpp"

namespace dnadice::cli {
namespace {

align::scoring chosen_scoring(const arguments& given) try {
  align::score_settings settings = typed_scores(given);
  // BLAST and others take costs with a minus sign.
  for (const std::string_view cost : {"mismatch", "transition", "transversion", "space", "gap"}) {
    if (given.has(cost) && given.text(cost).starts_with('-'))
      note(fmt::format("--{} {} is a reward; a cost has no minus sign", cost, given.text(cost)));
  }
  if (given.has("matrix")) {
    given.forbid({"match", "mismatch", "transition", "transversion"}, "with --matrix");
    settings.matrix = given.text("matrix");
  } else {
    given.forbid({"matrix-rows"}, "without --matrix");
  }
  if (given.has("matrix-rows"))
    settings.rows = chosen_among<align::matrix_rows>(given, "matrix-rows", {"query", "target"});
  if (given.has("preset"))
    settings.preset = chosen_among<align::preset>(
        given, "preset", {"needle", "water", "blastn", "megablast", "lastz"});
  if (given.has("mode")) settings.ends = chosen_mode(given);
  return align::make_scoring(settings);
} catch (const usage_error& failure) {
  if (failure.advice().setting != "gap" || given.has("space")) throw;
  throw usage_error("{}; give --gap and --space, or a --preset", failure.what());
}

align::request alignment_request(const arguments& given) {
  align::request wanted{
      .rules = {},
      .method =
          chosen_among<align::pair_method>(given, "method", {"viterbi", "accuracy", "sample"}),
      .seed = given.seed(),
      .strands = chosen_strand(given),
      .count = given.has("count"),
      .scores_only = given.text("format") == "scores",
      .best = given.has("best") ? static_cast<std::size_t>(given.integer("best", 1)) : 0,
      .checks_reverse = !given.has("strand") && !given.has("quiet")};
  if (wanted.scores_only) given.forbid({"count"}, "with --format scores");
  if (wanted.method != align::pair_method::sample)
    given.forbid({"seed"}, "without --method sample");
  if (!given.has("model")) {
    given.forbid({"method"}, "without --model");
    if (given.text("format") == "columns")
      throw usage_error("--format columns gives posteriors, which need a --model");
    wanted.rules = chosen_scoring(given);
    return wanted;
  }
  given.forbid({"match", "mismatch", "transition", "transversion", "space", "gap", "matrix",
                "matrix-rows", "preset", "count"},
               "with --model");
  if (chosen_mode(given) != align::mode::global)
    throw usage_error(
        "a pair HMM aligns globally; for other modes, give its --print-scores to --matrix");
  wanted.model = align::read_pair_model(model_value::open(given.text("model")));
  wanted.rules.weights = align::to_scores(*wanted.model);
  return wanted;
}

/// A gene against a genome is seldom meant to be aligned from end to end.
std::string advice_on_mode(std::span<const align::sequence_pair> pairs) {
  for (const align::sequence_pair& each : pairs) {
    const std::size_t query = each.query.letters.size();
    const std::size_t target = each.target.letters.size();
    if (std::max(query, target) < 3 * std::min(query, target) + 300) continue;
    return fmt::format(
        "'{}' has {} letters and '{}' {}, and they were aligned from end to end; --mode {} finds "
        "the shorter within the longer",
        each.query.name, query, each.target.name, target,
        query < target ? "semiglobal" : "overlap");
  }
  return {};
}

void run_align(const arguments& given) {
  const align::request wanted = alignment_request(given);
  const align::scores& weights = wanted.rules.weights;
  output::output_file out = open_output(given);
  if (given.has("print-scores")) {
    out.write(align::format_matrix(weights));
    return out.commit();
  }
  const auto format = chosen_among<output::alignment_format>(
      given, "format", {"paf", "sam", "fasta", "text", "columns", "scores"});
  align::pair_source pairs = open_pairs(given);
  out.write(output::alignment_header(format, pairs));
  const bool chose_mode = given.has("mode") || given.has("preset") || given.has("model");
  std::string advice;
  const auto overlooked = align::align_all(pairs, wanted, [&](auto batch, auto results) {
    return [&, text = output::format_alignments(format, weights, batch, results),
            own = chose_mode ? std::string() : advice_on_mode(batch)] {
      out.write(text);
      if (advice.empty()) advice = own;
    };
  });
  out.commit();
  if (!advice.empty()) note(advice);
  if (!overlooked) return;
  note(fmt::format(
      "against '{}', '{}' scores {} but its reverse complement scores {}; --strand both takes the "
      "better strand",
      overlooked->target, overlooked->query, format_score(overlooked->forward_score, weights),
      format_score(overlooked->reverse_score, weights)));
}

const registration align_command({
    .name = "align",
    .usage = "QUERIES.fa [TARGETS.fa]",
    .summary = "Align pairs of sequences, by scores or by a pair HMM",
    .details = "Pairs the records of two files in order, a single record with each of the other "
               "file, or records\n"
               "1-2, 3-4, ... of one file; the first is the query. A gap of k spaces costs D + "
               "k*C. Writes PAF\n"
               "with the score as AS and the CIGAR as cg.",
    .example = "dnadice align query.fa targets.fa --mode local --strand both --best 5",
    .own_options =
        pair_options() + mode_options() + score_options() +
        options{
            {"matrix", "FILE", "scores for each two letters, in NCBI's or LASTZ's layout"},
            {"matrix-rows", "query|target", "whose letters the rows of an asymmetric matrix are"},
            {"preset", "needle|water|blastn|megablast|lastz",
             "that program's scores and mode, where no other option sets them"},
            {"best", "N", "keep each query's N highest-scoring targets; implies --pairs all"},
            {"format", "paf|sam|fasta|text|scores|columns",
             "scores is a table without alignments, columns one of posteriors", "paf"},
            {"count", "", "count the best alignments exactly"},
            {"model", "MODEL", "align by this pair HMM; 'pair' is built in"},
            {"method", "viterbi|accuracy|sample",
             "the most probable alignment, that of best expected accuracy, or one drawn from the "
             "posterior",
             "viterbi"},
            seed_option,
            {"print-scores", "", "write the scores, or the model's, as a --matrix file and stop"}} +
        genome_options(),
    .run = run_align,
});

}  // namespace
}  // namespace dnadice::cli
