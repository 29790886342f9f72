#include "dnadice/hmm/model_io.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace dnadice::hmm {
namespace {

using index_by_name = std::map<std::string, std::size_t>;

std::vector<state> read_states(const std::vector<model_value>& tables, index_by_name& indices) {
  std::vector<state> states;
  for (const model_value& table : tables) {
    table.allow_only({"name", "label", "start", "next", "end", "emit"});
    const std::string name = read_name(table["name"]);
    if (!indices.emplace(name, states.size()).second)
      table["name"].fail(fmt::format("two states are named '{}'", name));
    states.push_back({name, table.find("label") ? read_name(table["label"]) : name});
  }
  return states;
}

void read_transitions(const model_value& table, const index_by_name& indices, std::size_t i,
                      model& hmm) {
  const std::optional<model_value> end = table.find("end");
  if (end) hmm.probabilities[hmm.end_at(i)] = end->probability();
  hmm.has_end = hmm.has_end || end.has_value();
  const std::optional<model_value> next = end ? table.find("next") : table["next"];
  for (const auto& [name, value] : next ? next->entries() : decltype(next->entries()){}) {
    if (!indices.contains(name)) value.fail("expected the name of a state");
    hmm.probabilities[hmm.next_at(i, indices.at(name))] = value.probability();
  }
  (next ? *next : *end)
      .normalise(std::span(hmm.probabilities).subspan(hmm.next_at(i, 0), hmm.size() + 1),
                 end ? "next and end" : "the row");
}

std::string state_to_toml(const model& hmm, std::size_t i) {
  const state& own = hmm.states[i];
  std::string text = fmt::format("\n[[state]]\nname = {}\n", toml_string(own.name));
  if (own.label != own.name) text += fmt::format("label = {}\n", toml_string(own.label));
  std::vector<std::string> next;
  for (std::size_t j = 0; j < hmm.size(); ++j) {
    if (hmm.next(i, j) > 0)
      next.push_back(
          fmt::format("{} = {}", toml_key(hmm.states[j].name), toml_number(hmm.next(i, j))));
  }
  text += fmt::format("start = {}\nnext = {{ {} }}\n", toml_number(hmm.start(i)),
                      fmt::join(next, ", "));
  if (hmm.has_end) text += fmt::format("end = {}\n", toml_number(hmm.end(i)));
  return text + emissions_to_toml(hmm, i);
}

}  // namespace

std::string read_name(const model_value& value) {
  constexpr std::size_t longest = 1000;
  std::string name = value.text();
  const auto control = [](unsigned char letter) { return letter < ' '; };
  if (name.empty() || name.size() > longest || std::ranges::any_of(name, control)) {
    value.fail(fmt::format("expected 1 to {} characters, without tabs or line breaks", longest));
  }
  return name;
}

void read_emissions(const model_value& emit, std::size_t i, model& hmm) {
  if (emit.is_table() != (hmm.order > 0)) {
    emit.fail(hmm.order == 0
                  ? "expected [A, C, G, T], as the order is 0"
                  : fmt::format(
                        "expected a row for each context of order {}, as in emit.{} = [A, C, G, T]",
                        hmm.order, hmm.context_name(0)));
  }
  for (const auto& [key, row] : hmm.order > 0 ? emit.entries() : decltype(emit.entries()){}) {
    if (key.size() != hmm.order || key.find_first_not_of("ACGT") != std::string::npos) {
      row.fail(fmt::format("expected a context of {} of the letters A, C, G and T", hmm.order));
    }
  }
  for (std::size_t context = 0; context < hmm.contexts(); ++context) {
    const model_value row = hmm.order == 0 ? emit : emit[hmm.context_name(context)];
    std::ranges::copy(row.distribution(4), &hmm.probabilities[hmm.emit_at(i, context)]);
  }
}

