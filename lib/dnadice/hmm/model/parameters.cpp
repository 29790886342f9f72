// The places of a definition's rows in the parameters: the start, each state's moves and end, the
// shared emissions, each state's own, then the lengths.

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <iterator>
#include <numeric>

#include "dnadice/hmm/model/structure.hpp"

namespace dnadice::hmm {
namespace {

/// The row of a shaped length: the chances that each of its last states stays and goes on.
std::vector<double> row_of(const shaped_length& length) {
  const double extra = length.mean - static_cast<double>(length.least);
  const auto shape = static_cast<double>(length.shape);
  return {extra / (extra + shape), shape / (extra + shape)};
}

/// Twelve digits of the mean survive the way to a row and back.
shaped_length with_row(shaped_length length, std::span<const double> row) {
  const double mean =
      static_cast<double>(length.least) + static_cast<double>(length.shape) * row[0] / row[1];
  const std::string digits = fmt::format("{:.12g}", std::min(mean, 1e15));
  std::from_chars(digits.data(), digits.data() + digits.size(), length.mean);
  return length;
}

std::vector<double>* own_rows(state_definition& own) {
  if (auto* emission = std::get_if<emission_definition>(&own.emit)) return &emission->rows;
  if (auto* columns = std::get_if<motif>(&own.emit)) return &columns->rows;
  return nullptr;
}

std::vector<std::size_t> consecutive(std::size_t first, std::size_t count) {
  std::vector<std::size_t> places(count);
  std::iota(places.begin(), places.end(), first);
  return places;
}

/// `key` is CONTEXT or CONTEXT.SYMBOL, or at order 0 SYMBOL.
std::vector<std::size_t> emission_entries(const model_structure& shape, const state_rows& rows,
                                          std::string_view key) {
  const spelling& letters = shape.letters;
  if (rows.emit_size != letters.words(rows.order + 1)) return {};
  const auto number = [&](std::string_view text, std::size_t length) {
    const std::optional<spelling::word> word = letters.read(text);
    return word && word->length == length ? word->number : absent;
  };
  if (const std::size_t whole = number(key, std::max<std::size_t>(rows.order, 1));
      whole != absent) {
    return rows.order == 0 ? std::vector{rows.emit + whole}
                           : consecutive(rows.emit + whole * letters.size(), letters.size());
  }
  for (std::size_t dot = key.find('.'); dot < key.size() && rows.order > 0;
       dot = key.find('.', dot + 1)) {
    const std::size_t context = number(key.substr(0, dot), rows.order);
    const std::size_t symbol = number(key.substr(dot + 1), 1);
    if (context != absent && symbol != absent)
      return {rows.emit + context * letters.size() + symbol};
  }
  return {};
}

std::vector<std::size_t> entries_of_state(const model_structure& shape, std::size_t i,
                                          std::string_view key) {
  const state_rows& rows = shape.rows[i];
  if (key == "start") return {model::start_at(i)};
  if (key == "end") return {rows.end()};
  if (key == "emit") return consecutive(rows.emit, rows.emit_size);
  if (key == "length") return consecutive(rows.length, rows.length_size);
  if (key == "next") {
    std::vector<std::size_t> places(2 * shape.size(), absent);
    for (std::size_t k = 0; k < rows.targets.size(); ++k) places[rows.targets[k]] = rows.next + k;
    if (shape.node_of.size() == shape.size()) places.resize(shape.size());
    places.push_back(rows.end());
    return places;
  }
  if (key.starts_with("emit.")) return emission_entries(shape, rows, key.substr(5));
  if (!key.starts_with("next.")) return {};
  const auto target = shape.node_of.find(std::string(key.substr(5)));
  if (target == shape.node_of.end()) return {};
  return {shape.next_at(i, target->second)};
}

}  // namespace

std::size_t model_structure::next_at(std::size_t state, std::size_t node) const {
  const std::vector<std::size_t>& targets = rows[state].targets;
  const auto found = std::ranges::lower_bound(targets, node);
  return found != targets.end() && *found == node ? rows[state].next + (found - targets.begin())
                                                  : absent;
}

std::vector<double> lay_out_parameters(model_structure& shape) {
  std::vector<double> parameters;
  const auto add = [&](const std::vector<double>& rows, std::size_t width) {
    shape.row_sizes.insert(shape.row_sizes.end(), rows.size() / width, width);
    parameters.insert(parameters.end(), rows.begin(), rows.end());
    return parameters.size() - rows.size();
  };
  definition& defined = shape.defined;
  for (const state_definition& own : defined.states) parameters.push_back(own.start);
  shape.row_sizes.push_back(shape.size());

  for (const state_definition& own : defined.states) {
    state_rows& rows = shape.rows.emplace_back();
    std::vector<double> row;
    for (const auto& [target, probability] : own.next) {
      rows.targets.push_back(shape.node_of.at(target));
      row.push_back(probability);
    }
    row.push_back(own.end.value_or(0));
    rows.next = add(row, row.size());
  }

  shape.first_emission = parameters.size();
  std::unordered_map<std::string, std::size_t> shared_index;
  for (const auto& [name, emission] : defined.emissions) {
    shared_index.emplace(name, shape.shared_rows.size());
    shape.shared_rows.push_back(add(emission.rows, shape.letters.size()));
  }
  for (std::size_t i = 0; i < shape.size(); ++i) {
    state_rows& rows = shape.rows[i];
    const auto* emission = std::get_if<emission_definition>(&defined.states[i].emit);
    if (const std::vector<double>* own = own_rows(defined.states[i])) {
      rows.emit = add(*own, shape.letters.size());
      rows.emit_size = own->size();
    } else if (const auto* shared = std::get_if<shared_emission>(&defined.states[i].emit)) {
      emission = &defined.emissions[shared_index.at(shared->name)].second;
      rows.emit = shape.shared_rows[shared_index.at(shared->name)];
      rows.emit_size = emission->rows.size();
    }
    if (emission) rows.order = emission->order;
  }

  shape.first_length = parameters.size();
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const auto& length = defined.states[i].length;
    if (std::holds_alternative<std::monostate>(length)) continue;
    const auto* shaped = std::get_if<shaped_length>(&length);
    const std::vector<double> row =
        shaped ? row_of(*shaped) : std::get<std::vector<double>>(length);
    shape.rows[i].length = add(row, row.size());
    shape.rows[i].length_size = row.size();
  }
  shape.parameter_count = parameters.size();
  return parameters;
}

