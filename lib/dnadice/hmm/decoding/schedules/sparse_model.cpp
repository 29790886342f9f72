#include "dnadice/hmm/decoding/schedules/sparse_model.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "dnadice/hmm/decoding/tags.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice::hmm {
namespace {

/// A silent state is copied for each tag that a path may have had last. It keeps for itself the
/// paths that have read no letter.
void charge_changes(automaton& moves, std::span<const std::uint16_t> tag_of, double charge) {
  const std::vector<automaton::edge> edges = std::exchange(moves.edges, {});
  std::vector<std::map<std::uint16_t, std::uint32_t>> copies(moves.size());
  const auto leave = [&](std::uint32_t state, std::uint32_t copy, std::uint16_t tag) {
    for (auto [from, to, weight] :
         std::ranges::equal_range(edges, state, {}, &automaton::edge::from)) {
      if (to != outside && tag != tags::none && moves.is_silent(to)) {
        to = copies[to].try_emplace(tag, moves.size()).first->second;
        if (to == moves.size()) moves.columns.push_back(automaton::no_column);
      } else if (to != outside && tag != tags::none && tag != tag_of[to]) {
        weight = arithmetic::on_grid(weight) + arithmetic::on_grid(charge);
      }
      moves.edges.push_back({copy, to, weight});
    }
  };
  leave(outside, outside, tags::none);
  for (std::uint32_t state = 0; state < tag_of.size(); ++state) leave(state, state, tag_of[state]);
  for (const std::uint32_t state : std::vector(moves.silent)) {
    for (const auto& [tag, copy] : copies[state]) {
      moves.silent.push_back(copy);
      leave(state, copy, tag);
    }
  }
}

}  // namespace

sparse_model::sparse_model(const model& hmm, const layout& job)
    : job_(job), constraints_(job.constraints) {
  const alphabet& read_in = job.source->alphabet;
  if (hmm.alphabet().symbols != read_in.symbols)
    throw error("the sequence was not read in the model's alphabet");
  std::map<std::pair<std::size_t, bool>, std::vector<std::size_t>> by_context;
  for (std::size_t table = 0; table < hmm.tables().size(); ++table)
    by_context[{hmm.tables()[table].order, hmm.tables()[table].looks_ahead}].push_back(table);

  constexpr std::size_t most_entries = 1 << 27;
  std::vector<std::uint32_t> column_of(hmm.tables().size());
  for (std::uint32_t column = 0; const auto& [context, tables] : by_context) {
    groups_.push_back({context_reader(job, context.first, context.second), tables});
    for (const std::size_t table : tables) column_of[table] = column++;
    if (groups_.back().reader.symbol_count() * tables.size() <= most_entries) continue;
    throw error(
        "{} kinds of letter in context need a table of over {} MB; use a model of lower order, or "
        "replace the ambiguous letters",
        groups_.back().reader.symbol_count(), most_entries * sizeof(double) >> 20);
  }
  for (const state& each : hmm.states())
    columns_.push_back(each.silent() ? automaton::no_column : column_of[each.table]);
  for (const contig& chain : job.chains) source_.chains.push_back({chain.first, chain.length});
  source_.read = [this](std::size_t table, std::uint64_t first, std::span<std::uint32_t> symbols) {
    table < groups_.size() ? groups_[table].reader.read(first, symbols)
                           : read_constraints(first, symbols);
  };
}

void sparse_model::read_constraints(std::uint64_t first, std::span<std::uint32_t> kinds) const {
  const std::span<const constrained_span> spans = job_.constraints;
  const auto end_of = [](const constrained_span& span) { return span.first + span.length; };
  const std::uint64_t end = first + kinds.size();
  std::ranges::fill(kinds, 0);
  for (std::size_t k = std::ranges::upper_bound(spans, first, {}, end_of) - spans.begin();
       k < spans.size() && spans[k].first < end; ++k) {
    const std::uint64_t from = std::max(first, spans[k].first);
    std::fill_n(&kinds[from - first], std::min(end, end_of(spans[k])) - from,
                constraints_.of_spans[k]);
  }
}

