#include "dnadice/align/parametric/landmarks.hpp"

#include <cmath>

#include "dnadice/semiring/tropical.hpp"
#include "dnadice/support/simd/targets.hpp"

#ifndef DNADICE_LANDMARKS_ONCE
#define DNADICE_LANDMARKS_ONCE
namespace dnadice::align {
namespace {

/// The shortfalls that a landmark has corridors for, from 1 space to 160.
constexpr std::array<std::int32_t, 14> grades{256,  384,  512,  768,  1024,  1408,  1920,
                                              2560, 3584, 5120, 7680, 12288, 20480, 40960};
/// Of a landmark, so that scores fit 32 bits; and of a question, so that doubles lose little.
constexpr double largest_cost = 1e7;

/// A question on the landmarks' scale: the score that is known, the costs, and the pocket.
struct sighting {
  double known;
  std::array<double, landmarks::axes> costs{};
  std::array<double, landmarks::axes> low{};
  std::array<double, landmarks::axes> high{};

  bool is_moderate() const {
    return std::ranges::all_of(costs, [](double cost) { return std::abs(cost) < largest_cost; });
  }

  /// The most that a best alignment for the question can fall short at a landmark: it scores at
  /// least `known` here, and the step in costs takes from it by its counts.
  template <class Number>
  Number shortfall(const landmarks::group& group, std::size_t lane, const auto& load) const {
    using std::max;
    Number sum = load(group.best[lane]) - Number(known);
#pragma GCC unroll 3
    for (std::size_t axis = 0; axis < landmarks::axes; ++axis) {
      const Number step = load(group.costs[axis][lane]) - Number(costs[axis]);
      sum = sum + max(step * Number(low[axis]), step * Number(high[axis]));
    }
    return sum;
  }
};

}  // namespace
}  // namespace dnadice::align
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dnadice/align/parametric/landmarks.cpp"
#include <hwy/foreach_target.h>

#include "dnadice/support/simd/select-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace dnadice::HWY_NAMESPACE {
namespace {

using align::landmarks;
using scores = pack<std::int32_t>;
using score_edge = grid::edge<scores>;

/// Returns the best score. Where `kept[j]` is a column, it leaves in each row's `diagonal` the best
/// score of the alignments that leave column j there.
HWY_NOINLINE HWY_FLATTEN scores sweep_both_ways(const align::coded_pair& pair,
                                                const align::coded_pair& reversed,
                                                const std::array<scores, 3>& earned,
                                                const scores& open, score_edge* const* kept) {
  using best = bounded_tropical<scores>;
  constexpr std::size_t strip = scores::size >= 16 ? 8 : 4;
  const align::insertions_first<best> gaps{open};
  const auto keep = [kept](std::size_t i, std::size_t j, const auto&, const auto& next) {
    if (kept[j] != nullptr) kept[j][i] = {next[grid::match], next[grid::deletion]};
  };
  const auto join = [=, n = pair.n(), m = pair.m()](std::size_t i, std::size_t j, const auto&,
                                                    const auto& next) {
    if (kept[m - j] == nullptr) return;
    auto& [diagonal, gap] = kept[m - j][n - i];
    // Both halves of a deletion have opened it.
    diagonal = max(diagonal + next[grid::match], gap + next[grid::deletion] - gaps.open);
  };
  pair.whole_grid<best, strip>(earned, gaps, keep);
  return reversed.whole_grid<best, strip>(earned, gaps, join);
}

/// For each grade, how many rows come before the first that falls no further short of `best`.
template <class Row>
HWY_INLINE auto rows_short(Row row, const Row& end, const scores& best) {
  std::array<scores, align::grades.size()> counts;
  counts.fill(scores(0));
  for (scores least(INT32_MAX); row != end; ++row) {
    least = where_above(least, best - row->diagonal, best - row->diagonal, least);
#pragma GCC unroll 16
    for (std::size_t g = 0; g < counts.size(); ++g)
      counts[g] = where_above(least, scores(align::grades[g]), counts[g] + scores(1), counts[g]);
    if (hn::AllFalse(scores::tag(), hn::Gt(least.parts[0], scores(align::grades[0]).parts[0])))
      break;
  }
  std::array<std::array<std::int32_t, scores::size>, align::grades.size()> by_lane;
  for (std::size_t g = 0; g < counts.size(); ++g) counts[g].store(by_lane[g].data());
  return by_lane;
}

}  // namespace

/// Finds the group's best scores, and narrows a corridor for each landmark and grade.
HWY_FLATTEN void grade_cells(const align::coded_pair& pair, const align::coded_pair& reversed,
                             std::size_t space_axis, landmarks::group& group,
                             std::span<align::corridor> corridors,
                             aligned_vector<std::int32_t>& memory) {
  const std::size_t rows = pair.n() + 1;
  const std::size_t width = corridors[0].width;
  const std::size_t borders = pair.m() / width;
  grow(memory, borders * rows * 2 * scores::size);
  std::vector<score_edge*> kept(pair.m() + 1);
  for (std::size_t part = 0; part < borders; ++part)
    kept[(part + 1) * width - 1] = reinterpret_cast<score_edge*>(memory.data()) + part * rows;
  for (std::size_t first = 0; first < group.size; first += scores::size) {
    const auto cost = [&](std::size_t axis) { return scores::load(&group.costs[axis][first]); };
    const scores paired(2 * landmarks::space_cost);
    const scores best =
        sweep_both_ways(pair, reversed, {paired, paired - cost(0), paired - cost(space_axis - 1)},
                        scores(0) - cost(space_axis), kept.data());
    best.store(&group.best[first]);
    for (std::size_t part = 0; part < borders; ++part) {
      const std::span column(kept[(part + 1) * width - 1], rows);
      const auto above = rows_short(column.begin(), column.end(), best);
      const auto below = rows_short(column.rbegin(), column.rend(), best);
      for (std::size_t lane = 0; lane < scores::size; ++lane) {
        for (std::size_t g = 0; g < above.size(); ++g) {
          align::corridor& own = corridors[(first + lane) * above.size() + g];
          own.first[part + 1] = static_cast<align::corridor::row>(above[g][lane]);
          own.end[part] = static_cast<align::corridor::row>(rows - below[g][lane]);
        }
      }
    }
  }
}

