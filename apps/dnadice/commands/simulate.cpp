#include "cli/messages.hpp"
#include "dnadice/model/kinds.hpp"
#include "dnadice/model/simulation.hpp"
#include "dnadice/output/fasta.hpp"
#include "dnadice/output/segments.hpp"
#include "dnadice/support/error.hpp"
#include "options/files.hpp"
#include "options/models.hpp"

namespace dnadice::cli {
namespace {

void run_simulate(const arguments& given) {
  if (!given.inputs.empty())
    throw usage_error("simulate reads no input, but '{}' was given", given.inputs[0]);
  const model_ptr model = open_model(given.text("model"));
  const auto length =
      given.has("length")
          ? std::optional<std::uint64_t>(given.integer("length", 1, std::int64_t{1} << 53))
          : std::nullopt;
  const std::int64_t records = given.integer("records", 1);
  const std::uint64_t seed = given.seed();
  auto out = open_output(given);
  auto path = open_optional_output(given, "path");
  std::optional<output::segment_writer> segments;
  if (path) segments.emplace(*path, output::segment_format{model->labels(), model->has_strands()});
  random_numbers random(seed);
  genome named;
  std::uint64_t written = 0;
  for (std::int64_t k = 1; k <= records; ++k) {
    std::optional<output::fasta_writer> fasta;
    const auto begin_record = [&](std::string_view role) {
      if (fasta) fasta->finish();
      named.records = {{simulated_name(k, records, role)}};
      fasta.emplace(out, named.records[0].name, model->alphabet());
    };
    const auto write_letters = [&](std::string_view letters) {
      fasta->write(letters);
      show_progress(fmt::format("{} bases", written += letters.size()));
    };
    const auto write_path = [&](auto runs) {
      if (segments) segments->write(named, runs);
    };
    model->simulate(length, random, {begin_record, write_letters, write_path});
    if (fasta) fasta->finish();
  }
  out.finish();
  if (path) path->commit();
  out.commit();
}

const registration simulate_command({
    .name = "simulate",
    .usage = "--model MODEL --length N",
    .summary = "Draw sequence from a model",
    .details = "Writes FASTA, with two records for each draw from a pair HMM. A model with 'end' "
               "draws its\n"
               "own length if none is given.",
    .example = "dnadice simulate --model durbin --length 1000000 --path truth.bed -o random.fa",
    .own_options = {model_option,
                    {"length", "N", "bases in a record, or columns in a pair's alignment"},
                    {"records", "N", "records to draw", "1"},
                    {"path", "FILE", "write the true path here, as BED"},
                    seed_option},
    .run = run_simulate,
});

}  // namespace
}  // namespace dnadice::cli
