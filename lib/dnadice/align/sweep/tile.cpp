#include "dnadice/align/sweep/tile.hpp"

#include <algorithm>
#include <limits>

#include "dnadice/semiring/tropical.hpp"

namespace dnadice::align {
namespace {

constexpr std::size_t steps_for(std::size_t columns) {
  return (columns + step_columns - 1) / step_columns;
}

std::uint8_t code_at(std::string_view letters, std::size_t index) {
  return index < letters.size() ? letter_index(letters[index]) : filling_code;
}

std::string_view part_of(std::string_view letters, std::size_t first, std::size_t count) {
  return letters.substr(std::min(first, letters.size()), count);
}

}  // namespace

void tile::sweep(const grid_rules& rules, letter_pair pair, rectangle area, borders entering,
                 bool checkpoints) {
  plan(rules, area, entering.top[0].diagonal, true, checkpoints);
  run({&pair, 1}, entering);
}

void tile::sweep(const grid_rules& rules, std::span<const letter_pair> pairs, rectangle area,
                 borders entering, bool checkpoints) {
  plan(rules, area, entering.top[0].diagonal, false, checkpoints);
  job_.one_query =
      job_.score_bytes < 8 &&
      std::ranges::all_of(pairs, [&](letter_pair each) { return each.query == pairs[0].query; });
  run(pairs, entering);
}

void tile::plan(const grid_rules& rules, rectangle area, std::int64_t corner, bool wavefront,
                bool checkpoints) {
  rules_ = &rules;
  area_ = area;
  base_ = corner;
  job_.rules = &rules;
  job_.score_bytes = rules.score_bytes(area.height, area.width);
  lanes_ = lane_count(job_.score_bytes);
  job_.one_query = false;
  job_.wavefront = wavefront;
  job_.keeps_sides = checkpoints;
  job_.rows = wavefront ? (area.height + lanes_ - 1) / lanes_ : area.height;
  job_.band_rows = checkpoints ? patch::most_rows : job_.rows;
  job_.steps = steps_for(area.width) + (wavefront ? lanes_ - 1 : 0);
}

void tile::run(std::span<const letter_pair> pairs, borders entering) {
  if (job_.score_bytes == 2) return load_and_run<std::int16_t>(pairs, entering);
  if (job_.score_bytes == 4) return load_and_run<std::int32_t>(pairs, entering);
  load_and_run<std::int64_t>(pairs, entering);
}

template <class T>
void tile::load_queries(std::span<const letter_pair> pairs, T* codes) {
  const std::size_t rows = job_.rows;
  const std::size_t stride = job_.one_query ? 1 : lanes_;
  const std::size_t filled = job_.wavefront ? lanes_ : job_.one_query ? 1 : pairs.size();
  job_.query = codes;
  job_.query_letters = four_bases;
  for (std::size_t lane = 0; lane < filled; ++lane) {
    const std::string_view letters =
        job_.wavefront ? part_of(pairs[0].query, area_.top + lane * rows, rows) : pairs[lane].query;
    for (std::size_t row = 0; row < rows; ++row)
      codes[(row + 1) * stride + lane] = code_at(letters, row);
    if (!job_.wavefront) job_.query_letters |= letters_in(letters);
  }
  if (job_.wavefront)
    job_.query_letters = letters_in(part_of(pairs[0].query, area_.top, rows * lanes_));
}

template <class T>
void tile::load_targets(std::span<const letter_pair> pairs, T* codes) {
  const std::size_t steps = job_.steps;
  const std::ptrdiff_t stride = job_.target_step;
  const std::ptrdiff_t column = job_.target_column;
  job_.target = codes;
  job_.target_letters = four_bases;
  for (std::size_t lane = 0; lane < pairs.size(); ++lane) {
    const std::string_view letters = part_of(pairs[lane].target, area_.left, steps * step_columns);
    T* place = codes + lane;
    for (std::size_t step = 0; step < steps; ++step, place += stride) {
      for (std::ptrdiff_t c = 0; c < std::ptrdiff_t{step_columns}; ++c)
        place[c * column] = code_at(letters, step * step_columns + c);
    }
    job_.target_letters |= letters_in(letters);
  }
}

template <class T>
void tile::load_and_run(std::span<const letter_pair> pairs, borders entering) {
  const std::size_t lanes = lanes_;
  const std::size_t side = job_.rows + 1;
  const std::size_t steps = job_.steps;
  const bool wavefront = job_.wavefront;
  // In a wavefront, lane k needs the letter k steps back: each column's are stored backwards.
  const std::size_t column_registers = wavefront ? steps / lanes + 2 : steps;
  const std::array registers{side,
                             step_columns * column_registers,
                             2 * step_columns * steps / lanes + 1,
                             2 * side,
                             2 * side * (job_.keeps_sides ? steps + 1 : 1),
                             2 * side,
                             2 * step_columns * steps * (job_.bands() + 1),
                             steps * job_.bands()};
  std::size_t bytes = 0;
  for (const std::size_t count : registers) bytes += count * lanes * sizeof(T);
  if (memory_.size() < bytes) memory_ = decltype(memory_)(bytes + bytes / 4);
  std::array<T*, registers.size()> arrays{reinterpret_cast<T*>(memory_.data())};
  for (std::size_t k = 1; k < arrays.size(); ++k)
    arrays[k] = arrays[k - 1] + registers[k - 1] * lanes;
  const auto [query, target, top, first_side, sides, last_side, tops, peaks] = arrays;

  const auto relative = [base = base_](std::int64_t score) { return static_cast<T>(score - base); };
  const auto clamped = [](std::span<const score_edge> edges, std::size_t k) {
    return edges[std::min(k, edges.size() - 1)];
  };
  for (std::size_t k = 0; k < steps * step_columns; ++k) {
    top[2 * k] = relative(clamped(entering.top, k + 1).diagonal);
    top[2 * k + 1] = relative(clamped(entering.top, k + 1).gap);
  }
  for (std::size_t row = 0; row < side; ++row) {
    for (std::size_t lane = 0, span = wavefront ? 1 : lanes; lane < lanes; lane += span) {
      const std::size_t i = lane * job_.rows + row;
      const score_edge left = i == 0 ? entering.top[0] : clamped(entering.left, i - 1);
      std::fill_n(first_side + 2 * row * lanes + lane, span, relative(left.diagonal));
      std::fill_n(first_side + (2 * row + 1) * lanes + lane, span, relative(left.gap));
    }
  }
  job_.target_step = wavefront ? -1 : static_cast<std::ptrdiff_t>(lanes);
  job_.target_column = static_cast<std::ptrdiff_t>(column_registers * lanes);
  load_queries(pairs, query);
  load_targets(pairs, target + (wavefront ? steps - 1 : 0));

  job_.floor = std::max<std::int64_t>(-base_, std::numeric_limits<T>::lowest());
  job_.top = top;
  job_.first_side = first_side;
  job_.sides = sides;
  job_.last_side = last_side;
  job_.tops = tops;
  job_.peaks = peaks;
  job_.run();
}

std::int64_t tile::score(const void* array, std::size_t index, std::size_t lane) const {
  index = index * lanes_ + lane;
  if (job_.score_bytes == 2) return base_ + static_cast<const std::int16_t*>(array)[index];
  if (job_.score_bytes == 4) return base_ + static_cast<const std::int32_t*>(array)[index];
  return base_ + static_cast<const std::int64_t*>(array)[index];
}

// Filling scores 0, so an overlap that ends in a lane's last column keeps its score to the tile's
// last row or column.
std::int64_t tile::best_score(std::size_t lane, std::size_t width) const {
  const auto bottom = [&](std::size_t column) {
    const std::size_t place = (2 * (column / step_columns) + 1) * step_columns;
    return score(job_.tops, 2 * (place + column % step_columns), lane);
  };
  const mode ends = rules_->ends;
  if (ends == mode::global) return bottom(width - 1);
  std::int64_t best = rules_->border(area_.height, 0).diagonal;
  if (ends == mode::local) {
    for (std::size_t step = 0; step < job_.steps; ++step)
      best = std::max(best, score(job_.peaks, step, lane));
    return best;
  }
  if (ends == mode::overlap) {
    width = job_.steps * step_columns;
    for (std::size_t row = 1; row < job_.rows; ++row)
      best = std::max(best, score(job_.sides, 2 * row, lane));
  }
  for (std::size_t column = 0; column < width; ++column) best = std::max(best, bottom(column));
  return best;
}

void tile::copy_bottom(std::span<score_edge> out) const {
  const std::size_t bands = job_.bands();
  for (std::size_t k = 0; k < out.size(); ++k) {
    const std::size_t step = k / step_columns + lanes_ - 1;
    out[k] =
        edge(job_.tops, (step * (bands + 1) + bands) * step_columns + k % step_columns, lanes_ - 1);
  }
}

void tile::copy_right(std::span<score_edge> out) const {
  for (std::size_t lane = 0, k = 0; k < out.size(); ++lane) {
    for (std::size_t row = 1; row <= job_.rows && k < out.size(); ++row)
      out[k++] = edge(job_.last_side, row, lane);
  }
}

tile::pair_view::pair_view(const tile& swept, letter_pair pair, std::size_t lane)
    : swept_(swept), pair_(pair), area_(swept.area_), lane_(lane) {
  area_.height = std::min(area_.height, pair.query.size() - area_.top);
  area_.width = std::min(area_.width, pair.target.size() - area_.left);
}

tile::pair_view::place tile::pair_view::locate(std::size_t i, std::size_t left_column) const {
  const std::size_t row = i - area_.top;
  const std::size_t step = (left_column - area_.left) / step_columns;
  if (!swept_.job_.wavefront || row == 0) return {lane_, row, step};
  const std::size_t lane = (row - 1) / swept_.job_.rows;
  return {lane, row - lane * swept_.job_.rows, step + lane};
}

std::int64_t tile::pair_view::checkpoint(std::size_t i, std::size_t j) const {
  const place at = locate(i, j);
  return swept_.score(swept_.job_.sides, 2 * (at.step * (swept_.job_.rows + 1) + at.row), at.lane);
}

void tile::pair_view::recompute(std::size_t i, std::size_t j, patch& out) const {
  using best = bounded_tropical<std::int64_t>;
  const lane_sweep& job = swept_.job_;
  const std::size_t left_column = (j - 1) / step_columns * step_columns;
  const place at = locate(i, left_column);
  const std::size_t band = (at.row - 1) / patch::most_rows;
  const std::size_t height = at.row - band * patch::most_rows;
  out.area = {i - height, left_column, height, std::min(step_columns, area_.right() - left_column)};

  const std::size_t bands = (job.rows + patch::most_rows - 1) / patch::most_rows;
  std::array<score_edge, step_columns> above{};
  std::array<std::uint8_t, step_columns> target{};
  for (std::size_t c = 0; c < step_columns; ++c) {
    above[c] = swept_.edge(job.tops, (at.step * (bands + 1) + band) * step_columns + c, at.lane);
    target[c] = letter_index(pair_.target[std::min(left_column + c, pair_.target.size() - 1)]);
  }
  const std::size_t corner_index = at.step * (job.rows + 1) + band * patch::most_rows;
  std::int64_t corner = swept_.score(job.sides, 2 * corner_index, at.lane);
  std::array<score_edge, patch::most_rows> side;
  for (std::size_t r = 0; r < height; ++r)
    side[r] = swept_.edge(job.sides, corner_index + r + 1, at.lane);

  const scores& weights = rules().weights;
  const std::int64_t floor = rules().ends == mode::local ? 0 : INT64_MIN;
  const char* const query = pair_.query.data() + out.area.top;
  grid::descend<best>(
      {0, height}, above, corner, side.data(), side.data(),
      grid::affine_gaps<best>{-weights.gap - weights.space, -weights.space},
      [&](std::size_t r, std::size_t c) { return weights.pair[letter_index(query[r])][target[c]]; },
      [&](std::size_t r, std::size_t c, const auto& last, auto& next) {
        for (const grid::state kind : grid::all_states) out.cells[r][c][kind] = last[kind];
        next[grid::match] = best::plus(next[grid::match], floor);
      });
}

std::int64_t tile::pair_view::peak(std::int64_t floor,
                                   std::vector<std::pair<std::size_t, std::size_t>>& cells) const {
  const lane_sweep& job = swept_.job_;
  const std::size_t bands = job.bands();
  const std::size_t steps = steps_for(area_.width);
  for (std::size_t i = area_.top; i < area_.bottom();) {
    const place first = locate(i + 1, area_.left);
    i = std::min(area_.bottom(), i + std::min(patch::most_rows, job.rows + 1 - first.row));
    for (std::size_t step = 0; step < steps; ++step) {
      const std::int64_t reached = swept_.score(
          job.peaks, (first.step + step) * bands + first.row / patch::most_rows, first.lane);
      if (reached < floor) continue;
      if (reached > floor) cells.clear();
      floor = reached;
      cells.emplace_back(i, area_.left + step * step_columns + 1);
    }
  }
  return floor;
}

}  // namespace dnadice::align
