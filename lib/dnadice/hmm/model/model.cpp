#include "dnadice/hmm/model.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "dnadice/hmm/model/structure.hpp"

namespace dnadice::hmm {
namespace {

definition with_every_move(const std::vector<state>& states, std::size_t order,
                           std::span<const double> rows, alphabet symbols) {
  const std::size_t size = states.size();
  const double table = std::pow(symbols.size(), order + 1);
  const double needed = static_cast<double>(size) * (static_cast<double>(size) + 2 + table);
  if (static_cast<double>(rows.size()) != needed) {
    throw error("{} states of order {} need {:.0f} probabilities, not {}", size, order, needed,
                rows.size());
  }
  const auto take = [&](std::size_t count) {
    return std::exchange(rows, rows.subspan(count)).first(count);
  };
  definition defined{std::move(symbols)};
  for (const state& each : states) defined.states.push_back({each.name, each.label, take(1)[0]});
  for (state_definition& own : defined.states) {
    for (const state& target : states) own.next.emplace_back(target.name, take(1)[0]);
    if (const double end = take(1)[0]; end != 0) own.end = end;
  }
  for (state_definition& own : defined.states) {
    const std::span<const double> emitted = take(static_cast<std::size_t>(table));
    own.emit = emission_definition{order, {emitted.begin(), emitted.end()}};
  }
  return defined;
}

/// Each row's estimate from its counts and `weight` more, which are shared out as the estimate for
/// the next shorter context. Without context, one count is added to each symbol.
std::vector<double> lower_estimate(std::span<const double> counts, std::size_t width,
                                   double weight) {
  std::vector<double> rows(counts.size() / width);
  for (std::size_t at = 0; at < counts.size(); ++at) rows[at % rows.size()] += counts[at];
  const std::vector<double> prior =
      rows.size() > width ? lower_estimate(rows, width, weight) : std::vector{1 / weight};
  for (std::size_t at = 0; at < rows.size(); ++at) rows[at] += weight * prior[at % prior.size()];
  for (auto row = rows.begin(); row != rows.end(); row += static_cast<std::ptrdiff_t>(width)) {
    const double sum = std::accumulate(row, row + static_cast<std::ptrdiff_t>(width), 0.0);
    std::for_each_n(row, width, [&](double& count) { count /= sum; });
  }
  return rows;
}

}  // namespace

model::model(hmm::definition defined) {
  const auto shape = std::make_shared<model_structure>(std::move(defined));
  check_definition(*shape);
  std::vector<double> parameters = lay_out_parameters(*shape);
  check_references(*shape);
  expand(*shape);
  drop_forbidden(*shape, parameters);
  structure_ = shape;
  *this = with_parameters(std::move(parameters));
}

model::model(const std::vector<state>& states, std::size_t order, const std::vector<double>& rows,
             dnadice::alphabet symbols)
    : model(with_every_move(states, order, rows, std::move(symbols))) {}

model model::with_parameters(std::vector<double> parameters) const {
  const model_structure& shape = *structure_;
  if (parameters.size() != shape.parameter_count)
    throw error("the model has {} parameters, not {}", shape.parameter_count, parameters.size());
  std::size_t first = 0;
  for (const std::size_t size : shape.row_sizes) {
    const std::string fault = fault_of_row(std::span(parameters).subspan(first, size));
    if (!fault.empty()) throw error("parameters {} to {}: {}", first, first + size - 1, fault);
    first += size;
  }
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const state_rows& rows = shape.rows[i];
    if (!shape.has_end && parameters[rows.end()] > 0) shape.fail(i, "end", "the model has no end");
    const auto* lengths = std::get_if<std::vector<double>>(&shape.defined.states[i].length);
    for (std::size_t k = 0; lengths && k < lengths->size(); ++k) {
      if ((*lengths)[k] == 0 && parameters[rows.length + k] > 0)
        shape.fail(i, "length", "a length that is defined as impossible stays so");
    }
  }
  round_lengths(shape, parameters);
  std::vector<double> weights = weights_at(shape, parameters);
  model result = *this;
  result.values_ = std::make_shared<values>(values{std::move(parameters), std::move(weights)});
  return result;
}

