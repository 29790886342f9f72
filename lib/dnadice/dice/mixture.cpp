#include "dnadice/dice/mixture.hpp"

#include <algorithm>

#include "dnadice/counts/linear/linear_model.hpp"
#include "dnadice/hmm/model_io.hpp"
#include "dnadice/hmm/training/free_parameters.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::counts {
namespace {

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
linear_model letter_model(const mixture& known) {
  rational_matrix dice(known.size());
  std::vector<std::string> names;
  for (rational_vector& die : dice) {
    for (std::size_t base = 0; base < 4; ++base)
      die.push_back(rational::from_decimal(known.dice.emit(names.size(), 0, base)));
    for (const rational total = sum(die); rational & face : die) face /= total;
    names.push_back(known.dice.states()[names.size()].name);
  }
  return make_mixture_model(dice, names, all_words(1));
}

description describe_mixture(const mixture& model) {
  description result{"dice"};
  std::vector<double> weights;
  for (const hmm::state& die : model.dice.states()) {
    result.parameters.push_back(die.name);
    weights.push_back(model.weight(weights.size()));
  }
  result.dimension = hmm::free_parameters(model.dice).dimension();
  result.details = {{"weights", weights}, {"order", static_cast<std::int64_t>(model.dice.order())}};
  result.notes.emplace_back(
      "The dimension given is the number of probabilities that training is free to change.");
  return result;
}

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
  file.allow_only({"format", "kind", "pick", "window", "order", "freeze", "die"});
  const std::vector<model_value> tables = file["die"].items();
  if (tables.empty() || tables.size() > hmm::most_states)
    file["die"].fail(fmt::format("expected 1 to {} dice, not {}", hmm::most_states, tables.size()));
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
  return {hmm::checked_model(std::move(dice), file, "die"), read_pick(file)};
}

std::string to_toml(const mixture& model) {
  const std::string pick = model.by_letter() ? "\"letter\""
                           : model.window == mixture::whole_record
                               ? "\"record\""
                               : fmt::format("\"window\"\nwindow = {}", model.window);
  std::string text =
      fmt::format("format = 1\nkind = \"dice\"\npick = {}\norder = {}\n", pick, model.dice.order());
  if (!model.dice.freeze().empty())
    text += fmt::format("freeze = {}\n", toml_strings(model.dice.freeze()));
  for (const hmm::state_definition& die : model.dice.definition().states) {
    const std::string &name = die.name, &label = die.label;
    text += fmt::format("\n[[die]]\nname = {}\n", toml_string(name));
    if (label != name) text += fmt::format("label = {}\n", toml_string(label));
    text += fmt::format("weight = {}\n", toml_number(die.start)) +
            hmm::emissions_to_toml(std::get<hmm::emission_definition>(die.emit));
  }
  return text;
}

model dice_model(const model_value& file) {
  const mixture known = read_mixture(file);
  if (known.by_letter() && known.dice.order() == 0) return as_model(letter_model(known));
  return {[file](const data_source&, const fit_options&) -> fit {
            file["kind"].fail(
                "mle takes dice of order 0 that are picked for each letter; use 'dnadice train' "
                "for these");
          },
          [known](const describe_options&) { return describe_mixture(known); }};
}

}  // namespace dnadice::counts
