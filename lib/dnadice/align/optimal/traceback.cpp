#include "dnadice/align/optimal/traceback.hpp"

#include <algorithm>

namespace dnadice::align {

namespace {

/// A deletion of at most this cost leads from each cell to the next checkpoint, whose score
/// therefore bounds the cell's.
std::int64_t step_deletion(const scores& weights) {
  return weights.gap + weights.space * static_cast<std::int64_t>(step_columns - 1);
}

}  // namespace

using grid::deletion;
using grid::insertion;
using grid::match;

bool arrives_by(grid::state kind, const waypoint& at, const patch& near, const scores& weights) {
  const std::int64_t cost =
      at.onward == match ? 0 : weights.space + (kind == at.onward ? 0 : weights.gap);
  return near.at(at.i, at.j)[kind] - cost == at.score;
}

waypoint before(grid::state kind, const waypoint& at, const patch& near,
                const tile::pair_view& cells) {
  const std::int64_t score = near.at(at.i, at.j)[kind];
  if (kind == insertion) return {at.i - 1, at.j, kind, score};
  if (kind == deletion) return {at.i, at.j - 1, kind, score};
  const letter_pair pair = cells.letters();
  return {at.i - 1, at.j - 1, kind,
          score - cells.rules().weights(pair.query[at.i - 1], pair.target[at.j - 1])};
}

best_ends best_ends::on_border(const grid_rules& rules, letter_pair pair) {
  const std::size_t n = pair.query.size();
  const std::size_t m = pair.target.size();
  best_ends ends;
  if (rules.frees_query()) {
    ends.add({0, 0, match, 0});
  } else if (rules.ends == mode::semiglobal || m == 0) {
    ends.add({n, 0, match, rules.border(n, 0).diagonal});
  } else if (n == 0) {
    ends.add({0, m, match, rules.border(0, m).diagonal});
  }
  return ends;
}

bool best_ends::possible_in(const rectangle& area, const grid_rules& rules, letter_pair pair) {
  const bool last_row = area.bottom() == pair.query.size();
  const bool last_column = area.right() == pair.target.size();
  switch (rules.ends) {
    case mode::global:
      return last_row && last_column;
    case mode::semiglobal:
      return last_row;
    case mode::overlap:
      return last_row || last_column;
    default:
      return true;
  }
}

void best_ends::add(const waypoint& end) {
  if (end.score < score) return;
  if (end.score > score) cells.clear();
  score = end.score;
  cells.push_back(end);
}

void best_ends::add(const tile::pair_view& cells_of_tile) {
  const mode ends = cells_of_tile.rules().ends;
  if (ends == mode::local) return add_peaks(cells_of_tile);
  const rectangle& area = cells_of_tile.area();
  if (ends != mode::global) {
    const letter_pair pair = cells_of_tile.letters();
    if (area.bottom() == pair.query.size()) add_last_row(cells_of_tile);
    if (ends == mode::overlap && area.right() == pair.target.size()) add_last_column(cells_of_tile);
    return;
  }
  patch near;
  cells_of_tile.recompute(area.bottom(), area.right(), near);
  add({area.bottom(), area.right(), match, std::ranges::max(near.at(area.bottom(), area.right()))});
}

void best_ends::add_last_row(const tile::pair_view& cells_of_tile) {
  const rectangle& area = cells_of_tile.area();
  const std::size_t i = area.bottom();
  std::vector<std::int64_t> checkpoints;
  std::int64_t reached = score;
  for (std::size_t j = area.left + step_columns; j < area.right(); j += step_columns)
    reached = std::max(reached, checkpoints.emplace_back(cells_of_tile.checkpoint(i, j)));
  const std::int64_t deleting = step_deletion(cells_of_tile.rules().weights);
  patch near;
  for (std::size_t step = 0; step <= checkpoints.size(); ++step) {
    if (step < checkpoints.size() && checkpoints[step] + deleting < reached) continue;
    cells_of_tile.recompute(i, area.left + step * step_columns + 1, near);
    for (std::size_t j = near.area.left + 1; j <= near.area.right(); ++j)
      add({i, j, match, std::ranges::max(near.at(i, j))});
  }
}

void best_ends::add_last_column(const tile::pair_view& cells_of_tile) {
  const rectangle& area = cells_of_tile.area();
  const std::size_t j = area.right();
  const std::size_t checkpoint = (j + step_columns - 1) / step_columns * step_columns;
  const std::int64_t deleting = step_deletion(cells_of_tile.rules().weights);
  patch near;
  for (std::size_t i = area.bottom(); i > area.top; --i) {
    if (cells_of_tile.checkpoint(i, checkpoint) + deleting < score) continue;
    if (!near.area.contains(i, j)) cells_of_tile.recompute(i, j, near);
    add({i, j, match, std::ranges::max(near.at(i, j))});
  }
}

void best_ends::add_peaks(const tile::pair_view& cells_of_tile) {
  patch near;
  std::vector<std::pair<std::size_t, std::size_t>> candidates;
  const std::int64_t peak = cells_of_tile.peak(std::max<std::int64_t>(score, 1), candidates);
  for (const auto& [last_row, column] : candidates) {
    cells_of_tile.recompute(last_row, column, near);
    for (std::size_t i = near.area.top + 1; i <= last_row; ++i) {
      for (std::size_t j = column; j <= near.area.right(); ++j) {
        if (near.at(i, j)[match] == peak) add({i, j, match, peak});
      }
    }
  }
}

void path_tracer::start(const best_ends& ends) {
  at_ =
      std::ranges::min(ends.cells, {}, [](const waypoint& end) { return std::pair(end.j, end.i); });
  backwards_.score = ends.score;
  backwards_.runs.reserve(32);
}

std::optional<rectangle> path_tracer::wanted(const rectangle& area) const {
  if (started_afresh_ || !area.contains(at_.i, at_.j)) return std::nullopt;
  return rectangle{area.top, area.left, at_.i - area.top, at_.j - area.left};
}

void path_tracer::walk(const tile::pair_view& cells) {
  const bool local = cells.rules().ends == mode::local;
  patch near;
  while (cells.area().contains(at_.i, at_.j)) {
    started_afresh_ = local && at_.score == 0;
    if (started_afresh_) return;
    if (!near.area.contains(at_.i, at_.j)) {
      if (at_.onward == match && skip_diagonal(cells)) continue;
      cells.recompute(at_.i, at_.j, near);
    }
    const auto arrives = [&](grid::state kind) {
      return arrives_by(kind, at_, near, cells.rules().weights);
    };
    const grid::state kind = arrives(match) ? match : arrives(insertion) ? insertion : deletion;
    backwards_.append(kind, 1);
    at_ = before(kind, at_, near, cells);
  }
}

// If pairs alone lead from the last checkpoint to this score, nothing needs recomputing.
bool path_tracer::skip_diagonal(const tile::pair_view& cells) {
  const std::size_t length = (at_.j - 1) % step_columns + 1;
  if (at_.i < cells.area().top + length) return false;
  const letter_pair pair = cells.letters();
  const bool local = cells.rules().ends == mode::local;
  std::int64_t score = at_.score;
  for (std::size_t k = 1; k <= length; ++k) {
    if (local && score <= 0) return false;
    score -= cells.rules().weights(pair.query[at_.i - k], pair.target[at_.j - k]);
  }
  if (score != cells.checkpoint(at_.i - length, at_.j - length)) return false;
  backwards_.append(match, length);
  at_ = {at_.i - length, at_.j - length, match, score};
  return true;
}

alignment path_tracer::finish(const grid_rules& rules) {
  if (!rules.frees_query()) backwards_.append(insertion, std::exchange(at_.i, 0));
  if (rules.ends == mode::global) backwards_.append(deletion, std::exchange(at_.j, 0));
  backwards_.query_start = at_.i;
  backwards_.target_start = at_.j;
  std::ranges::reverse(backwards_.runs);
  return std::move(backwards_);
}

}  // namespace dnadice::align
