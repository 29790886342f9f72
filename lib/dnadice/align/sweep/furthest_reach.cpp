#include "dnadice/align/sweep/furthest_reach.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "dnadice/support/simd/aligned.hpp"
#include "dnadice/support/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dnadice/align/sweep/furthest_reach.cpp"
#include <hwy/foreach_target.h>

#include "dnadice/support/simd/pack-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace dnadice::HWY_NAMESPACE {
namespace {

using align::comparable_pair;
using align::furthest_reach;
using rows = pack<std::int32_t, 8>;

constexpr int lanes = rows::size;
constexpr std::int32_t unreached = INT32_MIN / 2;
constexpr int front_overhead = 16;  // What a front costs beyond its cells, in cells.

/// The furthest rows in each kind of gap, on one front.
struct gap_front {
  std::int32_t* insertion;
  std::int32_t* deletion;
};

rows min(const rows& a, const rows& b) {
  return rows::from_parts([&](std::size_t p) { return hn::Min(a.parts[p], b.parts[p]); });
}

/// Slides each diagonal down its matches.
void extend(const comparable_pair& codes, std::int32_t* front, std::ptrdiff_t low,
            std::ptrdiff_t high) {
  const std::uint8_t* const query = codes.query();
  const std::uint8_t* target = codes.target() + low;
#pragma GCC unroll 4
  for (std::ptrdiff_t k = low; k <= high; ++k, ++target) {
    const std::ptrdiff_t i = front[k];
    const std::uint64_t differ = comparable_pair::differences(query + i, target + i);
    front[k] = static_cast<std::int32_t>(
        i + (HWY_LIKELY(differ != 0) ? std::countr_zero(differ) / comparable_pair::word
                                     : comparable_pair::matches(query + i, target + i)));
  }
}

/// The cells of the whole sweep, if the rest is a little more alike than what has been reached.
double forecast_cells(const furthest_reach& job, int penalty, std::int32_t reached) {
  const int allowance = 2 * job.costs.mismatch + job.costs.gap;
  const double total = static_cast<double>(std::max(penalty - allowance, 0)) *
                       std::min(job.height, job.width) / (reached + 1);
  return total * (total / job.costs.space + front_overhead);
}

}  // namespace

HWY_FLATTEN std::optional<int> sweep_fronts(furthest_reach& job, std::size_t most_cells) {
  const align::penalties costs = job.costs;
  const int opening = costs.gap + costs.space;
  // Fronts lie end to end, with `unreached` as far to each side as a later front looks.
  const int margin = std::max(costs.mismatch, opening) / costs.space + 2;
  const int widest = static_cast<int>(std::sqrt(most_cells / costs.space)) + 1;
  const int ring = costs.space + 1;
  const std::size_t gap_width = 2 * (widest + 2 * lanes);
  const std::size_t needed = most_cells + (2 * ring + 1) * gap_width + 4 * (margin + lanes);
  if (job.capacity < needed) {
    job.memory.reset(static_cast<std::int32_t*>(allocate_aligned(needed * sizeof(std::int32_t))));
    job.capacity = needed;
  }
  const auto gap_front_in = [gaps = job.memory.get() + gap_width / 2, gap_width](int slot) {
    return gap_front{gaps + 2 * slot * gap_width, gaps + (2 * slot + 1) * gap_width};
  };
  std::int32_t* next = job.memory.get() + 2 * ring * gap_width;
  const auto leave_margin = [&](int count) {
    for (int k = 0; k < count; k += lanes) rows(unreached).store(next + k);
    next += count;
  };
  std::int32_t* const nowhere = next + margin;
  leave_margin(2 * margin + lanes);
  const auto front_at = [&](int penalty) { return penalty >= 0 ? job.fronts[penalty] : nowhere; };

  *next = 0;
  extend(job.codes, next, 0, 0);
  job.fronts.assign(1, next++);
  const rows one(1);
  const rows steps =
      rows::from_parts([](std::size_t p) { return hn::Iota(rows::tag(), p * rows::part_size); });
  const int last_diagonal = job.width - job.height;
  // Many small penalties are no sum of the costs. Their fronts are those before them.
  const auto occurs = [&](int penalty) { return front_at(penalty) != front_at(penalty - 1); };
  std::array<bool, align::penalties::largest + 1> ends_in_gap{};
  std::size_t spent = 0;
  std::size_t next_forecast = most_cells / 32;
  for (int penalty = 1, slot = 0, spread = 0;; ++penalty) {
    if (spread >= std::abs(last_diagonal) && job.fronts.back()[last_diagonal] == job.height)
      return penalty - 1;
    const int own = std::exchange(slot, slot + 1 == ring ? 0 : slot + 1);
    ends_in_gap[own] = ends_in_gap[slot] || occurs(penalty - opening);
    if (!ends_in_gap[own] && !occurs(penalty - costs.mismatch)) {
      job.fronts.push_back(job.fronts.back());
      continue;
    }
    if (penalty >= opening + spread * costs.space) ++spread;
    const int low = -std::min(spread, job.height);
    const int high = std::min(spread, job.width);
    spent += high - low + margin + front_overhead;
    if (spent > most_cells || spread > widest) return std::nullopt;
    leave_margin(margin);
    std::int32_t* const front = next - low;
    next = front + high + 1;

    const gap_front gaps = gap_front_in(own);
    const std::int32_t* const opened = front_at(penalty - opening);
    const std::int32_t* const inserting = ends_in_gap[slot] ? gap_front_in(slot).insertion : opened;
    const std::int32_t* const deleting = ends_in_gap[slot] ? gap_front_in(slot).deletion : opened;
    const std::int32_t* const mismatched = front_at(penalty - costs.mismatch);
    const std::int32_t* const last = job.fronts.back();
    for (int k = low; k <= high; k += lanes) {
      const rows inserted = max(rows::load(opened + k + 1), rows::load(inserting + k + 1)) + one;
      const rows deleted = max(rows::load(opened + k - 1), rows::load(deleting + k - 1));
      const rows paired = max(rows::load(last + k), rows::load(mismatched + k) + one);
      const rows any = max(paired, max(inserted, deleted));
      const rows last_row = min(rows(job.height), rows(job.width - k) - steps);
      inserted.store(gaps.insertion + k);
      deleted.store(gaps.deletion + k);
      min(any, last_row).store(front + k);
    }
    for (std::int32_t* const side : {gaps.insertion, gaps.deletion})
      side[low - 2] = side[low - 1] = side[high + 1] = side[high + 2] = unreached;
    extend(job.codes, front, low, high);
    job.fronts.push_back(front);

    if (spent < next_forecast) continue;
    next_forecast += next_forecast / 2;
    const std::int32_t reached = *std::max_element(front + low, next);
    if (forecast_cells(job, penalty, reached) > static_cast<double>(most_cells))
      return std::nullopt;
  }
}

}  // namespace dnadice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dnadice {

HWY_EXPORT(sweep_fronts);

std::optional<int> align::furthest_reach::sweep(std::size_t most_cells) {
  return HWY_DYNAMIC_DISPATCH(sweep_fronts)(*this, most_cells);
}

}  // namespace dnadice
#endif
