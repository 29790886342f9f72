#include "dnadice/align/optimal/tie_tracer.hpp"

#include <algorithm>
#include <tuple>

#include "dnadice/align/optimal/pair_solver.hpp"

namespace dnadice::align {

using grid::deletion;
using grid::insertion;
using grid::match;

tie_tracer::tie_tracer(letter_pair pair, std::size_t most_waypoints)
    : waypoints_left_(most_waypoints),
      found_{std::vector(pair.query.size(), ties::unseen),
             std::vector(pair.target.size(), ties::unseen),
             std::vector(pair.target.size() + 1, grid::rows{pair.query.size(), 0})} {}

void tie_tracer::start(const best_ends& ends) {
  pending_ = ends.cells;
  for (const waypoint& end : ends.cells) {
    common_query_.end = std::min(common_query_.end, end.i);
    common_target_.end = std::min(common_target_.end, end.j);
  }
}

std::optional<rectangle> tie_tracer::wanted(const rectangle& area) const {
  if (gave_up()) return std::nullopt;
  rectangle part{area.top, area.left, 0, 0};
  for (const waypoint& at : pending_) {
    if (!area.contains(at.i, at.j)) continue;
    part.height = std::max(part.height, at.i - area.top);
    part.width = std::max(part.width, at.j - area.left);
  }
  return part.height > 0 ? std::optional(part) : std::nullopt;
}

// Takes the waypoints strip by strip from the right, and upwards in a strip, so that each patch is
// recomputed once and copies of a waypoint meet.
void tie_tracer::walk(const tile::pair_view& cells) {
  const auto order = [](const waypoint& at) {
    return std::tuple((at.j - 1) / step_columns, at.i, at.j, at.onward);
  };
  // Waypoints in other tiles are work too, as each tile looks at them all.
  waypoints_left_ -= std::min(waypoints_left_, pending_.size() / 16);
  if (gave_up()) return;
  std::vector<waypoint> heap;
  const auto enqueue = [&](const waypoint& at) {
    if (!cells.area().contains(at.i, at.j)) return pending_.push_back(at);
    heap.push_back(at);
    std::ranges::push_heap(heap, {}, order);
  };
  std::ranges::for_each(std::exchange(pending_, {}), enqueue);
  patch near;
  for (waypoint last{}; !heap.empty() && !gave_up();) {
    std::ranges::pop_heap(heap, {}, order);
    const waypoint at = heap.back();
    heap.pop_back();
    if (order(std::exchange(last, at)) == order(at)) continue;
    --waypoints_left_;
    if (cells.rules().ends == mode::local && at.score == 0) note_start(at);
    note_cell(at.i, at.j);
    if (!near.area.contains(at.i, at.j)) cells.recompute(at.i, at.j, near);
    for (const grid::state kind : grid::all_states) {
      if (!arrives_by(kind, at, near, cells.rules().weights)) continue;
      note_column(at.i, at.j, kind);
      enqueue(before(kind, at, near, cells));
    }
  }
}

void tie_tracer::note_start(const waypoint& at) {
  common_query_.first = std::max(common_query_.first, at.i);
  common_target_.first = std::max(common_target_.first, at.j);
}

void tie_tracer::note_cell(std::size_t i, std::size_t j) {
  grid::rows& rows = found_.corridor[j];
  rows = {std::min(rows.first, i), std::max(rows.end, i + 1)};
}

void tie_tracer::note_column(std::size_t i, std::size_t j, grid::state kind) {
  const auto faced = [&](std::size_t letter) {
    return kind == match ? static_cast<std::int64_t>(letter) - 1 : ties::with_space;
  };
  if (kind != deletion) ties::merge(found_.query_faces[i - 1], faced(j));
  if (kind != insertion) ties::merge(found_.target_faces[j - 1], faced(i));
}

ties tie_tracer::finish(const grid_rules& rules) {
  const mode ends = rules.ends;
  std::size_t leading_insertion = 0;
  std::size_t leading_deletion = 0;
  for (const waypoint& at : pending_) {
    note_cell(at.i, at.j);
    note_start({rules.frees_query() ? at.i : 0, ends != mode::global ? at.j : 0, match, 0});
    if (!rules.frees_query()) leading_insertion = std::max(leading_insertion, at.i);
    if (ends == mode::global) leading_deletion = std::max(leading_deletion, at.j);
  }
  for (std::size_t i = 1; i <= leading_insertion; ++i) note_column(i, 0, insertion);
  for (std::size_t j = 1; j <= leading_deletion; ++j) note_column(0, j, deletion);
  if (ends == mode::global || leading_insertion > 0) note_cell(0, 0);
  const auto vary_outside = [](std::vector<std::int64_t>& faces, grid::rows common) {
    for (std::size_t k = 0; k < faces.size(); ++k) {
      if (k < common.first || k >= common.end) faces[k] = ties::varies;
    }
  };
  vary_outside(found_.query_faces, common_query_);
  vary_outside(found_.target_faces, common_target_);
  std::vector<grid::rows>& corridor = found_.corridor;
  for (std::size_t j = corridor.size() - 1; j > 0; --j)
    corridor[j - 1].first = std::min(corridor[j - 1].first, corridor[j].first);
  for (std::size_t j = 1; j < corridor.size(); ++j)
    corridor[j].end = std::max(corridor[j].end, corridor[j - 1].end);
  return std::move(found_);
}

ties trace_ties(letter_pair pair, const scoring& rules) {
  const grid_rules prepared(rules);
  tie_tracer walker(pair);
  solve_pair(pair, prepared, walker);
  return walker.finish(prepared);
}

}  // namespace dnadice::align