definition model::definition() const { return definition_at(*structure_, parameters()); }
const alphabet& model::alphabet() const { return structure_->defined.alphabet; }
const std::vector<state>& model::states() const { return structure_->states; }
const std::vector<edge>& model::edges() const { return structure_->edges; }
const std::vector<emission_table>& model::tables() const { return structure_->tables; }
const std::vector<std::uint32_t>& model::silent_states() const { return structure_->silent_states; }
bool model::has_end() const { return structure_->has_end; }
std::size_t model::order() const { return structure_->order; }
const std::vector<std::string>& model::labels() const { return structure_->labels; }
const std::vector<std::size_t>& model::label_of_states() const {
  return structure_->label_of_states;
}
const std::vector<std::size_t>& model::row_sizes() const { return structure_->row_sizes; }
const std::vector<std::string>& model::freeze() const { return structure_->defined.freeze; }
const std::vector<std::vector<std::string>>& model::tie() const { return structure_->defined.tie; }

std::optional<double> model::setting(std::string_view key) const {
  for (const auto& [name, value] : structure_->defined.settings) {
    if (name == key) return std::visit([](double number) { return number; }, value);
  }
  return std::nullopt;
}

double model::next(std::size_t i, std::size_t j) const {
  const auto ends = [](const edge& each) {
    return std::pair<std::size_t, std::size_t>(each.from, each.to);
  };
  const auto found = std::ranges::equal_range(edges(), std::pair(i, j), {}, ends);
  return found.empty() ? 0 : weights()[found.begin() - edges().begin()];
}

double model::emit(std::size_t i, std::size_t context, std::size_t symbol) const {
  const emission_table& table = tables().at(states().at(i).table);
  const spelling& letters = structure_->letters;
  return weights().at(table.first + context % letters.words(table.order) * letters.size() + symbol);
}

std::size_t model::label_index(std::string_view label) const {
  const auto found = std::ranges::find(labels(), label);
  if (found == labels().end())
    throw error("the model has no label '{}'; it has {}", label, fmt::join(labels(), ", "));
  return found - labels().begin();
}

std::vector<double> model::parameter_counts(std::span<const double> uses) const {
  if (uses.size() != weights().size())
    throw error("the model has {} weights, not {}", weights().size(), uses.size());
  return counts_of_uses(*structure_, parameters(), uses);
}

std::vector<double> model::smoothing(std::span<const double> counts) const {
  const model_structure& shape = *structure_;
  std::vector<double> pseudocounts;
  const auto smooth = [&](const emission_definition& table, std::size_t first) {
    if (table.smooth == 0 || table.order == 0) return;
    pseudocounts.resize(counts.size());
    const std::vector<double> lower = lower_estimate(counts.subspan(first, table.rows.size()),
                                                     shape.letters.size(), table.smooth);
    for (std::size_t at = 0; at < table.rows.size(); ++at) {
      if (parameters()[first + at] > 0)
        pseudocounts[first + at] = table.smooth * lower[at % lower.size()];
    }
  };
  for (std::size_t k = 0; k < shape.shared_rows.size(); ++k)
    smooth(shape.defined.emissions[k].second, shape.shared_rows[k]);
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (const auto* own = std::get_if<emission_definition>(&shape.defined.states[i].emit))
      smooth(*own, shape.rows[i].emit);
  }
  return pseudocounts;
}

std::size_t model::next_at(std::size_t i, std::size_t j) const { return structure_->next_at(i, j); }
std::size_t model::end_at(std::size_t i) const { return structure_->rows[i].end(); }
std::size_t model::emit_at(std::size_t i, std::size_t context, std::size_t symbol) const {
  const std::size_t first = structure_->rows[i].emit;
  return first == absent ? absent : first + context * structure_->letters.size() + symbol;
}

std::vector<std::size_t> model::entries(std::string_view reference) const {
  return entries_of(*structure_, reference);
}

}  // namespace dnadice::hmm
