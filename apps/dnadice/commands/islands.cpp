#include "dnadice/output/islands.hpp"

#include <algorithm>

#include "cli/messages.hpp"
#include "dnadice/hmm/islands/adapt.hpp"
#include "dnadice/sequence/intervals/interval_matcher.hpp"
#include "dnadice/support/error.hpp"
#include "options/files.hpp"
#include "options/models.hpp"
#include "options/track_pictures.hpp"

namespace dnadice::cli {
namespace {

/// Calls islands by the model or the rule that the options give.
class island_caller {
 public:
  explicit island_caller(const arguments& given) {
    if (given.has("rule")) {
      given.forbid({"model", "label", "threshold", "adapt"}, "with --rule");
      return;
    }
    model_ = hmm::load_model(given.text("model"));
    label_ = chosen_label(given, *model_);
    threshold_ =
        given.has("threshold") ? given.number("threshold", 0, 1) : model_->setting("threshold");
    needs_depletion_ = model_->setting("needs_depletion") == 1 && !given.has("keep-undepleted");
  }

  const std::optional<hmm::model>& model() const { return model_; }
  std::size_t label() const { return label_; }

  void adapt(const genome& whole) { model_ = hmm::adapt(*model_, whole); }

  std::vector<hmm::island> operator()(const genome& batch) {
    if (!model_) return hmm::ucsc_islands(batch);
    std::vector<hmm::island> islands = hmm::call_islands(*model_, batch, label_, threshold_);
    if (!needs_depletion_) return islands;
    const hmm::undepleted_records undepleted = hmm::find_undepleted(batch);
    withheld_records_ += std::ranges::count(undepleted.records, true);
    withheld_ += undepleted.counts;
    std::erase_if(islands,
                  [&](const hmm::island& each) { return undepleted.records[each.record]; });
    return islands;
  }

  void explain() const {
    if (withheld_.length == 0) return;
    note(
        fmt::format("no islands are reported in {} record{} without CpG depletion "
                    "(observed/expected {:.2f}; a mammal has about 0.25), "
                    "as none can stand out there. --keep-undepleted calls them all the same.",
                    withheld_records_, withheld_records_ == 1 ? "" : "s", withheld_.cpg_ratio()));
  }

 private:
  std::optional<hmm::model> model_;
  std::size_t label_ = 0;
  std::optional<double> threshold_;
  bool needs_depletion_ = false;
  std::size_t withheld_records_ = 0;
  cpg_counts withheld_;
};

void run_islands(const arguments& given) {
  island_caller call(given);
  const std::uint64_t shortest = given.integer("min-length", 0);
  const std::vector<region> excluded_lines =
      given.has("exclude") ? read_intervals(given, given.text("exclude")) : std::vector<region>();
  interval_matcher exclusions(excluded_lines);
  auto out = open_output(given);
  auto fasta = open_optional_output(given, "fasta");
  std::vector<output::island_writer> writers{{out, given.text("format") == "bed"
                                                       ? output::island_format::bed
                                                       : output::island_format::gff3}};
  if (fasta) writers.emplace_back(*fasta, output::island_format::fasta);
  track_pictures pictures(given, call.model(), call.label());

  const auto find_and_write = [&](const genome& batch) {
    show_progress(batch.records.front().name);
    const hmm::interval_set excluded(exclusions.match(batch));
    std::vector<hmm::island> islands = call(batch);
    std::erase_if(islands, [&](const hmm::island& each) {
      return each.end - each.start < shortest ||
             excluded.overlaps(batch.records[each.record].name, each.start, each.end);
    });
    pictures.add(batch, islands);
    if (given.has("shores")) islands = hmm::with_shores(batch, islands);
    for (output::island_writer& writer : writers) writer.write(batch, islands);
  };
  if (given.has("adapt")) {
    const genome whole = read_inputs(given);
    call.adapt(whole);
    find_and_write(whole);
  } else {
    stream_inputs(given, find_and_write);
  }
  exclusions.finish(/*each_file_must_match=*/false);
  call.explain();
  if (fasta) fasta->finish();
  pictures.commit_with(out);
  if (fasta) fasta->commit();
}

const registration islands_command({
    .name = "islands",
    .usage = "GENOME...",
    .summary = "Find CpG islands",
    .details =
        "Writes BED: record, start, end, name, confidence (0 to 1000), '.', length, CpG count,\nGC "
        "share, and CpG observed/expected. The default model is for unmasked sequence.",
    .example = "dnadice islands genome.fa.gz -o islands.bed",
    .own_options =
        options{{"model,m", "MODEL", "a model file, or a built-in name such as durbin", "human"},
                {"label", "LABEL", "the model's label for islands", "island"},
                {"threshold", "P",
                 "call the bases whose posterior exceeds P (default: the model's own, or else its "
                 "best path)"},
                adapt_option,
                {"keep-undepleted", "", "call islands even in records without CpG depletion"},
                {"rule", "ucsc", "use the UCSC Genome Browser's rule instead of a model"},
                {"min-length", "N", "drop shorter islands", "0"},
                {"exclude", "BED", "drop the islands that overlap these intervals"},
                {"shores", "", "add shores and shelves, of 2 kb each"},
                {"format", "bed|gff3", "format of the result", "bed"},
                {"fasta", "FILE", "write the islands' sequences here"}} +
        picture_options() + genome_options(),
    .run = run_islands,
});

}  // namespace
}  // namespace dnadice::cli
