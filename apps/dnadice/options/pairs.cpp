#include "options/pairs.hpp"

#include "options/files.hpp"

namespace dnadice::cli {

options score_options() {
  return {{"match", "A", "what two equal bases earn", "2"},
          {"mismatch", "B", "what any other two letters cost", "3"},
          {"transition", "B", "what A-G and C-T cost instead"},
          {"transversion", "B", "what the other mismatches cost instead"},
          {"space", "C", "what each '-' costs", "2"},
          {"gap", "D", "what each run of '-' costs on top", "5"}};
}

align::scores chosen_scores(const arguments& given) {
  const auto score = [&](std::string_view name) {
    return given.integer(name, -align::largest_score, align::largest_score);
  };
  const auto mismatch = [&](std::string_view kind) {
    return score(given.has(kind) ? kind : "mismatch");
  };
  return align::scores::of(score("match"), mismatch("transition"), mismatch("transversion"),
                           score("space"), score("gap"));
}

align::pair_list read_pairs(const arguments& given, bool keep_dashes) {
  read_options chosen = reading_options(given);
  chosen.keep_dashes = keep_dashes;
  return {input_paths(given), chosen};
}

}  // namespace dnadice::cli