std::vector<std::string> read_references(const model_value& list, const model& hmm,
                                         bool equal_sizes) {
  std::vector<std::string> references;
  for (const model_value& item : list.items()) {
    const std::size_t size = hmm.entries(references.emplace_back(item.text())).size();
    if (size == 0) {
      item.fail(fmt::format("'{}' names nothing; expected one like \"emit\" or \"{}.next\"",
                            item.text(), hmm.states[0].name));
    }
    if (equal_sizes && size != hmm.entries(references.front()).size()) {
      item.fail(fmt::format("'{}' and '{}' differ in size", references.front(), item.text()));
    }
  }
  return references;
}

std::string toml_strings(const std::vector<std::string>& texts) {
  std::vector<std::string> quoted(texts.size());
  std::ranges::transform(texts, quoted.begin(), toml_string);
  return fmt::format("[{}]", fmt::join(quoted, ", "));
}

std::string emissions_to_toml(const model& hmm, std::size_t i) {
  std::string text;
  for (std::size_t context = 0; context < hmm.contexts(); ++context) {
    text +=
        fmt::format("emit{}{} = {}\n", hmm.order > 0 ? "." : "", hmm.context_name(context),
                    toml_array(std::span(hmm.probabilities).subspan(hmm.emit_at(i, context), 4)));
  }
  return text;
}

model read_model(const model_value& file) {
  if (const std::string kind = file["kind"].text(); kind != "hmm") {
    file["kind"].fail(fmt::format("expected \"hmm\" here, not {}", toml_string(kind)));
  }
  file.allow_only({"format", "kind", "order", "threshold", "genome_gc", "needs_depletion", "freeze",
                   "tie", "state"});
  const std::vector<model_value> tables = file["state"].items();
  if (tables.empty() || tables.size() > most_states) {
    file["state"].fail(fmt::format("expected 1 to {} states, not {}", most_states, tables.size()));
  }
  index_by_name indices;
  model hmm(read_states(tables, indices),
            file.find("order") ? file["order"].integer(0, highest_order) : 0);
  for (std::size_t i = 0; i < hmm.size(); ++i) {
    if (const auto start = tables[i].find("start"))
      hmm.probabilities[hmm.start_at(i)] = start->probability();
    read_transitions(tables[i], indices, i, hmm);
    read_emissions(tables[i]["emit"], i, hmm);
  }
  tables[0].find("start").value_or(tables[0]).normalise(
      std::span(hmm.probabilities).first(hmm.size()), "the states' start");

  if (const auto threshold = file.find("threshold")) hmm.threshold = threshold->probability();
  if (const auto gc = file.find("genome_gc")) hmm.genome_gc = gc->probability();
  if (const auto needs = file.find("needs_depletion")) hmm.needs_depletion = needs->flag();
  if (const auto freeze = file.find("freeze")) hmm.freeze = read_references(*freeze, hmm, false);
  if (const auto tie = file.find("tie")) {
    for (const model_value& group : tie->items())
      hmm.tie.push_back(read_references(group, hmm, true));
  }
  return hmm;
}

model load_model(const std::string& path_or_name) {
  return read_model(model_value::open(path_or_name));
}

std::string to_toml(const model& hmm) {
  std::string text =
      fmt::format("format = {}\nkind = \"hmm\"\norder = {}\n", model_format, hmm.order);
  if (hmm.threshold) text += fmt::format("threshold = {}\n", toml_number(*hmm.threshold));
  if (hmm.genome_gc) text += fmt::format("genome_gc = {}\n", toml_number(*hmm.genome_gc));
  if (hmm.needs_depletion) text += "needs_depletion = true\n";
  if (!hmm.freeze.empty()) text += fmt::format("freeze = {}\n", toml_strings(hmm.freeze));
  if (!hmm.tie.empty()) {
    text += "tie = [\n";
    for (const auto& group : hmm.tie) text += fmt::format("  {},\n", toml_strings(group));
    text += "]\n";
  }
  for (std::size_t i = 0; i < hmm.size(); ++i) text += state_to_toml(hmm, i);
  return text;
}

}  // namespace dnadice::hmm
