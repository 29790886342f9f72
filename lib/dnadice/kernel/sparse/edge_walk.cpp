#include "dnadice/kernel/sparse/edge_walk.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "dnadice/semiring/log_probability.hpp"

namespace dnadice {
namespace {

/// A state is taken once all of its own links are, which never happens on a cycle.
std::vector<std::uint32_t> find_links(const automaton& moves,
                                      std::span<const std::vector<edge_walk::opening>> into,
                                      std::span<const edge_walk::opening> direct) {
  const auto is_single = [&](std::uint32_t state) {
    return !moves.is_silent(state) && into[state].size() == 1 &&
           into[state][0].from < moves.size() && direct[state].edge == edge_walk::none;
  };
  std::vector<std::uint32_t> waiting(moves.size());
  for (std::uint32_t state = 0; state < moves.size(); ++state) {
    if (is_single(state)) ++waiting[into[state][0].from];
  }
  std::vector<std::uint32_t> targets;
  for (std::uint32_t state = 0; state < moves.size(); ++state) {
    if (is_single(state) && waiting[state] == 0) targets.push_back(state);
  }
  for (std::size_t k = 0; k < targets.size(); ++k) {
    const std::uint32_t source = into[targets[k]][0].from;
    if (--waiting[source] == 0 && is_single(source)) targets.push_back(source);
  }
  return targets;
}

}  // namespace

double log_sum(std::span<const double> logarithms, arithmetic math) {
  double largest = -HUGE_VAL;
  for (const double term : logarithms) largest = std::max(largest, term);
  if (math.kind == arithmetic::tropical || std::isinf(largest)) return largest;
  double sum = 0;
  for (const double term : logarithms)
    sum += term - largest > negligible_log_ratio ? std::exp(term - largest) : 0;
  return largest + std::log(sum);
}

edge_walk::edge_walk(const automaton& moves, direction way, arithmetic math)
    : place_of(moves.size() + 1),
      ways_in(moves.size() + 1),
      math_(math),
      direct_(moves.size(), {automaton::outside, none, -HUGE_VAL}) {
  const bool forwards = way == direction::forward;
  const auto extra = static_cast<std::uint32_t>(moves.size());
  std::vector<std::vector<opening>> into(moves.size());
  for (std::uint32_t index = 0; index < moves.edges.size(); ++index) {
    auto [from, to, weight] = moves.edges[index];
    if (!forwards) std::swap(from, to);
    if (to == automaton::outside || weight == -HUGE_VAL) continue;
    if (math.kind == arithmetic::tropical) weight = arithmetic::on_grid(weight);
    if (from != automaton::outside) {
      into[to].push_back({from, index, weight});
    } else if (forwards || moves.has_end) {
      direct_[to] = {from, index, weight};
    }
  }
  std::size_t arcs = 0;
  for (std::uint32_t state = 0; state < moves.size(); ++state) {
    if (into[state].empty()) into[state].push_back({extra, none, 0});
    std::ranges::sort(into[state], {}, &opening::from);
    arcs += into[state].size();
    if (moves.is_silent(state)) continue;
    order.push_back(state);
    if (!forwards && !moves.has_end) direct_[state].log_weight = 0;
  }
  std::vector<bool> is_link(moves.size());
  if (!forwards) link_targets = find_links(moves, into, direct_);
  for (const std::uint32_t state : link_targets) is_link[state] = true;
  const auto group_of = [&](std::uint32_t state) -> group {
    const bool single = into[state].size() == 1 && !moves.is_silent(state);
    return {static_cast<std::uint32_t>(into[state].size()),
            single && into[state][0].log_weight == 0, is_link[state]};
  };
  is_complete = moves.size() > 1 && moves.silent.empty() && arcs == moves.size() * moves.size();
  if (!is_complete) {
    std::ranges::stable_sort(order, {}, [&](std::uint32_t state) {
      return std::pair(group_of(state).kind(), moves.columns[state]);
    });
  }
  emitting_count = order.size();
  order.insert(order.end(), moves.silent.begin(), moves.silent.end());
  if (!forwards) std::reverse(order.begin() + emitting_count, order.end());
  for (std::size_t k = 0; k <= order.size(); ++k)
    place_of[k < order.size() ? order[k] : extra] = k * most_lanes;

  for (auto* list : {&sources, &edges}) list->reserve(arcs);
  source_states.reserve(arcs);
  log_weights.reserve(arcs);
  for (std::uint32_t done = 0; const std::uint32_t state : order) {
    const group own = group_of(state);
    const auto arc_count = static_cast<std::uint32_t>(sources.size());
    ways_in[state] = {arc_count, arc_count - done++, own.degree, moves.is_silent(state)};
    std::vector<group>& groups = moves.is_silent(state) ? silent_groups : emitting_groups;
    if (groups.empty() || groups.back().kind() != own.kind()) groups.push_back(own);
    ++groups.back().count;
    for (const opening& arc : into[state]) {
      sources.push_back(place_of[arc.from]);
      source_states.push_back(arc.from);
      edges.push_back(arc.edge);
      log_weights.push_back(arc.log_weight);
    }
  }
  first_links.assign(link_targets.empty() ? 0 : states(), place_of[extra]);
  for (const std::uint32_t state : link_targets) {
    const std::uint32_t source = sources[ways_in[state].first_arc];
    if (first_links[source / most_lanes] == place_of[extra]) {
      first_links[source / most_lanes] = place_of[state];
    } else {
      further_links.push_back({source, place_of[state]});
    }
  }
  choose_kept_states();
  open_from_outside();
}

void edge_walk::choose_kept_states() {
  std::vector<std::uint32_t> kept_at(states(), none);
  kept_sources.assign(sources.size(), none);
  for (const std::uint32_t state : order) {
    const way_in& in = ways_in[state];
    for (std::size_t arc = in.first_arc; in.degree > 1 && arc < in.first_arc + in.degree; ++arc) {
      if (kept_at[source(arc)] == none) {
        kept_at[source(arc)] = kept.size() * most_lanes;
        kept.push_back(sources[arc]);
      }
      kept_sources[arc] = kept_at[source(arc)];
    }
  }
  if (3 * kept.size() < 2 * states()) return;
  kept_sources = sources;
  kept.resize(states() + 1);
  for (std::size_t k = 0; k < kept.size(); ++k) kept[k] = k * most_lanes;
}

void edge_walk::place_columns(const automaton& moves, std::span<const table_layout> tables,
                              std::span<std::uint32_t> places,
                              std::optional<std::size_t> first_arranged) {
  const auto column_of = [&](std::size_t target) { return moves.columns[order[target]]; };
  std::vector<std::uint32_t> table_of;
  for (std::size_t table = 0; table < tables.size(); ++table)
    table_of.resize(table_of.size() + tables[table].columns, table);
  std::vector<std::uint32_t> readers(places.size());
  for (std::size_t target = 0; target < emitting_count; ++target) ++readers[column_of(target)];

  square_columns.assign(tables.size(), 0);
  std::vector<bool> in_square(places.size());
  for (std::size_t target = 0; group own : std::exchange(emitting_groups, {})) {
    for (const std::size_t end = target + own.count; target < end; target += own.count) {
      own.table = table_of[column_of(target)];
      std::uint32_t run = 0;
      while (own.table >= first_arranged.value_or(SIZE_MAX) && own.degree <= small_degree &&
             target + run < end && table_of[column_of(target + run)] == own.table &&
             readers[column_of(target + run)] == 1)
        ++run;
      own.square = run >= most_lanes;
      own.count = own.square ? run - run % most_lanes : 1;
      for (std::size_t k = target; own.square && k < target + own.count; ++k) {
        places[column_of(k)] = tables[own.table].place + square_columns[own.table]++ * most_lanes;
        in_square[column_of(k)] = true;
      }
      group* const last = emitting_groups.empty() ? nullptr : &emitting_groups.back();
      if (last && !last->square && !own.square && last->kind() == own.kind() &&
          (last->table == 0) == (own.table == 0)) {
        ++last->count;
      } else {
        emitting_groups.push_back(own);
      }
    }
  }
  std::vector<std::uint32_t> taken = square_columns;
  for (std::size_t column = 0; first_arranged && column < places.size(); ++column) {
    if (!in_square[column])
      places[column] = tables[table_of[column]].place + taken[table_of[column]]++ * most_lanes;
  }
  for (std::size_t target = 0; target < emitting_count; ++target) {
    columns.push_back(places[column_of(target)]);
    if (!moves.masks.empty()) masks.push_back(places[moves.masks[order[target]]]);
  }
}

void edge_walk::open_from_outside() {
  log_start.assign(states(), -HUGE_VAL);
  std::vector<double> terms;
  for (std::size_t k = 0; k < order.size(); ++k) {
    // The silent states come first.
    const std::size_t state = order[(emitting_count + k) % order.size()];
    terms.clear();
    for (const opening& way : openings(state)) terms.push_back(way.log_weight);
    log_start[state] = log_sum(terms, math_);
  }
}

std::vector<edge_walk::opening> edge_walk::openings(std::size_t state) const {
  std::vector<opening> ways{direct_[state]};
  const way_in& in = ways_in[state];
  for (std::size_t arc = in.first_arc; arc < in.first_arc + in.degree; ++arc) {
    const auto from = static_cast<std::uint32_t>(source(arc));
    if (ways_in[from].silent)
      ways.push_back({from, edges[arc], log_start[from] + log_weights[arc]});
  }
  return ways;
}

void edge_walk::count_links(std::vector<double> inflow, std::span<double> arc_uses) const {
  for (std::size_t arc = 0; arc < sources.size(); ++arc)
    inflow[sources[arc] / most_lanes] += arc_uses[arc];
  for (const std::uint32_t state : link_targets) {
    const std::size_t arc = ways_in[state].first_arc;
    arc_uses[arc] = std::max(0.0, inflow[place_of[state] / most_lanes]);
    inflow[sources[arc] / most_lanes] += arc_uses[arc];
  }
}

void edge_walk::count_openings(std::vector<double> starts, std::span<double> edge_uses) const {
  for (std::size_t k = order.size(); k-- > 0;) {
    const std::size_t state = order[(emitting_count + k) % order.size()];
    if (starts[state] == 0) continue;
    for (const opening& way : openings(state)) {
      const bool best_only = math_.kind == arithmetic::tropical;
      if (best_only && way.log_weight != log_start[state]) continue;
      const double uses = starts[state] * std::exp(way.log_weight - log_start[state]);
      if (way.edge != none) edge_uses[way.edge] += uses;
      if (way.from != automaton::outside) starts[way.from] += uses;
      if (best_only) break;
    }
  }
}

std::size_t edge_walk::arc_between(std::size_t from, std::size_t to) const {
  const auto first = source_states.begin() + ways_in[to].first_arc;
  return std::lower_bound(first, first + ways_in[to].degree - 1, from) - source_states.begin();
}

}  // namespace dnadice
