#include "options/tallies.hpp"

#include "dnadice/support/error.hpp"
#include "options/files.hpp"

namespace dnadice::cli {
namespace {

using counts::tally;

std::optional<tally> chosen_tally(const arguments& given) {
  constexpr std::int64_t farthest = 1'000'000'000'000;
  if (given.has("words") + given.has("pairs") + given.has("columns") > 1)
    throw usage_error("give one of --words, --pairs and --columns");
  tally what;
  if (given.has("columns")) {
    what.of = tally::unit::columns;
    if (given.has("group")) what.group = given.integer("group", 2, counts::most_letters);
  } else {
    given.forbid({"group"}, "without --columns");
  }
  if (given.has("words"))
    what = {tally::unit::words, std::size_t(given.integer("words", 1, counts::most_letters))};
  if (given.has("pairs"))
    what = {tally::unit::pairs, std::size_t(given.integer("pairs", 1, farthest))};
  if (what.of == tally::unit::nothing) {
    given.forbid({"step"}, "without --words, --pairs or --columns");
    return std::nullopt;
  }
  if (given.has("step")) what.step = given.integer("step", 1, farthest);
  return what;
}

}  // namespace

options tally_options() {
  return options{{"words,k", "K", "count words of K letters, up to 12"},
                 {"pairs", "D", "count pairs of letters D apart; neighbours are 1 apart"},
                 {"columns", "", "count the columns of aligned records"},
                 {"group", "N", "with --columns: every N records are an alignment (default: all)"},
                 {"step", "N", "count at every Nth position only; codons are --words 3 --step 3"}} +
         genome_options();
}

counts::data_options counting_options(const arguments& given) {
  return {reading_options(given), chosen_tally(given)};
}

}  // namespace dnadice::cli
