#include "cli/messages.hpp"
#include "dnadice/output/polytopes.hpp"
#include "dnadice/output/report/parametric_picture.hpp"
#include "dnadice/support/error.hpp"
#include "options/files.hpp"
#include "options/pairs.hpp"
#include "options/parametric_decoding.hpp"
#include "options/pictures.hpp"

namespace dnadice::cli {
namespace {

align::parametric_options polytope_options(const arguments& given) {
  const bool scored_apart = given.has("transition") || given.has("transversion");
  const auto counts = scored_apart && !given.has("counts")
                          ? align::count_set{true, true}
                          : align::count_set::named(given.list("counts"));
  const bool positive = given.text("cone") == "penalties";
  geometry::range costs = positive ? geometry::range::positive(counts.dimension())
                                   : geometry::range{counts.dimension()};
  for (const std::string& text : given.texts("range")) {
    for (const geometry::inequality& limit : geometry::parse_inequalities(text, counts.names()))
      costs.limits.push_back(limit);
  }
  if (!costs.has_interior())
    throw usage_error("the --range leaves no volume of {}costs", positive ? "positive " : "");
  if (!positive && (given.has("given") || given.has("sensitivity")))
    throw usage_error("--given and --sensitivity need positive costs, not --cone all");
  return {counts, costs, show_progress};
}

/// From "3/10": the shard, counted from 0, and the number of shards.
std::pair<std::size_t, std::size_t> chosen_shard(const arguments& given) {
  const std::string text = given.text("shard");
  const std::size_t slash = text.find('/');
  if (slash == std::string::npos)
    throw usage_error("--shard takes K/N, as in 3/10, not '{}'", text);
  const std::int64_t shards = whole_number("shard", text.substr(slash + 1), 1, 1'000'000);
  return {whole_number("shard", text.substr(0, slash), 1, shards) - 1, shards};
}

/// Answers one kind of question about each pair.
class polytope_run {
 public:
  explicit polytope_run(const arguments& given)
      : given_(given),
        options_(polytope_options(given)),
        shard_(chosen_shard(given)),
        tables_(options_.counts),
        out_(open_output(given)),
        pictures_(given),
        pairs_(read_pairs(given, given.has("given"))) {
    pairs_.keep_shard(shard_.first, shard_.second);
  }

  void run() {
    if (given_.has("sensitivity")) {
      write_sensitivity();
    } else if (given_.has("given")) {
      write_verdicts();
    } else {
      align::refuse_large_jobs(pairs_, options_, given_.number("max-hours", 0, 1e9));
      given_.has("joint") ? write_joint() : write_surveys();
    }
    pictures_.commit_with(out_, [&] {
      return output::report::draw_polytopes(drawn_, given_.has("joint") ? 1 : pairs_.size(),
                                            options_, pictures_.with_page());
    });
  }

 private:
  /// Only the first shard has one, so that the shards' results join into the whole.
  void write_header(std::string_view header) {
    if (shard_.first == 0) out_.write(header);
  }

  void write_each(const auto& text_of) {
    align::for_each_pair(
        pairs_, options_,
        [&](const align::sequence_pair& pair, const align::parametric_options& own) {
          align::check_cells(pair, align::most_model_cells);
          return [this, text = text_of(pair, own)] { out_.write(text); };
        });
  }

  void write_sensitivity() {
    const align::scores weights = chosen_scores(given_);
    write_header(tables_.sensitivity_header());
    write_each([&](const auto& pair, const auto& own) {
      return tables_.sensitivity_rows(pair, align::sensitivity_of(pair.letters(), weights, own));
    });
  }

  void write_verdicts() {
    write_header(tables_.verdict_header());
    if (given_.has("joint"))
      return out_.write(tables_.verdict_row(nullptr, align::joint_verdict(pairs_, options_)));
    write_each([&](const auto& pair, const auto& own) {
      const align::given_alignment one{pair.letters(),
                                       pairs_.given_alignment(pairs_.index_of(pair))};
      return tables_.verdict_row(&pair, align::judge({&one, 1}, own));
    });
  }

  void write_joint() {
    write_header(tables_.vertex_header(false));
    align::pair_survey found{align::joint_polytope(pairs_, options_)};
    out_.write(tables_.vertex_rows(nullptr, found));
    drawn_.push_back({std::nullopt, std::move(found.vertices)});
  }

