#include "dnadice/kernel/sparse/edge_walk.hpp"

#include <algorithm>
#include <cmath>

#include "dnadice/semiring/log_probability.hpp"

namespace dnadice {

double log_sum(std::span<const double> logarithms, arithmetic math) {
  double largest = -HUGE_VAL;
  for (const double term : logarithms) largest = std::max(largest, term);
  if (math.kind == arithmetic::tropical || std::isinf(largest)) return largest;
  double sum = 0;
  for (const double term : logarithms)
    sum += term - largest > negligible_log_ratio ? std::exp(term - largest) : 0;
  return largest + std::log(sum);
}

edge_walk::edge_walk(const automaton& moves, direction way, arithmetic math,
                     std::span<const std::uint32_t> places, std::size_t first_table_columns)
    : ways_in(moves.size() + 1),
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
  std::vector<std::uint32_t> order;
  std::vector<std::size_t> ways_on(moves.size() + 1);
  for (std::uint32_t state = 0; state < moves.size(); ++state) {
    if (into[state].empty()) into[state].push_back({extra, none, 0});
    std::ranges::sort(into[state], {}, &opening::from);
    if (moves.is_silent(state)) continue;
    order.push_back(state);
    for (const opening& arc : into[state]) ++ways_on[arc.from];
    if (!forwards && !moves.has_end) direct_[state].log_weight = 0;
    if (!moves.masks.empty())
      masks.push_back({state * std::uint32_t{most_lanes}, places[moves.masks[state]]});
  }
  const auto group_of = [&](std::uint32_t state) -> group {
    const opening& first = into[state].front();
    const bool single = into[state].size() == 1 && !moves.is_silent(state);
    return {static_cast<std::uint32_t>(into[state].size()),
            moves.columns[state] < first_table_columns, single && first.log_weight == 0,
            single && ways_on[first.from] == 1};
  };
  std::ranges::stable_sort(order, {}, [&](std::uint32_t state) { return group_of(state).kind(); });
  emitting_count = order.size();
  order.insert(order.end(), moves.silent.begin(), moves.silent.end());
  if (!forwards) std::reverse(order.begin() + emitting_count, order.end());

  std::vector<bool> is_sole(moves.size() + 1);
  std::vector<std::uint32_t> kept_at(moves.size(), none);
  for (auto* list : {&sources, &edges, &kept_sources}) list->reserve(moves.edges.size());
  log_weights.reserve(moves.edges.size());
  for (const std::uint32_t state : order) {
    const bool silent = moves.is_silent(state);
    const auto degree = static_cast<std::uint32_t>(into[state].size());
    ways_in[state] = {static_cast<std::uint32_t>(sources.size()),
                      static_cast<std::uint32_t>(choice_count()), degree, silent};
    targets.push_back(
        {state * std::uint32_t{most_lanes}, silent ? 0 : places[moves.columns[state]]});
    std::vector<group>& groups = silent ? silent_groups : emitting_groups;
    if (groups.empty() || groups.back().kind() != group_of(state).kind())
      groups.push_back(group_of(state));
    if (groups.back().sole) is_sole[into[state].front().from] = true;
    ++groups.back().count;
    for (const opening& arc : into[state]) {
      sources.push_back(arc.from * most_lanes);
      edges.push_back(arc.edge);
      log_weights.push_back(arc.log_weight);
      if (degree > 1 && kept_at[arc.from] == none) {
        kept_at[arc.from] = kept.size() * most_lanes;
        kept.push_back(sources.back());
      }
      kept_sources.push_back(degree > 1 ? kept_at[arc.from] : none);
    }
  }
  for (std::size_t state = 0; state < moves.size(); ++state) {
    if (!is_sole[state]) shared_sources.push_back(state * most_lanes);
  }
  is_complete = moves.size() > 1 && moves.silent.empty() && std::ranges::is_sorted(order) &&
                sources.size() == moves.size() * moves.size();
  open_from_outside();
}

void edge_walk::open_from_outside() {
  log_start.assign(states(), -HUGE_VAL);
  std::vector<double> terms;
  for (std::size_t k = 0; k < targets.size(); ++k) {
    // The silent states come first.
    const std::size_t state = targets[(emitting_count + k) % targets.size()].state / most_lanes;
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

void edge_walk::count_openings(std::vector<double> starts, std::span<double> edge_uses) const {
  for (std::size_t k = targets.size(); k-- > 0;) {
    const std::size_t state = targets[(emitting_count + k) % targets.size()].state / most_lanes;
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
  const auto first = sources.begin() + ways_in[to].first_arc;
  return std::lower_bound(first, first + ways_in[to].degree - 1, from * most_lanes) -
         sources.begin();
}

}  // namespace dnadice
