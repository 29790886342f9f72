#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

#include "dnadice/hmm/model/structure.hpp"

namespace dnadice::hmm {
namespace {

constexpr std::size_t largest_table = std::size_t{1} << 24;
constexpr std::size_t most_emissions = std::size_t{1} << 26;

[[noreturn]] void fail_at_top(std::string key, std::string problem) {
  throw definition_error({"", 0, "", std::move(key)}, std::move(problem));
}

std::string fault_of_name(const std::string& name) {
  constexpr std::size_t longest = 1000;
  const auto control = [](unsigned char letter) { return letter < ' '; };
  if (!name.empty() && name.size() <= longest && std::ranges::none_of(name, control)) return {};
  return fmt::format("expected 1 to {} characters, without tabs or line breaks", longest);
}

class checker {
 public:
  explicit checker(model_structure& shape) : shape_(shape), letters_(shape.letters) {}

  void run() {
    definition& defined = shape_.defined;
    for (std::size_t k = 0; k < defined.emissions.size(); ++k) {
      auto& [name, emission] = defined.emissions[k];
      at_ = {"emission", k, name, ""};
      require("name", fault_of_name(name));
      if (!shared_orders_.emplace(name, emission.order).second)
        require("name", "two emissions have this name");
      complete(emission);
    }
    for_states([&](state_definition& own) { name(own); });
    for_states([&](state_definition& own) { name_twin(own); });
    std::vector<double> starts;
    for_states([&](state_definition& own) {
      check_moves(own);
      count_states(std::visit([&](auto& emit) { return complete(emit); }, own.emit), own);
      starts.push_back(own.start);
    });
    at_ = {"state", 0, defined.states[0].name, ""};
    require("start", fault_of_row(starts));
    if (std::ranges::all_of(defined.states, [](const state_definition& own) {
          return std::holds_alternative<silence>(own.emit);
        }))
      require("silent", "every state is silent");
  }

 private:
  void for_states(const auto& visit) {
    for (std::size_t i = 0; i < shape_.size(); ++i) {
      at_ = {"state", i, shape_.defined.states[i].name, ""};
      visit(shape_.defined.states[i]);
    }
  }

  void require(std::string_view key, std::string problem) {
    if (problem.empty()) return;
    at_.key = key;
    throw definition_error(at_, std::move(problem));
  }

  void name(const state_definition& own) {
    require("name", fault_of_name(own.name));
    require("label", fault_of_name(own.label));
    if (!shape_.node_of.emplace(own.name, at_.index).second)
      require("name", fmt::format("two states are named '{}'", own.name));
  }

  void name_twin(const state_definition& own) {
    if (!own.mirror) return;
    if (!shape_.defined.alphabet.is_dna()) require("mirror", "only DNA has another strand");
    if (!shape_.node_of.emplace(own.name + '-', at_.index + shape_.size()).second)
      require("mirror", fmt::format("its twin is '{}-', but so is another state", own.name));
  }

  void check_moves(state_definition& own) {
    std::vector<double> row{own.end.value_or(0)};
    for (const auto& [target, probability] : own.next) {
      if (!shape_.node_of.contains(target))
        require("next", fmt::format("expected the name of a state, not '{}'", target));
      row.push_back(probability);
    }
    require("next", fault_of_row(row));
    const auto node = [&](const auto& move) { return shape_.node_of.at(move.first); };
    if (!std::ranges::is_sorted(own.next, {}, node)) std::ranges::sort(own.next, {}, node);
    if (std::ranges::adjacent_find(own.next, {}, [](const auto& move) -> const std::string& {
          return move.first;
        }) != own.next.end())
      require("next", "it names a state twice");
    shape_.has_end = shape_.has_end || own.end;
  }

  void check_rows(std::string_view key, std::span<const double> rows) {
    for (; !rows.empty(); rows = rows.subspan(letters_.size()))
      require(key, fault_of_row(rows.first(letters_.size())));
  }

  void reserve_table(std::string_view key, std::size_t order) {
    if (order > highest_order || std::pow(letters_.size(), order + 1) > largest_table) {
      require(key, fmt::format("expected a context of at most {} letters, in a table of at most {} "
                               "entries",
                               highest_order, largest_table));
    }
    emissions_ += letters_.words(order + 1);
    if (emissions_ > most_emissions)
      require(key, fmt::format("the model's tables have over {} entries", most_emissions));
  }

  // Each of these returns the number of letters in one pass through the state.