  void write_surveys() {
    const bool text = given_.text("format") == "text";
    const bool stable = given_.has("stable");
    const bool alignments = given_.has("alignments");
    if (!text)
      write_header(stable ? output::polytope_tables::stable_header()
                          : tables_.vertex_header(alignments));
    if (pictures_.wanted())
      drawn_.resize(std::min(pairs_.size(), output::report::most_pairs_drawn));
    write_each([&](const auto& pair, const auto& own) {
      const align::pair_survey found =
          align::survey(pair.letters(), {own, alignments || text, stable || text});
      if (const std::size_t k = pairs_.index_of(pair); k < drawn_.size())
        drawn_[k] = {pair, found.vertices};
      if (text) return tables_.vertex_text(pair, found);
      return stable ? output::polytope_tables::stable_rows(pair, *found.stable)
                    : tables_.vertex_rows(&pair, found);
    });
  }

  const arguments& given_;
  align::parametric_options options_;
  std::pair<std::size_t, std::size_t> shard_;
  output::polytope_tables tables_;
  output::output_file out_;
  picture_files pictures_;
  align::pair_list pairs_;
  std::vector<output::report::solved_pair> drawn_;
};

void run_parametric(const arguments& given) {
  if (given.has("model")) {
    given.forbid({"counts", "cone", "range", "alignments", "format", "sensitivity", "given",
                  "joint", "max-hours", "shard"},
                 "with --model");
  } else {
    given.forbid({"label", "penalty", "bias", "segments"}, "without --model");
  }
  if (given.has("sensitivity")) {
    given.forbid({"given", "joint"}, "with --sensitivity");
  } else {
    given.forbid({"match", "mismatch", "transition", "transversion", "space", "gap"},
                 "without --sensitivity");
  }
  if (given.has("model")) return run_parametric_decoding(given);
  if (given.has("sensitivity") || given.has("given"))
    given.forbid({"report", "plot"}, "with --sensitivity or --given");
  if (given.has("joint")) given.forbid({"shard"}, "with --joint");
  if (given.has("given")) given.forbid({"region", "regions"}, "with --given");
  if (given.has("sensitivity") || given.has("given") || given.has("joint")) {
    given.forbid({"stable", "alignments"}, "with --sensitivity, --given or --joint");
    if (given.text("format") == "text")
      throw usage_error("--sensitivity, --given and --joint write tables, not text");
  }
  if (given.has("stable") && given.text("format") != "text")
    given.forbid({"alignments"}, "with --stable; --format text shows both");
  polytope_run(given).run();
}

const registration parametric_command({
    .name = "parametric",
    .usage = "(A.fa [B.fa] | GENOME... --model MODEL)",
    .summary = "Find every alignment, or segmentation, that some scores make the best",
    .details = "Pairs records as 'align' does. Writes a row for each vertex of a pair's alignment "
               "polytope: its\n"
               "counts, costs that make it the only best, its share of the range, and the rays of "
               "its cone.\n"
               "The scores A, B, C, D of 'align' are the costs A + B, C + A/2, D.",
    .example = "dnadice parametric pairs.fa --range '32*space >= 4*mismatch + gap' --alignments",
    .own_options =
        options{
            {"counts", "LIST", "mismatch, or transition,transversion; then space; then perhaps gap",
             "mismatch,space,gap"},
            {"cone", "penalties|all", "positive costs, or costs of any sign", "penalties"},
            {"range",
             "TEXT",
             "linear inequalities in the costs, as in 'space <= gap <= 4*space'; may repeat",
             {},
             true},
            {"alignments", "", "give an alignment for each vertex, as a CIGAR"},
            {"format", "tsv|text", "text shows the alignments and marks their stable columns",
             "tsv"},
            {"stable", "",
             "list the columns of every best alignment throughout the range, or the labelled runs "
             "of every segmentation"},
            {"sensitivity", "",
             "say how far each score below can move before the alignment changes"},
            {"given", "",
             "the input is aligned FASTA: say where that alignment is best, or how near it comes"},
            {"joint", "",
             "take all pairs together: the regions in which no pair's alignment changes"},
            {"shard", "K/N", "take the Kth of N runs of pairs; 'cat' joins the results", "1/1"},
            {"max-hours", "H", "refuse a pair forecast to take more CPU hours", "2"}} +
        score_options() + parametric_decoding_options() + picture_options() + genome_options(),
    .run = run_parametric,
});

}  // namespace
}  // namespace dnadice::cli
