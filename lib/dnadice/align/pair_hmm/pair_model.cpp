#include "dnadice/align/pair_hmm/pair_model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "dnadice/support/error.hpp"

namespace dnadice::align {
namespace {

constexpr auto& state_names = pair_model::state_names;
constexpr std::string_view base_names = "ACGT";

/// Each place's full reference, as "match.next.deletion".
std::array<std::string, pair_model::size> place_names() {
  std::array<std::string, pair_model::size> names;
  for (const grid::state from : grid::all_states) {
    names[pair_model::next_at(from, pair_model::end)] = fmt::format("{}.end", state_names[from]);
    for (const grid::state to : grid::all_states)
      names[pair_model::next_at(from, to)] =
          fmt::format("{}.next.{}", state_names[from], state_names[to]);
  }
  for (std::size_t a = 0; a < 4; ++a) {
    names[pair_model::inserted_at(a)] = fmt::format("insertion.emit.{}", base_names[a]);
    names[pair_model::deleted_at(a)] = fmt::format("deletion.emit.{}", base_names[a]);
    for (std::size_t b = 0; b < 4; ++b)
      names[pair_model::pair_at(a, b)] =
          fmt::format("match.emit.{}.{}", base_names[a], base_names[b]);
  }
  return names;
}

void read_next(const model_value& state, std::span<double> row) {
  state.allow_only({"next", "end", "emit"});
  const model_value next = state["next"];
  next.allow_only({state_names[0], state_names[1], state_names[2]});
  for (const grid::state to : grid::all_states) {
    if (const auto value = next.find(state_names[to])) row[to] = value->probability();
  }
  if (const auto value = state.find("end")) row[pair_model::end] = value->probability();
  next.normalise(row, state.find("end") ? "next and end" : "next");
}

void read_paired_bases(const model_value& emit, std::span<double> pairs) {
  emit.allow_only({"A", "C", "G", "T"});
  for (std::size_t a = 0; a < 4; ++a) {
    const model_value row = emit[base_names.substr(a, 1)];
    const std::vector<model_value> items = row.items();
    if (items.size() != 4) row.fail(fmt::format("expected 4 probabilities, not {}", items.size()));
    for (std::size_t b = 0; b < 4; ++b) pairs[4 * a + b] = items[b].probability();
  }
  emit.normalise(pairs, "the 16 pairs together");
}

std::vector<std::string> read_pair_references(const model_value& list) {
  std::vector<std::string> references;
  for (const model_value& item : list.items()) {
    if (pair_model::entries(references.emplace_back(item.text())).empty())
      item.fail(fmt::format(R"('{}' names nothing; expected one like "emit" or "match.next")",
                            item.text()));
  }
  return references;
}

std::string format_pair_references(const std::vector<std::string>& references) {
  return fmt::format("[\"{}\"]", fmt::join(references, "\", \""));
}

}  // namespace

std::vector<std::size_t> pair_model::entries(std::string_view reference) {
  static const std::array<std::string, size> names = place_names();
  const bool every_state = reference.find('.') == std::string_view::npos;
  const std::string prefix = std::string(reference) + '.';
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < size; ++place) {
    const std::size_t skipped = every_state ? names[place].find('.') + 1 : 0;
    const auto names_it = [&](const std::string& name) {
      return (name.substr(skipped) + '.').starts_with(prefix);
    };
    // A state's `next` is its whole row, with the `end`.
    const bool is_end = names[place].ends_with(".end");
    if (names_it(names[place]) ||
        (is_end && prefix.ends_with("next.") && names_it(names[place - 1])))
      places.push_back(place);
  }
  return places;
}

pair_model::pair_model(std::span<const double> probabilities) {
  if (probabilities.size() != size)
    throw error("a pair HMM has {} probabilities, not {}", size, probabilities.size());
  std::ranges::copy(probabilities, probabilities_.begin());
  std::size_t first = 0;
  for (const std::size_t length : row_sizes) {
    const std::span<const double> row = probabilities.subspan(first, length);
    if (std::ranges::min(row) < 0 || !(std::abs(std::reduce(row.begin(), row.end()) - 1) < 1e-6))
      throw error("the row of {} is not a set of probabilities that sum to 1",
                  place_names()[first]);
    first += length;
  }
}

