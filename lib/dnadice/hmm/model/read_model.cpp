#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "dnadice/hmm/model/motif_file.hpp"
#include "dnadice/hmm/model/reachable.hpp"
#include "dnadice/hmm/model/settings.hpp"
#include "dnadice/hmm/model/spelling.hpp"
#include "dnadice/hmm/model_io.hpp"

namespace dnadice::hmm {
namespace {

/// With `exact`, rows of a lower order will not do.
std::vector<double> read_rows(const model_value& emit, std::size_t order, const spelling& letters,
                              bool exact) {
  if (emit.is_table() && order == 0) emit.fail("expected one row in brackets, as the order is 0");
  if (!emit.is_table() && order > 0 && exact) {
    emit.fail(
        fmt::format("expected a row for each context of order {}, as in emit.{} = [A, C, G, T]",
                    order, letters.write({order, 0})));
  }
  if (!emit.is_table()) return emit.distribution(letters.size());
  const auto given = emit.entries();
  if (!exact && !given.empty())
    order = std::clamp<std::size_t>(letters.split(given[0].first).size(), 1, order);
  for (const auto& [key, row] : given) {
    const std::optional<spelling::word> context = letters.read(key);
    if (!context || context->length != order)
      row.fail(fmt::format("expected a context of {} of the model's letters", order));
  }
  std::vector<double> rows;
  for (std::size_t context = 0; context < letters.words(order); ++context) {
    for (const double p : emit[letters.write({order, context})].distribution(letters.size()))
      rows.push_back(p);
  }
  return rows;
}

std::vector<std::string> read_symbols(const model_value& value) {
  return value.is_text() ? characters_of(value.text()) : value.texts();
}

class model_reader {
 public:
  explicit model_reader(const model_value& file)
      : file_(file), first_format_(file["format"].integer(1, model_format) == 1) {}

  definition read() {
    std::vector<std::string_view> keys{"format", "kind", "order", "freeze", "tie", "state"};
    std::vector<std::string_view> later{"alphabet", "missing", "emission"};
    for (const setting_key& each : setting_keys)
      (each.format == 1 ? keys : later).push_back(each.name);
    allow_only(file_, keys, later);

    definition defined;
    if (const auto symbols = file_.find("alphabet"))
      defined.alphabet.symbols = read_symbols(*symbols);
    if (const auto symbols = file_.find("missing"))
      defined.alphabet.missing = read_symbols(*symbols);
    if (defined.alphabet.size() == 0) file_["alphabet"].fail("expected at least one symbol");
    letters_ = spelling(defined.alphabet);
    is_dna_ = defined.alphabet.is_dna();
    order_ = read_order(file_);
    if (const auto shared = file_.find("emission")) {
      for (const auto& [name, table] : shared->entries()) {
        table.allow_only({"order", "smooth", "emit"});
        defined.emissions.emplace_back(name, read_table(table));
      }
    }
    const std::vector<model_value> tables = file_["state"].items();
    if (tables.size() > most_states)
      tables[most_states].fail(
          fmt::format("expected 1 to {} states, not {}", most_states, tables.size()));
    for (const model_value& table : tables) indices_.emplace(table["name"].text(), indices_.size());
    std::vector<double> starts;
    starts.reserve(tables.size());
    for (const model_value& table : tables)
      starts.push_back(defined.states.emplace_back(read_state(table)).start);
    if (!tables.empty())
      tables[0].find("start").value_or(tables[0]).normalise(starts, "the states' start");
    for (std::size_t i = 0; i < starts.size(); ++i) defined.states[i].start = starts[i];

    for (const setting_key& each : setting_keys) {
      if (const auto value = file_.find(each.name))
        defined.settings.emplace_back(each.name, each.read(*value));
    }
    if (const auto freeze = file_.find("freeze")) defined.freeze = freeze->texts();
    if (const auto tie = file_.find("tie")) {
      for (const model_value& group : tie->items()) defined.tie.push_back(group.texts());
    }
    return defined;
  }

 private:
  void allow_only(const model_value& table, std::vector<std::string_view> keys,
                  const std::vector<std::string_view>& of_format_2) const {
    for (const std::string_view key : of_format_2) {
      if (!first_format_) keys.push_back(key);
      if (first_format_ && table.find(key))
        table[key].fail("this key needs 'format = 2' at the top");
    }
    table.allow_only(keys);
  }

  std::size_t read_order(const model_value& table) const {
    return table.find("order") ? table["order"].integer(0, highest_order) : order_;
  }

  /// One that gives its own order may leave its rows to training.
  emission_definition read_table(const model_value& table) const {
    emission_definition emission{read_order(table)};
    if (!first_format_ && !table.find("emit") && !table.find("order"))
      table.fail("expected a key 'emit', or for equal probabilities an 'order' of its own");
    if (table.find("emit") || first_format_)
      emission.rows = read_rows(table["emit"], emission.order, letters_, first_format_);
    if (const auto smooth = table.find("smooth")) emission.smooth = smooth->number();
    return emission;
  }

  motif read_columns(const model_value& value) const {
    motif columns;
    if (value.is_array()) {
      for (const model_value& row : value.items()) {
        for (const double p : row.distribution(letters_.size())) columns.rows.push_back(p);
      }
      return columns;
    }
    if (!is_dna_) value.fail("motif files are of DNA; give a row for each position instead");
    if (value.is_table()) value.allow_only({"file", "name"});
    const std::string path = (value.is_table() ? value["file"] : value).path();
    const std::string name = value.is_table() ? value["name"].text() : "";
    try {
      return read_motif(path, name);
    } catch (const error& failure) {
      value.fail(failure.what());
    }
  }

