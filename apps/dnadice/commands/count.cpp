#include <fmt/ranges.h>

#include "cli/messages.hpp"
#include "dnadice/output/count_table.hpp"
#include "options/files.hpp"
#include "options/tallies.hpp"

namespace dnadice::cli {
namespace {

void run_count(const arguments& given) {
  using counts::tally;
  const counts::data_options settings = counting_options(given);
  const tally what = settings.chosen.value_or(tally{tally::unit::words});
  const std::uint64_t window = given.has("window") ? given.integer("window", 1) : 0;
  const auto input = counts::open_sequence(input_paths(given), what, settings);
  output::output_file out = open_output(given);
  if (window > 0 || given.has("by-record")) {
    output::part_counts_writer rows(out);
    counts::count_parts(input, what, window, [&](const auto& part) { rows.write(part); });
    rows.begin(what.of == tally::unit::pairs ? 2 : what.length);
  } else {
    const counts::total_counts total = counts::count_all(input, what);
    if (!total.records.empty())
      note(fmt::format("the letters are those of {}, in turn", fmt::join(total.records, ", ")));
    output::write_counts(out, total.counts, what);
  }
  out.commit();
}

const registration count_command({
    .name = "count",
    .usage = "GENOME... [--words K | --pairs D | --columns] [--by-record | --window N]",
    .summary = "Count letters, words, pairs of letters or aligned columns",
    .details =
        "The result is a TSV table that 'dnadice mle' reads. What would cross a gap, or hold an\n"
        "ambiguous letter or a dash, is left out.",
    .example = "dnadice count genome.fa --words 2 --window 1000",
    .own_options = options{{"by-record", "", "write a row for each record"},
                           {"window", "N", "write a row for each window of N letters"}} +
                   tally_options(),
    .run = run_count,
});

}  // namespace
}  // namespace dnadice::cli
