#include "dnadice/hmm/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "dnadice/support/error.hpp"

namespace dnadice::hmm {
namespace {

std::vector<std::size_t> consecutive(std::size_t first, std::size_t count) {
  std::vector<std::size_t> places(count);
  std::iota(places.begin(), places.end(), first);
  return places;
}

std::vector<std::size_t> entries_of_state(const model& hmm, std::size_t i, std::string_view key) {
  if (key == "start") return {hmm.start_at(i)};
  if (key == "end") return {hmm.end_at(i)};
  if (key == "next") return consecutive(hmm.next_at(i, 0), hmm.size() + 1);
  if (key == "emit") return consecutive(hmm.emit_at(i, 0), hmm.contexts() * 4);
  for (std::size_t j = 0; j < hmm.size() && key.starts_with("next."); ++j) {
    if (key.substr(5) == hmm.states[j].name) return {hmm.next_at(i, j)};
  }
  for (std::size_t context = 0; context < hmm.contexts() && key.starts_with("emit."); ++context) {
    const std::string row = hmm.order == 0 ? "emit" : "emit." + hmm.context_name(context);
    if (key == row) return consecutive(hmm.emit_at(i, context), 4);
    for (std::size_t base = 0; base < 4 && key.starts_with(row); ++base) {
      if (key == row + '.' + "ACGT"[base]) return {hmm.emit_at(i, context, base)};
    }
  }
  return {};
}

}  // namespace

model::model(std::vector<state> states, std::size_t order)
    : states(std::move(states)), order(order) {
  if (size() < 1 || size() > most_states || order > highest_order) {
    throw error("a model has 1 to {} states, and an order of 0 to {}", most_states, highest_order);
  }
  probabilities.resize(emit_at(size(), 0));
}

std::vector<std::size_t> model::row_sizes() const {
  std::vector<std::size_t> sizes{size()};
  sizes.insert(sizes.end(), size(), size() + 1);
  sizes.insert(sizes.end(), size() * contexts(), 4);
  return sizes;
}

std::string model::context_name(std::size_t context) const {
  std::string letters;
  for (std::size_t back = order; back-- > 0;) letters += "ACGT"[context >> (2 * back) & 3U];
  return letters;
}

std::vector<std::string> model::labels() const {
  std::vector<std::string> distinct;
  for (const state& each : states) {
    if (std::ranges::find(distinct, each.label) == distinct.end()) distinct.push_back(each.label);
  }
  return distinct;
}

std::vector<std::size_t> model::label_of_states() const {
  const std::vector<std::string> distinct = labels();
  std::vector<std::size_t> indices(size());
  for (std::size_t i = 0; i < size(); ++i)
    indices[i] = std::ranges::find(distinct, states[i].label) - distinct.begin();
  return indices;
}

std::size_t model::label_index(std::string_view label) const {
  const std::vector<std::string> distinct = labels();
  const auto found = std::ranges::find(distinct, label);
  if (found == distinct.end())
    throw error("the model has no label '{}'; it has {}", label, fmt::join(distinct, ", "));
  return found - distinct.begin();
}

std::vector<std::size_t> model::entries(std::string_view reference) const {
  const bool every_state = reference.find('.') == std::string_view::npos;
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < size(); ++i) {
    const std::string prefix = every_state ? "" : states[i].name + '.';
    if (!reference.starts_with(prefix)) continue;
    const std::vector<std::size_t> own =
        entries_of_state(*this, i, reference.substr(prefix.size()));
    places.insert(places.end(), own.begin(), own.end());
  }
  return places;
}

model reordered(const model& source, const std::vector<std::size_t>& order) {
  model result = source;
  for (std::size_t i = 0; i < order.size(); ++i) {
    result.states[i] = source.states[order[i]];
    result.probabilities[result.start_at(i)] = source.start(order[i]);
    result.probabilities[result.end_at(i)] = source.end(order[i]);
    for (std::size_t j = 0; j < order.size(); ++j)
      result.probabilities[result.next_at(i, j)] = source.next(order[i], order[j]);
    std::copy_n(&source.probabilities[source.emit_at(order[i], 0)], source.contexts() * 4,
                &result.probabilities[result.emit_at(i, 0)]);
  }
  return result;
}

}  // namespace dnadice::hmm