  void read_emission(const model_value& table, state_definition& own) const {
    const auto alone = [&](std::string_view chosen) {
      for (const std::string_view key : {"emit", "order", "smooth", "word", "motif"}) {
        if (key != chosen && table.find(key))
          table[key].fail(fmt::format("this has no meaning beside {}",
                                      chosen == "emit" ? "a shared emission" : chosen));
      }
      return table[chosen];
    };
    if (table.find("silent") && table["silent"].flag()) {
      alone("silent");
      own.emit = silence{};
    } else if (table.find("word")) {
      own.emit = fixed_word{alone("word").text()};
    } else if (table.find("motif")) {
      own.emit = read_columns(alone("motif"));
    } else if (!first_format_ && table.find("emit") && table["emit"].is_text()) {
      own.emit = shared_emission{alone("emit").text()};
    } else {
      own.emit = read_table(table);
    }
  }

  static void read_length(const model_value& value, state_definition& own) {
    if (value.is_array()) {
      own.length = value.distribution(value.items().size());
      return;
    }
    if (!value.is_table())
      value.fail("expected the probabilities of 1, 2, 3, ... letters, or { least, mean, shape }");
    value.allow_only({"least", "mean", "shape"});
    shaped_length length;
    if (const auto shape = value.find("shape")) length.shape = shape->integer(1, most_states);
    length.least = value.find("least") ? value["least"].integer(1, INT64_MAX) : length.shape;
    length.mean = value["mean"].number();
    own.length = length;
  }

  void read_moves(const model_value& table, state_definition& own) const {
    const std::optional<model_value> end = table.find("end");
    const std::optional<model_value> next = end ? table.find("next") : table["next"];
    if (next) {
      for (const auto& [name, value] : next->entries())
        own.next.emplace_back(name, value.probability());
    }
    // A rounded row is rescaled alike in whatever order it is written.
    std::ranges::stable_sort(own.next, {}, [&](const auto& move) {
      return indices_.contains(move.first) ? indices_.at(move.first) : absent;
    });
    std::vector<double> row;
    row.reserve(own.next.size() + 1);
    for (const auto& [name, probability] : own.next) row.push_back(probability);
    row.push_back(end ? end->probability() : 0);
    (next ? *next : *end).normalise(row, end ? "next and end" : "the row");
    for (std::size_t k = 0; k < own.next.size(); ++k) own.next[k].second = row[k];
    if (end) own.end = row.back();
  }

  state_definition read_state(const model_value& table) const {
    allow_only(
        table, {"name", "label", "start", "next", "end", "emit"},
        {"order", "smooth", "silent", "word", "motif", "length", "forbid", "mirror", "unused"});
    state_definition own{table["name"].text()};
    if (const auto label = table.find("label")) own.label = label->text();
    if (const auto start = table.find("start")) own.start = start->probability();
    read_moves(table, own);
    read_emission(table, own);
    if (const auto length = table.find("length")) read_length(*length, own);
    if (const auto forbid = table.find("forbid")) own.forbid = forbid->texts();
    if (const auto mirror = table.find("mirror")) own.mirror = mirror->flag();
    return own;
  }

  const model_value& file_;
  bool first_format_;
  spelling letters_{alphabet{}};
  bool is_dna_ = true;
  std::unordered_map<std::string, std::size_t> indices_;
  std::size_t order_ = 0;
};

}  // namespace

emission_definition read_emissions(const model_value& emit, std::size_t order) {
  return {order, read_rows(emit, order, spelling(alphabet{}), true)};
}

model checked_model(definition defined, const model_value& file, std::string_view states) {
  try {
    return model(std::move(defined));
  } catch (const definition_error& fault) {
    const auto& [list, index, name, key] = fault.at;
    const model_value table = list.empty()      ? file
                              : list == "state" ? file[states].items()[index]
                                                : file["emission"][name];
    table.find(key).value_or(table).fail(fault.problem);
  }
}

model read_model(const model_value& file) {
  if (const std::string kind = file["kind"].text(); kind != "hmm")
    file["kind"].fail(fmt::format("expected \"hmm\" here, not {}", toml_string(kind)));
  model hmm = checked_model(model_reader(file).read(), file);
  // Format 1 has always allowed states that no path reaches.
  if (file["format"].integer(1, model_format) == 1) return hmm;
  const std::vector<model_value> tables = file["state"].items();
  for (const std::size_t i : unreachable_definitions(hmm)) {
    const auto flag = [&](std::string_view key) {
      return tables[i].find(key) && tables[i][key].flag();
    };
    if (flag("unused")) continue;
    const std::string name = tables[i]["name"].text();
    tables[i]["name"].fail(fmt::format(
        "'{}'{} is unreachable: no path from a start leads there; name it in a 'next', or set "
        "'unused = true'",
        name, flag("mirror") ? fmt::format(" or its twin '{}-'", name) : ""));
  }
  return hmm;
}

model load_model(const std::string& path_or_name) {
  return read_model(model_value::open(path_or_name));
}

}  // namespace dnadice::hmm