/// The landmark whose bound on the shortfall is least, to within the rounding of floats.
HWY_FLATTEN std::size_t nearest_landmark(std::span<const landmarks::group> known,
                                         const align::sighting& from) {
  using floats = pack<float>;
  const auto load = [](const std::int32_t& first) {
    return floats::from_parts(
        [&](std::size_t) { return hn::ConvertTo(floats::tag(), scores::load(&first).parts[0]); });
  };
  floats least(HUGE_VALF);
  floats where(0);
  floats here(0);
  for (const landmarks::group& each : known) {
    for (std::size_t first = 0; first < each.size; first += floats::size) {
      const floats bound = from.shortfall<floats>(each, first, load);
      where = where_above(least, bound, here, where);
      least = where_above(least, bound, bound, least);
      here = here + floats(floats::size);
    }
  }
  std::array<float, floats::size> bounds;
  std::array<float, floats::size> places;
  least.store(bounds.data());
  where.store(places.data());
  const std::size_t lane = std::ranges::min_element(bounds) - bounds.begin();
  return static_cast<std::size_t>(places[lane]) + lane;
}

}  // namespace dnadice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dnadice {

HWY_EXPORT(grade_cells);
HWY_EXPORT(nearest_landmark);

align::landmarks::landmarks(const coded_pair& pair, count_set counts)
    : pair_(pair), reversed_(pair), counts_(counts) {
  std::reverse(reversed_.query.begin() + 1, reversed_.query.end());
  std::reverse(reversed_.target.begin() + 1, reversed_.target.end());
  constexpr std::size_t strip = 8;
  constexpr std::size_t most_edges = 1 << 18;
  grid_.width =
      strip * (pair.m() / strip / std::min(corridor::parts, most_edges / (pair.n() + 1)) + 1);
  std::fill_n(grid_.end.begin(), pair.m() / grid_.width + 1, pair.n() + 1);
}

align::corridor align::landmarks::around(const geometry::question& asked) {
  const std::size_t space = counts_.space_axis();
  if (!asked.within) return grid_;
  const band inside(pair_.n(), pair_.m(), asked.within->high[space]);
  corridor found = grid_;
  if (asked.costs[space] <= 0) {
    found.keep_to(inside);
    return found;
  }
  const double scale = space_cost / geometry::to_double(asked.costs[space]);
  sighting from{space_cost * static_cast<double>(pair_.n() + pair_.m()) -
                asked.within->known_cost * scale};
  for (std::size_t axis = 0; axis + 1 < counts_.dimension(); ++axis) {
    const std::size_t k = axis < space ? axis : axis + 1;
    from.costs[axis] = geometry::to_double(asked.costs[k]) * scale;
    from.low[axis] = static_cast<double>(asked.within->low[k]);
    from.high[axis] = static_cast<double>(asked.within->high[k]);
  }
  if (const std::shared_lock lock(known_mutex_); !known_.empty() && from.is_moderate()) {
    const std::size_t nearest = HWY_DYNAMIC_DISPATCH(nearest_landmark)(known_, from);
    const std::size_t lane = nearest % group::size;
    // A shortfall is whole, so half a unit is spare for rounding.
    const double bound =
        from.shortfall<double>(known_[nearest / group::size], lane, std::identity()) - 0.5;
    if (const std::size_t grade = std::ranges::lower_bound(grades, bound) - grades.begin();
        grade < grades.size())
      found = corridors_[nearest / group::size][lane * grades.size() + grade];
  }
  found.keep_to(inside);
  propose(from.costs, found.cells());
  return found;
}

// A question becomes a landmark once those since the last have cost a few times what that does.
void align::landmarks::propose(const std::array<double, axes>& costs, std::size_t cells) {
  constexpr std::size_t grids_between = 12;
  const std::unique_lock lock(next_mutex_, std::try_to_lock);
  if (!lock) return;
  cells_swept_ += cells;
  if (cells_swept_ < grids_between * grid_.cells()) return;
  cells_swept_ = 0;
  for (std::size_t axis = 0; axis < axes; ++axis)
    next_.costs[axis][proposed_] =
        static_cast<std::int32_t>(std::clamp(costs[axis], 0.0, largest_cost));
  if (++proposed_ < group::size) return;
  proposed_ = 0;
  std::vector<corridor> graded(group::size * grades.size(), grid_);
  HWY_DYNAMIC_DISPATCH(grade_cells)(pair_, reversed_, counts_.space_axis(), next_, graded, memory_);
  const std::scoped_lock adding(known_mutex_);
  known_.push_back(next_);
  corridors_.push_back(std::move(graded));
}

}  // namespace dnadice
#endif