definition definition_at(const model_structure& shape, std::span<const double> parameters) {
  definition defined = shape.defined;
  const auto fill = [&](std::vector<double>& rows, std::size_t first) {
    std::ranges::copy(parameters.subspan(first, rows.size()), rows.begin());
  };
  for (std::size_t k = 0; k < defined.emissions.size(); ++k)
    fill(defined.emissions[k].second.rows, shape.shared_rows[k]);
  for (std::size_t i = 0; i < shape.size(); ++i) {
    state_definition& own = defined.states[i];
    const state_rows& rows = shape.rows[i];
    own.start = parameters[model::start_at(i)];
    for (std::size_t k = 0; k < own.next.size(); ++k)
      own.next[k].second = parameters[rows.next + k];
    if (shape.has_end) own.end = parameters[rows.end()];
    if (std::vector<double>* emitted = own_rows(own)) fill(*emitted, rows.emit);
    if (auto* table = std::get_if<std::vector<double>>(&own.length)) fill(*table, rows.length);
    if (auto* shaped = std::get_if<shaped_length>(&own.length))
      *shaped = with_row(*shaped, parameters.subspan(rows.length));
  }
  return defined;
}

void round_lengths(const model_structure& shape, std::span<double> parameters) {
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const auto* shaped = std::get_if<shaped_length>(&shape.defined.states[i].length);
    if (!shaped) continue;
    const std::span<double> row = parameters.subspan(shape.rows[i].length);
    std::ranges::copy(row_of(with_row(*shaped, row)), row.begin());
  }
}

std::vector<std::size_t> entries_of(const model_structure& shape, std::string_view reference) {
  if (reference == "next") return consecutive(shape.size(), shape.first_emission - shape.size());
  if (reference == "emit")
    return consecutive(shape.first_emission, shape.first_length - shape.first_emission);
  std::vector<std::size_t> places;
  const auto add = [&](std::size_t i, std::string_view key) {
    std::ranges::copy(entries_of_state(shape, i, key), std::back_inserter(places));
  };
  std::size_t dot = reference.find('.');
  for (std::size_t i = 0; i < shape.size() && dot > reference.size(); ++i) add(i, reference);
  // A name may hold dots too.
  for (; dot < reference.size(); dot = reference.find('.', dot + 1)) {
    const auto named = shape.node_of.find(std::string(reference.substr(0, dot)));
    if (named != shape.node_of.end() && named->second < shape.size())
      add(named->second, reference.substr(dot + 1));
  }
  return places;
}

}  // namespace dnadice::hmm
