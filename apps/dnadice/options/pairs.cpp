#include "options/pairs.hpp"

#include "dnadice/support/error.hpp"
#include "options/files.hpp"

namespace dnadice::cli {
namespace {

align::pairing chosen_pairing(const arguments& given) {
  const bool all = given.has("pairs") ? given.text("pairs") == "all" : given.has("best");
  if (!all) return align::pairing::ordered;
  return given.has("best") ? align::pairing::all_both_ways : align::pairing::all;
}

}  // namespace

options score_options() {
  return {{"match", "A", "what two equal bases earn", "2"},
          {"mismatch", "B", "what any other two letters cost", "3"},
          {"transition", "B", "what A-G and C-T cost instead"},
          {"transversion", "B", "what the other mismatches cost instead"},
          {"space", "C", "what each '-' costs", "2"},
          {"gap", "D", "what each run of '-' costs on top", "5"}};
}

align::score_settings typed_scores(const arguments& given) {
  const auto typed = [&](std::string_view name) -> std::optional<small_fraction> {
    if (!given.has(name)) return std::nullopt;
    if (const auto score = align::parse_score(given.text(name))) return score;
    throw usage_error("--{} takes a number of at most 15 digits and 9 decimals, not '{}'", name,
                      given.text(name));
  };
  return {.match = typed("match"),
          .mismatch = typed("mismatch"),
          .transition = typed("transition"),
          .transversion = typed("transversion"),
          .space = typed("space"),
          .gap = typed("gap")};
}

align::scores chosen_scores(const arguments& given) {
  return align::make_scoring(typed_scores(given)).weights;
}

options mode_options() {
  return {{"mode", "global|semiglobal|overlap|local",
           "semiglobal leaves the target's ends free, and overlap the end gaps of both", "global"},
          {"strand", "forward|reverse|both", "of the query; both takes the better", "forward"}};
}

align::mode chosen_mode(const arguments& given) {
  return chosen_among<align::mode>(given, "mode", {"global", "semiglobal", "local", "overlap"});
}

align::strand chosen_strand(const arguments& given) {
  return chosen_among<align::strand>(given, "strand", {"forward", "reverse", "both"});
}

options pair_options() {
  return {{"pairs", "ordered|all",
           "all takes every query with every target, or every two records of one file", "ordered"}};
}

align::pair_list read_pairs(const arguments& given, bool keep_dashes) {
  read_options chosen = reading_options(given);
  chosen.keep_dashes = keep_dashes;
  return {input_paths(given), chosen, chosen_pairing(given)};
}

align::pair_source open_pairs(const arguments& given) {
  return {input_paths(given), reading_options(given), chosen_pairing(given)};
}

}  // namespace dnadice::cli
