#include "options/dice.hpp"

#include "dnadice/dice/train.hpp"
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
  return pick == "letter" ? 1 : counts::mixture::whole_record;
}

void prepare_dice(const arguments& given, std::uint64_t window, const genome& source,
                  std::vector<hmm::model>& starts, hmm::training_options& settings) {
  settings.counting = counts::dice_counting(window);
  for (hmm::model& start : starts) {
    counts::mixture dice =
        given.has("dice") ? counts::as_dice(start, window) : counts::mixture{start, window};
    if (!given.has("labels")) {
      counts::require_identifiable(dice, settings);
      counts::solve_weights(dice, source, settings);
    }
    start = dice.dice;
  }
  if (given.has("dice") && window == counts::mixture::whole_record &&
      source.records.size() < starts.back().size()) {
    throw error(
        "{} dice cannot be identified from {} records; pick a die for each window, with --window",
        starts.back().size(), source.records.size());
  }
}

}  // namespace dnadice::cli
