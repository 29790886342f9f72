#include "dnadice/align/pair_hmm/pair_model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace dnadice::align {
namespace {

constexpr grid::by_state<std::string_view> state_names{"match", "insertion", "deletion"};
constexpr std::string_view base_names = "ACGT";

std::array<double, 4> read_next(const model_value& state) {
  state.allow_only({"next", "end", "emit"});
  const model_value next = state["next"];
  next.allow_only({state_names[0], state_names[1], state_names[2]});
  std::array<double, 4> row{};
  for (const grid::state to : grid::all_states) {
    if (const auto value = next.find(state_names[to])) row[to] = value->probability();
  }
  if (const auto value = state.find("end")) row[pair_model::end] = value->probability();
  next.normalise(row, state.find("end") ? "next and end" : "next");
  return row;
}

std::array<double, 16> read_pairs(const model_value& emit) {
  emit.allow_only({"A", "C", "G", "T"});
  std::array<double, 16> pairs{};
  for (std::size_t a = 0; a < 4; ++a) {
    const model_value row = emit[base_names.substr(a, 1)];
    const std::vector<model_value> items = row.items();
    if (items.size() != 4) row.fail(fmt::format("expected 4 probabilities, not {}", items.size()));
    for (std::size_t b = 0; b < 4; ++b) pairs[4 * a + b] = items[b].probability();
  }
  emit.normalise(pairs, "the 16 pairs together");
  return pairs;
}

}  // namespace

bool is_pair_model(const model_value& file) { return file["kind"].text() == "pair"; }

pair_model read_pair_model(const model_value& file) {
  if (!is_pair_model(file))
    file["kind"].fail("expected \"pair\"; the built-in model 'pair' is one");
  file.allow_only({"format", "kind", state_names[0], state_names[1], state_names[2]});
  pair_model model;
  for (const grid::state from : grid::all_states)
    model.next[from] = read_next(file[state_names[from]]);
  model.pairs = read_pairs(file["match"]["emit"]);
  std::ranges::copy(file["insertion"]["emit"].distribution(4), model.inserted.begin());
  std::ranges::copy(file["deletion"]["emit"].distribution(4), model.deleted.begin());
  return model;
}

std::string format_pair_model(const pair_model& model) {
  std::string text = fmt::format("format = {}\nkind = \"pair\"\n", model_format);
  for (const grid::state from : grid::all_states) {
    const std::array<double, 4>& row = model.next[from];
    std::vector<std::string> moves;
    for (const grid::state to : grid::all_states) {
      if (row[to] > 0)
        moves.push_back(fmt::format("{} = {}", state_names[to], toml_number(row[to])));
    }
    text += fmt::format("\n[{}]\nnext = {{ {} }}\n", state_names[from], fmt::join(moves, ", "));
    if (row[pair_model::end] > 0)
      text += fmt::format("end = {}\n", toml_number(row[pair_model::end]));
    if (from != grid::match) {
      text += fmt::format("emit = {}\n",
                          toml_array(from == grid::insertion ? model.inserted : model.deleted));
      continue;
    }
    for (std::size_t a = 0; a < 4; ++a)
      text += fmt::format("emit.{} = {}\n", base_names[a],
                          toml_array(std::span(model.pairs).subspan(4 * a, 4)));
  }
  return text;
}

scores to_scores(const pair_model& model) {
  // What cannot happen costs as much as a chance of 1e-13.
  const auto hundredths = [](double p) { return 100 * std::max(std::log(p), -30.0); };
  const auto move = [&](grid::state from, grid::state to) {
    return hundredths(model.next[from][to]);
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
          std::llround(stay + hundredths(model.pairs[4 * a + b]) - hundredths(model.inserted[a]) -
                       hundredths(model.deleted[b]));
    }
  }
  result.complete_from_bases();
  return result;
}

}  // namespace dnadice::align
