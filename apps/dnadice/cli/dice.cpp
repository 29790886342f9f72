#include "cli/dice.hpp"

#include "dnadice/likelihood/dice/train.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::cli {

options dice_options() {
  return {
      {"dice", "K", "start from a mixture of K dice, or choose within a range such as 2-8"},
      {"pick", "record|window|letter", "with --dice: what one die is picked for (default: record)"},
      {"window", "N", "with --dice: pick a die for every N letters"}};
}

std::optional<std::uint64_t> chosen_window(const arguments& given) {
  if (!given.has("dice")) {
    given.forbid({"pick", "window"}, "without --dice");
    return std::nullopt;
  }
  const std::string pick = given.has("pick")     ? given.text("pick")
                           : given.has("window") ? "window"
                                                 : "record";
  if (pick == "window") return given.integer("window", 1);
  given.forbid({"window"}, "with this --pick");
  return pick == "letter" ? 1 : likelihood::mixture::whole_record;
}

void prepare_dice(const arguments& given, std::uint64_t window, const genome& source,
                  std::vector<hmm::model>& starts, hmm::training_options& settings) {
  settings.counting = likelihood::dice_counting(window);
  for (hmm::model& start : starts) {
    likelihood::mixture dice =
        given.has("dice") ? likelihood::as_dice(start, window) : likelihood::mixture{start, window};
    if (!given.has("labels")) {
      likelihood::require_identifiable(dice, settings);
      likelihood::solve_weights(dice, source, settings);
    }
    start = dice.dice;
  }
  if (given.has("dice") && window == likelihood::mixture::whole_record &&
      source.records.size() < starts.back().size()) {
    throw error(
        "{} dice cannot be identified from {} records; pick a die for each window, with --window",
        starts.back().size(), source.records.size());
  }
}

}  // namespace dnadice::cli