automaton sparse_model::moves(const model& hmm, const log_bias& bias) const {
  automaton result{columns_, {}, hmm.silent_states(), hmm.has_end()};
  for (std::size_t index = 0; index < hmm.edges().size(); ++index) {
    const auto [from, to] = hmm.edges()[index];
    double weight = std::log(hmm.weights()[index]);
    // Each term goes on the grid alone, as it does in a word table.
    if (!bias.states.empty() && to != outside && !result.is_silent(to))
      weight = arithmetic::on_grid(weight) + arithmetic::on_grid(bias.states[to]);
    result.edges.push_back({from, to, weight});
  }
  if (bias.change != 0) charge_changes(result, tags(hmm).of_states, bias.change);
  if (job_.constraints.empty()) return result;
  for (const std::size_t label : hmm.label_of_states())
    result.masks.push_back(label == absent ? automaton::no_column : hmm.tables().size() + label);
  return result;
}

/// Calls `visit(symbol, column, entries that fit, the first of the column's table)`.
void sparse_model::for_entries(const model& hmm, std::size_t group, const auto& visit) const {
  const auto& [reader, tables] = groups_[group];
  const std::vector<emission_table>& all = hmm.tables();
  fitting_emissions fitting;
  for (std::size_t symbol = 0; symbol < reader.symbol_count(); ++symbol) {
    reader.find(symbol, fitting);
    for (std::size_t column = 0; column < tables.size(); ++column)
      visit(symbol, column, fitting, all[tables[column]].first);
  }
}

std::vector<weight_table> sparse_model::tables(const model& hmm) const {
  std::vector<weight_table> result;
  for (std::size_t group = 0; group < groups_.size(); ++group) {
    weight_table& table = result.emplace_back(weight_table{groups_[group].tables.size(), {}});
    table.weights.reserve(table.columns * groups_[group].reader.symbol_count());
    for_entries(hmm, group, [&](auto, auto, const fitting_emissions& fitting, std::size_t first) {
      table.weights.push_back(fitting.probability(&hmm.weights()[first]));
    });
  }
  if (job_.constraints.empty()) return result;
  weight_table& masks = result.emplace_back(weight_table{hmm.labels().size(), {}});
  for (std::size_t kind = 0; kind < constraints_.kinds.size(); ++kind) {
    for (std::size_t label = 0; label < masks.columns; ++label)
      masks.weights.push_back(constraints_.weight(kind, label));
  }
  return result;
}

void sparse_model::add_uses(const model& hmm, const sparse_counts& counts,
                            std::span<double> uses) const {
  std::ranges::transform(counts.edges, uses, uses.begin(), std::plus());
  for (std::size_t group = 0; group < groups_.size(); ++group) {
    const std::size_t pitch = pitch_for(groups_[group].tables.size());
    for_entries(hmm, group,
                [&](std::size_t symbol, std::size_t column, const fitting_emissions& fitting,
                    std::size_t first) {
                  fitting.share_out(&hmm.weights()[first],
                                    counts.tables[group][symbol * pitch + column], &uses[first]);
                });
  }
}

void sparse_model::for_rows(std::span<const weight_table> tables, const contig& letters,
                            const std::function<void(std::span<double>)>& visit) const {
  const std::size_t states = columns_.size();
  const std::uint64_t most = std::min<std::uint64_t>(letters.length, 16 + 2048 / states);
  std::vector<double> rows(most * states, 1);
  std::vector<std::uint32_t> symbols;
  for (std::uint64_t done = 0; done < letters.length; done += most) {
    check_stop();
    symbols.resize(std::min(most, letters.length - done));
    for (std::size_t group = 0, first_column = 0; group < groups_.size(); ++group) {
      const weight_table& table = tables[group];
      groups_[group].reader.read(letters.first + done, symbols);
      for (std::size_t state = 0; state < states; ++state) {
        const std::size_t column = columns_[state] - first_column;
        for (std::size_t t = 0; t < symbols.size() && column < table.columns; ++t)
          rows[t * states + state] = table.weights[symbols[t] * table.columns + column];
      }
      first_column += table.columns;
    }
    visit(std::span(rows).first(symbols.size() * states));
  }
}

}  // namespace dnadice::hmm