pair_model pair_model::with(std::span<const double> probabilities) const {
  pair_model changed(probabilities);
  changed.freeze = freeze;
  changed.tie = tie;
  return changed;
}

bool is_pair_model(const model_value& file) { return file["kind"].text() == "pair"; }

pair_model read_pair_model(const model_value& file) {
  if (!is_pair_model(file))
    file["kind"].fail("expected \"pair\"; the built-in model 'pair' is one");
  file.allow_only(
      {"format", "kind", "freeze", "tie", state_names[0], state_names[1], state_names[2]});
  std::array<double, pair_model::size> all{};
  for (const grid::state from : grid::all_states)
    read_next(file[state_names[from]], std::span(all).subspan(pair_model::next_at(from, 0), 4));
  read_paired_bases(file["match"]["emit"], std::span(all).subspan(pair_model::pair_at(0, 0), 16));
  std::ranges::copy(file["insertion"]["emit"].distribution(4), &all[pair_model::inserted_at(0)]);
  std::ranges::copy(file["deletion"]["emit"].distribution(4), &all[pair_model::deleted_at(0)]);
  pair_model model(all);
  if (const auto freeze = file.find("freeze")) model.freeze = read_pair_references(*freeze);
  if (const auto tie = file.find("tie")) {
    for (const model_value& group : tie->items()) model.tie.push_back(read_pair_references(group));
  }
  return model;
}

std::string format_pair_model(const pair_model& model) {
  const auto four_from = [&](std::size_t place) {
    return toml_array(model.probabilities().subspan(place, 4));
  };
  std::string text = "format = 1\nkind = \"pair\"\n";
  if (!model.freeze.empty())
    text += fmt::format("freeze = {}\n", format_pair_references(model.freeze));
  if (!model.tie.empty()) {
    text += "tie = [\n";
    for (const auto& group : model.tie) text += "  " + format_pair_references(group) + ",\n";
    text += "]\n";
  }
  for (const grid::state from : grid::all_states) {
    std::vector<std::string> moves;
    for (const grid::state to : grid::all_states) {
      if (model.next(from, to) > 0)
        moves.push_back(fmt::format("{} = {}", state_names[to], toml_number(model.next(from, to))));
    }
    text += fmt::format("\n[{}]\nnext = {{ {} }}\n", state_names[from], fmt::join(moves, ", "));
    if (const double ending = model.next(from, pair_model::end); ending > 0)
      text += fmt::format("end = {}\n", toml_number(ending));
    if (from != grid::match) {
      text += fmt::format("emit = {}\n",
                          four_from(from == grid::insertion ? pair_model::inserted_at(0)
                                                            : pair_model::deleted_at(0)));
      continue;
    }
    for (std::size_t a = 0; a < 4; ++a)
      text += fmt::format("emit.{} = {}\n", base_names[a], four_from(pair_model::pair_at(a, 0)));
  }
  return text;
}

scores to_scores(const pair_model& model) {
  // What cannot happen costs as much as a chance of 1e-13.
  const auto hundredths = [](double p) { return 100 * std::max(std::log(p), -30.0); };
  const auto move = [&](grid::state from, grid::state to) {
    return hundredths(model.next(from, to));
  };
  const double stay = move(grid::match, grid::match);
  double space = 0;
  double gap = 0;
  for (const grid::state side : {grid::insertion, grid::deletion}) {
    space -= move(side, side) / 2;
    gap -= (move(grid::match, side) + move(side, grid::match) - stay - move(side, side)) / 2;
  }
  scores result{.space = std::llround(space), .gap = std::llround(gap)};
  for (std::size_t a = 0; a < 4; ++a) {
    for (std::size_t b = 0; b < 4; ++b) {
      result.pair[a][b] =
          std::llround(stay + hundredths(model.pair(a, b)) - hundredths(model.inserted(a)) -
                       hundredths(model.deleted(b)));
    }
  }
  result.complete_from_bases();
  return result;
}

}  // namespace dnadice::align
