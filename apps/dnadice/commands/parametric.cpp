#include "dnadice/align/parametric/many_pairs.hpp"
#include "dnadice/output/polytopes.hpp"
#include "dnadice/output/report/parametric/parametric_picture.hpp"
#include "dnadice/support/error.hpp"
#include "options/files.hpp"
#include "options/pairs.hpp"
#include "options/parametric_decoding.hpp"
#include "options/pictures.hpp"

namespace dnadice::cli {
namespace {

align::parametric_options polytope_options(const arguments& given) {
  auto counts = align::count_set::named(given.list("counts"), chosen_mode(given));
  if (!given.has("counts"))
    counts.splits_mismatches = given.has("transition") || given.has("transversion");
  return {counts, counts.range_of(given.texts("range"), given.text("cone") == "penalties"),
          chosen_strand(given)};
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
        most_hours_(given.number("max-hours", 0, 1e9)),
        tables_(options_),
        out_(open_output(given)),
        pictures_(given) {}

  void run() {
    if (given_.has("sensitivity")) {
      write_sensitivity();
    } else if (given_.has("given")) {
      write_optimality();
    } else {
      given_.has("joint") ? write_joint() : write_polytopes();
    }
    pictures_.commit_with(out_, [&] {
      return output::report::draw_polytopes(drawn_, solved_, options_, pictures_.with_page());
    });
  }

 private:
  using texts = std::vector<std::string>;

  /// Only the first shard has a header, so that the shards' results join into the whole.
  void write_header(std::string_view header) {
    if (shard_.first == 0) out_.write(header);
  }

  void write(const texts& pieces) {
    for (const std::string& piece : pieces) out_.write(piece);
  }

  /// A shard is a part of all the pairs, so they must be held, as must their dashes.
  void for_each_list(const std::function<void(const align::pair_list&)>& visit) const {
    if (!given_.has("shard") && !given_.has("given"))
      return open_pairs(given_).for_each_list(visit);
    align::pair_list pairs = read_pairs(given_, given_.has("given"));
    pairs.keep_shard(shard_.first, shard_.second);
    visit(pairs);
  }

  void write_each(const auto& text_of) {
    for_each_list([&](const align::pair_list& pairs) {
      align::for_each_pair(pairs, options_, [&](const auto& pair, const auto& own) {
        return [this, text = text_of(pairs, pair, own)] { out_.write(text); };
      });
    });
  }

  void write_sensitivity() {
    const align::scores weights = chosen_scores(given_);
    write_header(tables_.sensitivity_header());
    write_each([&](const auto&, const auto& pair, const auto& own) {
      return tables_.sensitivity_rows(pair, align::sensitivity_of(pair.letters(), weights, own));
    });
  }

  void write_optimality() {
    write_header(tables_.optimality_header());
    if (given_.has("joint")) {
      return out_.write(tables_.optimality_row(
          nullptr, align::joint_optimality(read_pairs(given_, true), options_)));
    }
    write_each([&](const auto& pairs, const auto& pair, const auto& own) {
      const align::given_alignment one{pair.letters(), pairs.given_alignment(pairs.index_of(pair))};
      return tables_.optimality_row(&pair, align::optimality_of({&one, 1}, own));
    });
  }

  void write_joint() {
    const align::pair_list pairs = read_pairs(given_);
    align::refuse_large_jobs(pairs, options_, most_hours_);
    const auto sum =
        std::make_shared<align::alignment_polytope>(align::joint_polytope(pairs, options_));
    write_header(tables_.vertex_header(false));
    write(tables_.vertex_rows(nullptr, *sum));
    drawn_.push_back({std::nullopt, sum});
  }

  texts polytope_texts(const align::sequence_pair& pair, const align::alignment_polytope& polytope,
                       const align::parametric_options& own) const {
    const bool text = given_.text("format") == "text";
    if (!text && !given_.has("stable"))
      return tables_.vertex_rows(&pair, polytope, given_.has("alignments"));
    const align::stable_columns stable(pair.letters(), polytope, own);
    return text ? tables_.polytope_text(pair, polytope, stable)
                : texts{tables_.stable_rows(pair, stable)};
  }

  void write_polytopes() {
    const bool aligns =
        given_.has("alignments") || given_.has("stable") || given_.text("format") == "text";
    if (aligns && !align::has_alignments(options_))
      throw usage_error(
          "with free ends, --cone all gives only counts; --alignments, --stable and --format text "
          "need positive costs");
    if (given_.text("format") != "text")
      write_header(given_.has("stable") ? tables_.stable_header()
                                        : tables_.vertex_header(given_.has("alignments")));
    for_each_list([&](const align::pair_list& pairs) {
      align::refuse_large_jobs(pairs, options_, most_hours_);
      align::for_each_pair(pairs, options_, [&](const auto& pair, const auto& own) {
        auto polytope = std::make_shared<align::alignment_polytope>(pair.letters(), own);
        texts pieces = polytope_texts(pair, *polytope, own);
        if (!pictures_.wanted()) polytope.reset();
        return [this, pair, polytope, pieces = std::move(pieces)] {
          write(pieces);
          if (solved_++ < output::report::most_pairs_drawn) drawn_.push_back({pair, polytope});
        };
      });
    });
  }

  const arguments& given_;
  align::parametric_options options_;
  std::pair<std::size_t, std::size_t> shard_;
  double most_hours_;
  output::polytope_tables tables_;
  output::output_file out_;
  picture_files pictures_;
  std::size_t solved_ = 0;
  std::vector<output::report::solved_pair> drawn_;
};

void run_parametric(const arguments& given) {
  if (given.has("model")) {
    given.forbid({"counts", "cone", "range", "alignments", "format", "sensitivity", "given",
                  "joint", "max-hours", "shard", "mode", "strand", "pairs"},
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
  if (given.has("given")) given.forbid({"regions"}, "with --given");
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
    .details =
        "Pairs records as 'align' does. Writes a row for each vertex of a pair's alignment "
        "polytope: its\n"
        "counts, costs that make it the only best, its share of the range, and the rays of "
        "its cone.\n"
        "In global mode, the scores A, B, C, D of 'align' are the costs A + B, C + A/2, D. In the\n"
        "others, matches are a count too, and the four scores are its weights.",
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
             "the input is aligned: say where two rows' alignment is best, or how near it comes"},
            {"joint", "",
             "take all pairs together: the regions in which no pair's alignment changes"},
            {"shard", "K/N", "take the Kth of N runs of pairs; 'cat' joins the results", "1/1"},
            {"max-hours", "H", "refuse a pair forecast to take more CPU hours", "2"}} +
        mode_options() + pair_options() + score_options() + parametric_decoding_options() +
        picture_options() + genome_options(),
    .run = run_parametric,
});

}  // namespace
}  // namespace dnadice::cli
