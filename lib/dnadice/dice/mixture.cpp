#include "dnadice/dice/mixture.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "dnadice/counts/linear/linear_model.hpp"
#include "dnadice/em/free_parameters.hpp"
#include "dnadice/hmm/model_io.hpp"
#include "dnadice/hmm/train.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::dice {
namespace {

constexpr std::size_t most_dice = 256;

std::uint64_t read_pick(const model_value& file) {
  const std::string pick = file.find("pick")     ? file["pick"].text()
                           : file.find("window") ? "window"
                                                 : "letter";
  if (pick == "window") return file["window"].integer(1, INT64_MAX);
  if (pick != "letter" && pick != "record")
    file["pick"].fail(R"(expected "letter", "window" or "record")");
  if (file.find("window")) file["window"].fail(R"(this goes with pick = "window")");
  return pick == "letter" ? 1 : mixture::whole_record;
}

/// Exactly the decimals of the file, so that DiaNA's equations come out as printed.
counts::model letter_model(const mixture& known) {
  counts::rational_matrix dice(known.size());
  std::vector<std::string> names;
  for (counts::rational_vector& die : dice) {
    for (std::size_t base = 0; base < 4; ++base)
      die.push_back(counts::rational::from_decimal(known.dice.emit(names.size(), 0, base)));
    for (const counts::rational total = counts::sum(die); auto& face : die) face /= total;
    names.push_back(known.dice.states()[names.size()].name);
  }
  return counts::as_model(counts::make_mixture_model(dice, names, counts::all_words(1)));
}

bool is_linear(const mixture& model) { return model.by_letter() && model.dice.order() == 0; }

}  // namespace

hmm::model mixture::as_hmm() const {
  hmm::definition defined = dice.definition();
  for (hmm::state_definition& own : defined.states) {
    own.next.clear();
    for (const hmm::state& die : dice.states())
      own.next.emplace_back(die.name, weight(own.next.size()));
  }
  return hmm::model(std::move(defined));
}

mixture read_mixture(const model_value& file) {
  file.allow_only({"format", "kind", "pick", "window", "order", "freeze", "tie", "die"});
  const std::vector<model_value> tables = file["die"].items();
  if (tables.empty() || tables.size() > most_dice)
    file["die"].fail(fmt::format("expected 1 to {} dice, not {}", most_dice, tables.size()));
  const std::size_t order = file.find("order") ? file["order"].integer(0, hmm::highest_order) : 0;
  const bool weighted = std::ranges::any_of(
      tables, [](const auto& table) { return table.find("weight").has_value(); });
  std::vector<double> weights(tables.size(), 1.0 / tables.size());
  for (std::size_t die = 0; die < tables.size() && weighted; ++die)
    weights[die] = tables[die]["weight"].probability();
  if (weighted) tables[0]["weight"].normalise(weights, "the weights");
  hmm::definition dice;
  for (const model_value& table : tables) {
    table.allow_only({"name", "label", "weight", "emit"});
    const std::string name = table["name"].text();
    if (std::ranges::count(dice.states, name, &hmm::state_definition::name) > 0)
      table["name"].fail(fmt::format("two dice are named '{}'", name));
    dice.states.push_back({.name = name,
                           .label = table.find("label") ? table["label"].text() : name,
                           .start = weights[dice.states.size()],
                           .next = {{name, 1}},
                           .emit = hmm::read_emissions(table["emit"], order)});
  }
  if (const auto freeze = file.find("freeze")) dice.freeze = freeze->texts();
  if (const auto tie = file.find("tie")) {
    for (const model_value& group : tie->items()) dice.tie.push_back(group.texts());
  }
  return {hmm::checked_model(std::move(dice), file, "die"), read_pick(file)};
}

std::string to_toml(const mixture& model) {
  const std::string pick = model.by_letter() ? "\"letter\""
                           : model.window == mixture::whole_record
                               ? "\"record\""
                               : fmt::format("\"window\"\nwindow = {}", model.window);
  std::string text = fmt::format("format = {}\nkind = \"dice\"\npick = {}\norder = {}\n",
                                 model.dice.tie().empty() ? 1 : 2, pick, model.dice.order());
  if (!model.dice.freeze().empty())
    text += fmt::format("freeze = {}\n", toml_strings(model.dice.freeze()));
  std::vector<std::string> ties;
  for (const std::vector<std::string>& group : model.dice.tie())
    ties.push_back(toml_strings(group));
  if (!ties.empty()) text += fmt::format("tie = [{}]\n", fmt::join(ties, ", "));
  for (const hmm::state_definition& die : model.dice.definition().states) {
    text += fmt::format("\n[[die]]\nname = {}\n", toml_string(die.name));
    if (die.label != die.name) text += fmt::format("label = {}\n", toml_string(die.label));
    text += fmt::format("weight = {}\n", toml_number(die.start)) +
            hmm::emissions_to_toml(std::get<hmm::emission_definition>(die.emit));
  }
  return text;
}

counts::model count_model(const model_value& file) {
  const mixture known = read_mixture(file);
  if (!is_linear(known)) {
    file["kind"].fail(
        "only dice of order 0 that are picked for each letter are a model of counts; train these "
        "on "
        "sequence");
  }
  return letter_model(known);
}

counts::description describe(const mixture& model, const counts::describe_options& settings) {
  if (is_linear(model)) return letter_model(model).describe(settings);
  counts::description result{"dice"};
  std::vector<double> weights;
  for (const hmm::state& die : model.dice.states()) {
    result.parameters.push_back(die.name);
    weights.push_back(model.weight(weights.size()));
  }
  result.dimension = em::free_parameters(hmm::parameter_space_of(model.dice)).dimension();
  result.details = {{"weights", weights}, {"order", static_cast<std::int64_t>(model.dice.order())}};
  result.notes.emplace_back(
      "The dimension given is the number of probabilities that training is free to change.");
  return result;
}

}  // namespace dnadice::dice
