#include "dnadice/align/sweep/lane_sweep.hpp"

#include "dnadice/kernel/grid.hpp"
#include "dnadice/semiring/tropical.hpp"
#include "dnadice/support/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dnadice/align/sweep/lane_sweep.cpp"
#include <hwy/foreach_target.h>

#include "dnadice/align/sweep/lane_scores-inl.hpp"
#include "dnadice/align/sweep/wavefront-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace dnadice::HWY_NAMESPACE {
namespace {

using align::lane_sweep;
using align::step_columns;

template <class T>
void copy_lane(std::size_t lane, const grid::edge<pack<T>>* from, grid::edge<pack<T>>* to,
               std::size_t count) {
  const pack<T> numbers =
      pack<T>::from_parts([](std::size_t) { return hn::Iota(typename pack<T>::tag(), 0); });
  const pack<T> chosen(lane);
  for (std::size_t k = 0; k < count; ++k) {
    to[k].diagonal = where_equal(numbers, chosen, from[k].diagonal, to[k].diagonal);
    to[k].gap = where_equal(numbers, chosen, from[k].gap, to[k].gap);
  }
}

template <class T, class Scores, bool Local>
HWY_FLATTEN void sweep_grid(const lane_sweep& given) {
  using lanes = pack<T>;
  using best = bounded_tropical<lanes>;
  using edge = grid::edge<lanes>;
  const lane_sweep job = given;
  const grid::affine_gaps<best, lanes, lanes, sizeof(T) == 2> gaps{
      lanes(-job.rules->weights.gap - job.rules->weights.space), lanes(-job.rules->weights.space)};
  const lanes floor(job.floor);
  const std::size_t bands = job.bands();
  const auto* target = static_cast<const T*>(job.target);
  const auto* top = static_cast<const grid::edge<T>*>(job.top);
  auto* left = static_cast<edge*>(job.sides);
  auto* tops = static_cast<edge*>(job.tops);
  auto* peaks = static_cast<lanes*>(job.peaks);
  Scores pair_score(job);
  const auto* const first_side = static_cast<const edge*>(job.first_side);
  std::copy_n(first_side, job.rows + 1, left);
  wavefront<lanes, step_columns> staggered(job.wavefront ? job.steps + 1 - lanes::size : 0, 0);

  for (std::size_t step = 0; step < job.steps; ++step) {
    std::array<edge, step_columns> above;
#pragma GCC unroll 4
    for (std::size_t c = 0; c < step_columns; ++c) {
      pair_score.set(c, lanes::load(target + static_cast<std::ptrdiff_t>(step) * job.target_step +
                                    static_cast<std::ptrdiff_t>(c) * job.target_column));
      const grid::edge<T>& into_all = top[step * step_columns + c];
      above[c] = {lanes(into_all.diagonal), lanes(into_all.gap)};
    }
    if (job.wavefront)
      staggered.begin_step(
          step, above, [&](std::size_t column) { return top[column]; },
          [&](std::size_t lane) { copy_lane(lane, first_side, left, job.rows + 1); });
    edge* const right = job.keeps_sides ? left + job.rows + 1 : left;
    lanes corner = std::exchange(right[0].diagonal, above.back().diagonal);
    if (job.keeps_sides) corner = left[0].diagonal;
    for (std::size_t band = 0;; ++band) {
#pragma GCC unroll 4
      for (std::size_t c = 0; c < step_columns; ++c) *tops++ = above[c];
      if (band == bands) break;
      lanes peak(job.floor);
      grid::descend<best>(
          {1 + band * job.band_rows, 1 + std::min(job.rows, (band + 1) * job.band_rows)}, above,
          corner, left, right, gaps, pair_score,
          [&](std::size_t, std::size_t, [[maybe_unused]] const auto& last,
              [[maybe_unused]] auto& next) {
            if constexpr (Local) {
              peak = best::plus(peak, last[grid::match]);
              next[grid::match] = best::plus(next[grid::match], floor);
            }
          });
      if constexpr (Local) *peaks++ = peak;
    }
    if (job.wavefront)
      staggered.end_step(step, above, grid::no_visit, [&](std::size_t lane) {
        copy_lane(lane, right, static_cast<edge*>(job.last_side), job.rows + 1);
      });
    left = right;
  }
}

template <class T, class Scores = profile_scores<T, false>>
void sweep_in_mode(const lane_sweep& job) {
  job.rules->ends == align::mode::local ? sweep_grid<T, Scores, true>(job)
                                        : sweep_grid<T, Scores, false>(job);
}

template <class T>
void sweep_by_profile(const lane_sweep& job) {
  job.one_query ? sweep_in_mode<T, profile_scores<T, true>>(job) : sweep_in_mode<T>(job);
}

}  // namespace

void run_lane_sweep(const lane_sweep& job) {
  if (job.score_bytes == 8) return sweep_in_mode<std::int64_t>(job);
  if (job.score_bytes == 4) return sweep_by_profile<std::int32_t>(job);
  using narrow = std::int16_t;
  if (!job.one_query && job.rules->is_plain(job.query_letters | job.target_letters))
    return sweep_in_mode<narrow, plain_scores<narrow>>(job);
  if (!job.one_query && (job.rules->ambiguous_is_filling || job.query_letters == align::four_bases))
    return sweep_in_mode<narrow, profile_scores<narrow, false, true>>(job);
  sweep_by_profile<narrow>(job);
}

std::size_t lanes_of_width(std::size_t bytes) {
  if (bytes == 8) return native_lanes<std::int64_t>;
  return bytes == 4 ? native_lanes<std::int32_t> : native_lanes<std::int16_t>;
}

}  // namespace dnadice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dnadice {

HWY_EXPORT(run_lane_sweep);
HWY_EXPORT(lanes_of_width);

void align::lane_sweep::run() const { HWY_DYNAMIC_DISPATCH(run_lane_sweep)(*this); }

std::size_t align::lane_count(std::size_t score_bytes) {
  return HWY_DYNAMIC_DISPATCH(lanes_of_width)(score_bytes);
}

}  // namespace dnadice
#endif
