#include "dnadice/hmm/training/starting_model.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "dnadice/em/shards.hpp"
#include "dnadice/hmm/describe.hpp"
#include "dnadice/hmm/train.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::hmm {
namespace {

/// The genome's letters after each context.
std::vector<double> word_frequencies(const genome& source, std::size_t order) {
  std::vector<double> rows{1, 1, 0};
  rows.resize(rows.size() + (std::size_t{4} << (2 * order)), 0.25);
  const model plain = train(model({{"all", "all"}}, order, rows), source,
                            {.method = method::baum_welch, .iterations = 1})
                          .fitted;
  return {&plain.parameters()[plain.emit_at(0)], std::to_address(plain.parameters().end())};
}

model gc_ladder(const std::vector<state>& states, std::size_t order,
                const std::vector<double>& frequencies, double mean_length, std::uint64_t seed) {
  const std::size_t size = states.size();
  const auto others = static_cast<double>(std::max<std::size_t>(1, size - 1));
  std::vector<double> rows(size, 1);
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < size; ++j) rows.push_back(i == j ? mean_length : 1 / others);
    rows.push_back(0);
  }
  std::vector<std::size_t> emissions;
  for (std::size_t i = 0; i < size; ++i) {
    const double gc_factor = std::exp(static_cast<double>(i) / others - 0.5);
    for (std::size_t at = 0; at < frequencies.size(); ++at) {
      emissions.push_back(rows.size());
      rows.push_back(frequencies[at] * (at % 4 == 1 || at % 4 == 2 ? gc_factor : 1));
    }
  }
  random_numbers random(seed);
  em::perturb(rows, emissions, 0.1, random);
  std::vector<std::size_t> row_sizes(1 + size, size + 1);
  row_sizes[0] = size;
  row_sizes.resize(row_sizes.size() + emissions.size() / 4, 4);
  em::normalise_rows(rows, row_sizes);
  return {states, order, rows};
}

}  // namespace

std::vector<model> starting_models(const genome& source, std::size_t fewest, std::size_t most,
                                   std::size_t order, std::vector<std::string> labels,
                                   std::uint64_t seed) {
  if (fewest < 1 || fewest > most || most > em::most_dense_states || order > highest_order) {
    throw usage_error("training makes models of 1 to {} states, and an order of 0 to {}",
                      em::most_dense_states, highest_order);
  }
  if (!source.alphabet.is_dna()) throw usage_error("only for DNA does training make its own model");
  if (fewest < labels.size()) {
    throw error(remedy{"label", "gives every line one label"},
                "{} labels need as many states, not {}", labels.size(), fewest);
  }
  // With one label alone, the unlabelled bases could have no other.
  if (labels.size() == 1) labels = {labels[0], labels[0] == "other" ? "rest" : "other"};
  const std::vector<double> frequencies = word_frequencies(source, order);
  const double mean_length = std::clamp(
      static_cast<double>(source.bases.size()) / static_cast<double>(source.contigs.size()), 10.0,
      1000.0);
  std::vector<model> models;
  for (std::vector<state> states; states.size() < most;) {
    const std::string name = fmt::format("s{}", states.size() + 1);
    states.push_back({name, labels.empty() ? name : labels[states.size() % labels.size()]});
    if (states.size() >= fewest)
      models.push_back(gc_ladder(states, order, frequencies, mean_length, seed));
  }
  return models;
}

model ordered_by_gc(const model& hmm) {
  std::vector<double> gc(hmm.size());
  for (std::size_t i = 0; i < hmm.size(); ++i) gc[i] = composition_of(hmm, i).gc;
  std::vector<std::size_t> order(hmm.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return gc[i]; });
  std::map<std::string, std::string> new_names;
  for (std::size_t i = 0; i < hmm.size(); ++i)
    new_names[hmm.states()[order[i]].name] = hmm.states()[i].name;
  const definition before = hmm.definition();
  definition after = before;
  for (std::size_t i = 0; i < hmm.size(); ++i) {
    state_definition& own = after.states[i] = before.states[order[i]];
    if (own.label == own.name) own.label = new_names.at(own.name);
    own.name = new_names.at(own.name);
    for (auto& [target, probability] : own.next) target = new_names.at(target);
  }
  return model(std::move(after));
}

}  // namespace dnadice::hmm