  std::size_t complete(emission_definition& emission) {
    reserve_table("order", emission.order);
    if (!(emission.smooth >= 0) || std::isinf(emission.smooth))
      require("smooth", "expected a number of pseudocounts, at least 0");
    std::vector<double>& rows = emission.rows;
    if (rows.empty()) rows.assign(letters_.size(), 1 / static_cast<double>(letters_.size()));
    std::size_t given = 0;
    while (given < emission.order && letters_.words(given + 1) < rows.size()) ++given;
    if (rows.size() != letters_.words(given + 1))
      require("emit", "expected a row of the symbols for each context");
    check_rows("emit", rows);
    const std::size_t period = rows.size();
    rows.resize(letters_.words(emission.order + 1));
    for (std::size_t at = period; at < rows.size(); ++at) rows[at] = rows[at - period];
    return 1;
  }
  std::size_t complete(const shared_emission& shared) {
    if (!shared_orders_.contains(shared.name))
      require("emit", fmt::format("there is no [emission.{}]", shared.name));
    return 1;
  }
  std::size_t complete(const fixed_word& word) {
    const std::vector<std::string> symbols = letters_.split(word.pattern);
    const bool dna = shape_.defined.alphabet.is_dna();
    for (const std::string& each : symbols) {
      if (dna ? each.size() != 1 || bases_of(each[0]) == 0 : !letters_.read(each))
        require("word", fmt::format("'{}' is not a letter of the model", each));
      if (fixed_letters_.insert(each).second) reserve_table("word", 0);
    }
    if (symbols.empty()) require("word", "expected at least one letter");
    return symbols.size();
  }
  std::size_t complete(const motif& columns) {
    if (columns.rows.empty() || columns.rows.size() % letters_.size() != 0)
      require("motif", "expected a row of the symbols for each position");
    check_rows("motif", columns.rows);
    return columns.rows.size() / letters_.size();
  }
  static std::size_t complete(silence) { return 1; }

  std::size_t longest_visit(const state_definition& own) {
    if (const auto* table = std::get_if<std::vector<double>>(&own.length)) {
      require("length", fault_of_row(*table));
      return table->size();
    }
    const auto& [least, mean, shape] = std::get<shaped_length>(own.length);
    if (shape < 1 || least < shape || !(mean >= static_cast<double>(least)) || mean > 1e15)
      require(
          "length",
          fmt::format("expected 1 <= shape <= least <= mean <= 1e15, but they are {}, {} and {}",
                      shape, least, mean));
    return least;
  }

  void count_states(std::size_t states, const state_definition& own) {
    const bool has_length = !std::holds_alternative<std::monostate>(own.length);
    if (!std::holds_alternative<emission_definition>(own.emit) &&
        !std::holds_alternative<shared_emission>(own.emit) && (has_length || !own.forbid.empty()))
      require(has_length ? "length" : "forbid", "only a state with 'emit' may have this");
    // Forbidden words give a state a table of its own, with context enough for the longest.
    const auto* shared = std::get_if<shared_emission>(&own.emit);
    std::size_t order = shared ? shared_orders_.at(shared->name) : 0;
    for (const std::string& text : own.forbid) {
      const std::optional<spelling::word> word = letters_.read(text);
      if (!word || word->length == 0)
        require("forbid", fmt::format("'{}' is not a word of the model's symbols", text));
      order = std::max(order, word->length - 1);
    }
    if (!own.forbid.empty()) reserve_table("forbid", order);
    if (has_length) states = longest_visit(own);
    states_ += std::min(states, most_states + 1) * (own.mirror ? 2 : 1);
    if (states_ > most_states) {
      require(has_length ? "length" : "name",
              fmt::format("with its lengths, words and twins, the model passes {} states here",
                          most_states));
    }
  }

  model_structure& shape_;
  const spelling& letters_;
  definition_error::place at_;
  std::unordered_map<std::string, std::size_t> shared_orders_;
  std::unordered_set<std::string> fixed_letters_;  ///< Each has a table.
  std::size_t states_ = 0;
  std::size_t emissions_ = 0;
};

}  // namespace

std::string fault_of_row(std::span<const double> row) {
  for (const double p : row) {
    if (!(p >= 0)) return fmt::format("expected a probability from 0 to 1, not {}", p);
  }
  const double sum = std::accumulate(row.begin(), row.end(), 0.0);
  if (std::abs(sum - 1) <= 1e-8) return {};
  return fmt::format("expected the row to sum to 1, not {:.10g}", sum);
}

void check_definition(model_structure& shape) {
  try {
    check_alphabet(shape.defined.alphabet);
  } catch (const error& failure) {
    fail_at_top("alphabet", failure.what());
  }
  if (shape.size() == 0) fail_at_top("state", fmt::format("expected 1 to {} states", most_states));
  checker(shape).run();
}

void check_references(const model_structure& shape) {
  const auto size_of = [&](const char* key, const std::string& reference) {
    const std::size_t size = entries_of(shape, reference).size();
    if (size == 0) {
      fail_at_top(key, fmt::format(R"('{}' names nothing; expected one like "emit" or "{}.next")",
                                   reference, shape.defined.states[0].name));
    }
    return size;
  };
  for (const std::string& reference : shape.defined.freeze) size_of("freeze", reference);
  for (const std::vector<std::string>& group : shape.defined.tie) {
    for (const std::string& reference : group) {
      if (size_of("tie", reference) != size_of("tie", group.front()))
        fail_at_top("tie", fmt::format("'{}' and '{}' differ in size", group.front(), reference));
    }
  }
}

}  // namespace dnadice::hmm
