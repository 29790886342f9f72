#include "dnadice/output/islands.hpp"

#include <optional>

#include "cli/messages.hpp"
#include "dnadice/hmm/islands/adapt.hpp"
#include "dnadice/hmm/model_io.hpp"
#include "dnadice/output/bed.hpp"
#include "dnadice/sequence/intervals/interval_matcher.hpp"
#include "options/files.hpp"
#include "options/models.hpp"
#include "options/track_pictures.hpp"

namespace dnadice::cli {
namespace {

hmm::island_options read_island_options(const arguments& given, const hmm::model& model) {
  hmm::island_options chosen{.label = chosen_label(given, model),
                             .keep_undepleted = given.has("keep-undepleted")};
  if (given.has("threshold")) chosen.threshold = given.number("threshold", 0, 1);
  if (given.has("min-length")) chosen.min_length = given.integer("min-length", 0);
  return chosen;
}

std::optional<hmm::shore_widths> read_shore_widths(const arguments& given) {
  if (!given.has("shores") && !given.has("shore-width") && !given.has("shelf-width")) return {};
  return hmm::shore_widths{static_cast<std::uint64_t>(given.integer("shore-width", 0)),
                           static_cast<std::uint64_t>(given.integer("shelf-width", 0))};
}

void explain_unusual(const hmm::unusual_records& unusual) {
  const auto records = [](std::size_t count) {
    return fmt::format("{} record{}", count, count == 1 ? "" : "s");
  };
  if (unusual.undepleted > 0) {
    note(fmt::format(
        "no islands are reported in {} without CpG depletion (observed/expected {:.2f}; a mammal "
        "has about 0.25), as none can stand out there. --keep-undepleted calls them all the same.",
        records(unusual.undepleted), unusual.undepleted_counts.cpg_ratio()));
  }
  if (unusual.weakly_depleted > 0) {
    note(
        fmt::format("CpG is less depleted than in a mammal in {}; each was judged against its own "
                    "background",
                    records(unusual.weakly_depleted)));
  }
}

void run_islands(const arguments& given) {
  std::optional<hmm::model> model;
  std::optional<hmm::island_caller> caller;
  if (given.has("rule")) {
    given.forbid({"model", "label", "threshold", "adapt", "searched"}, "with --rule");
  } else {
    model = hmm::load_model(given.text("model"));
    caller.emplace(*model, read_island_options(given, *model));
  }
  const std::uint64_t shortest = given.has("min-length") ? given.integer("min-length", 0) : 0;
  const std::optional<hmm::shore_widths> shores = read_shore_widths(given);
  const std::vector<region> excluded_lines =
      given.has("exclude") ? read_intervals(given, given.text("exclude")) : std::vector<region>();
  interval_matcher exclusions(excluded_lines);
  auto out = open_output(given);
  auto fasta = open_optional_output(given, "fasta");
  auto searched = open_optional_output(given, "searched");
  std::vector<output::island_writer> writers{
      {out,
       given.text("format") == "bed" ? output::island_format::bed : output::island_format::gff3,
       shores.has_value()}};
  if (fasta) writers.emplace_back(*fasta, output::island_format::fasta);
  track_pictures pictures(given, caller, shores.has_value());

  hmm::unusual_records unusual;
  const auto find_and_write = [&](const genome& batch) {
    show_progress(batch.records.front().name);
    const std::vector<region> excluded = exclusions.match(batch);
    hmm::island_calls calls =
        caller ? (*caller)(batch) : hmm::island_calls{hmm::ucsc_islands(batch, shortest)};
    unusual += calls.unusual;
    hmm::exclude(calls.islands, batch, excluded);
    if (shores) calls.islands = hmm::with_shores(batch, calls.islands, *shores);
    for (output::island_writer& writer : writers) writer.write(batch, calls.islands);
    pictures.add(batch, calls.islands, writers.front().names());
    if (!searched) return;
    for (const hmm::segment& span : caller->searched(batch))
      output::write_bed(*searched, batch.records[span.record].name, span.start, span.end);
  };
  if (given.has("adapt")) {
    const genome whole = read_inputs(given);
    caller.emplace(hmm::adapt(*model, whole), read_island_options(given, *model));
    find_and_write(whole);
  } else {
    stream_inputs(given, find_and_write);
  }
  exclusions.finish(/*each_file_must_match=*/false);
  explain_unusual(unusual);
  // A background of its own brings another threshold.
  if (model && unusual.weakly_depleted == 0) pictures.state_limits(*model);
  if (fasta) fasta->finish();
  if (searched) searched->finish();
  pictures.commit_with(out);
  if (fasta) fasta->commit();
  if (searched) searched->commit();
}

const registration islands_command({
    .name = "islands",
    .usage = "GENOME...",
    .summary = "Find CpG islands",
    .details =
        "Writes BED: record, start, end, name, confidence (0 to 1000), '.', length, CpG count,\nGC "
        "share, and CpG observed/expected. With --shores, the name of the island follows.",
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
                {"min-length", "N",
                 "drop shorter islands (default: the model's own limit, which is 200 for human)"},
                {"exclude", "BED", "drop the islands that overlap these intervals"},
                {"shores", "", "add a shore on each side of an island, and a shelf beyond it"},
                {"shore-width", "N", "bases in a shore; implies --shores", "2000"},
                {"shelf-width", "N", "bases in a shelf; implies --shores", "2000"},
                {"format", "bed|gff3", "format of the result", "bed"},
                {"fasta", "FILE", "write the islands' sequences here"},
                {"searched", "FILE", "write where the model was run here, as BED"}} +
        picture_options() + genome_options(),
    .run = run_islands,
});

}  // namespace
}  // namespace dnadice::cli
