#include "dnadice/hmm/decoding/lane_search.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "dnadice/kernel/chain.hpp"
#include "dnadice/support/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dnadice/hmm/decoding/lane_search.cpp"
#include <hwy/foreach_target.h>

#include "dnadice/support/simd/select-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace dnadice::HWY_NAMESPACE {

/// The last of `rows` is followed by a tile of readable scores.
HWY_FLATTEN void search_lanes(hmm::lane_search::tables& now, const double* rows,
                              std::size_t letters) {
  using lanes = pack<double, hmm::lane_search::tile_size>;
  const lanes impossible(-HUGE_VAL);
  const lanes offsets = lanes::load(hmm::lane_search::lanes{0, 1, 2, 3}.data());
  const std::size_t states = now.states;
  const std::size_t width = now.width;
  const std::span tiles(now.tiles);
  const std::size_t end = now.letters + letters;
  double* before = &now.best[now.letters % 2 * 2 * width];
  double* after = &now.best[(now.letters + 1) % 2 * 2 * width];
  double* waiting = &now.waiting[now.letters * 2 * width];
  lanes time(static_cast<double>(now.letters));
  for (std::size_t t = now.letters; t < end; ++t, rows += states, waiting += 2 * width) {
    const bool first = t == 0 && now.round_start == 0;
    lanes place = time * lanes(static_cast<double>(2 * width)) + offsets;
    for (std::size_t j = 0; hmm::lane_search::tile & own : tiles) {
      lanes entering = first ? lanes::load(own.start.data()) : impossible;
      lanes from(-1);
      for (const hmm::lane_search::source& each : own.sources) {
        const lanes score = lanes(before[each.state]) + lanes::load(each.weights.data());
        from = where_above(score, entering, lanes(before[width + each.state]), from);
        entering = max(score, entering);
      }
      const lanes letter = lanes::load(rows + j);
      const lanes stay = letter + lanes::load(own.loop.data());
      const lanes delay = lanes::load(own.delay.data());
      const lanes sum = lanes::load(own.sum.data()) + where_above(stay, impossible, stay, lanes(0));
      const lanes open_from =
          where_above(stay, impossible, lanes::load(own.open_from.data()), time + delay);
      sum.store(own.sum.data());
      open_from.store(own.open_from.data());
      entering = entering + (letter - sum);
      // Without this branch, every letter would wait for `entering`, and take twice as long.
      lanes waited = lanes::load(waiting + j);
      if (own.delays.front() == 0) waited = where_equal(delay, lanes(0), entering, waited);
      for (const std::size_t wait : own.delays) {
        double* const due = waiting + wait * 2 * width + j;
        const lanes chosen(static_cast<double>(static_cast<std::int64_t>(wait)));
        where_equal(delay, chosen, entering, lanes::load(due)).store(due);
        where_equal(delay, chosen, from, lanes::load(due + width)).store(due + width);
      }
      const lanes arriving = where_above(open_from, time, impossible, waited + sum);
      const lanes staying = lanes::load(before + j) + stay;
      max(arriving, staying).store(after + j);
      where_above(arriving, staying, place, lanes::load(before + width + j))
          .store(after + width + j);
      j += lanes::size;
      place = place + lanes(lanes::size);
    }
    std::swap(before, after);
    time = time + lanes(1);
  }
  now.letters = end;
}

}  // namespace dnadice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dnadice {

HWY_EXPORT(search_lanes);

namespace hmm {
namespace {

double witness_of(std::size_t run) {
  return -2 - static_cast<double>(static_cast<std::int64_t>(run));
}
std::size_t run_of(double witness) { return static_cast<std::int64_t>(-2 - witness); }

}  // namespace

bool lane_search::suits(const run_moves& moves) { return moves.of_tags.size() == moves.states; }

lane_search::lane_search(const run_moves& moves, const contig& chain)
    : moves_(&moves),
      chain_(chain),
      now_{moves.states, (moves.states + tile_size - 1) / tile_size * tile_size} {
  lanes impossible;
  impossible.fill(-HUGE_VAL);
  for (std::size_t first = 0; first < moves.states; first += tile_size) {
    tile& made = now_.tiles.emplace_back(tile{impossible, impossible});
    std::map<std::size_t, lanes> sources;
    for (std::size_t lane = 0; lane < std::min(tile_size, moves.states - first); ++lane) {
      const run_moves::tag_moves& tag = moves.of_tags[first + lane];
      const std::size_t delay = tag.delay_in(chain);
      made.start[lane] = tag.states[0].start;
      for (const auto [from, weight] : tag.states[0].staying) made.loop[lane] = weight;
      for (const auto [from, weight] : tag.states[0].entering)
        sources.try_emplace(from, impossible).first->second[lane] = weight;
      made.delay[lane] = static_cast<double>(delay);
      if (std::ranges::count(made.delays, delay) == 0) made.delays.push_back(delay);
      longest_delay_ = std::max(longest_delay_, delay);
    }
    std::ranges::sort(made.delays);
    for (const auto& [state, weights] : sources) made.sources.push_back({weights, state});
  }
  // Ending a round costs about as much for each letter of delay as reading ten.
  round_letters_ = std::min<std::uint64_t>(
      chain.length,
      std::max(longest_delay_, std::min(64 * longest_delay_ + 1024, 32'768 / now_.width + 16)));
  now_.best.assign(4 * now_.width, -HUGE_VAL);
  now_.waiting.assign((round_letters_ + longest_delay_) * 2 * now_.width, -HUGE_VAL);
}

void lane_search::add(std::span<const double> rows) {
  grow(rows_, rows.size() + tile_size);
  std::ranges::copy(rows, rows_.begin());
  for (std::size_t done = 0, count = rows.size() / now_.states; done < count;) {
    if (now_.letters == round_letters_) end_round();
    const std::size_t letters = std::min(count - done, round_letters_ - now_.letters);
    HWY_DYNAMIC_DISPATCH(search_lanes)(now_, &rows_[done * now_.states], letters);
    done += letters;
  }
}

/// Calls `visit(witness)` on each possible path that is the best to its state, or still waits.
void lane_search::for_paths(const auto& visit) {
  const std::size_t width = now_.width;
  for (std::size_t state = 0; state < now_.states; ++state) {
    const auto visit_row = [&](double* row) {
      if (row[state] > -HUGE_VAL) visit(row[width + state]);
    };
    visit_row(&now_.best[now_.letters % 2 * 2 * width]);
    const std::size_t end = now_.letters + moves_->of_tags[state].delay_in(chain_);
    for (std::size_t t = now_.letters; t < end; ++t) visit_row(&now_.waiting[t * 2 * width]);
  }
}

/// A run that has been listed leaves its new witness in the table, and no number as its score.
double lane_search::listed(double witness) {
  while (witness >= 0) {
    const auto place = static_cast<std::size_t>(witness);
    if (!std::isnan(now_.waiting[place])) unlisted_.push_back(place);
    witness = now_.waiting[place + now_.width];
  }
  for (; !unlisted_.empty(); unlisted_.pop_back()) {
    const std::size_t place = unlisted_.back();
    const std::size_t tag = place % (2 * now_.width);
    const std::uint64_t due = now_.round_start + place / (2 * now_.width);
    witness =
        witness_of(runs_.add({due - moves_->of_tags[tag].delay_in(chain_), tag, run_of(witness)}));
    now_.waiting[place] = NAN;
    now_.waiting[place + now_.width] = witness;
  }
  return witness;
}

void lane_search::end_round() {
  for_paths([&](double& witness) { witness = listed(witness); });
  if (runs_.is_crowded()) {
    runs_.collect_garbage([&](const auto& visit) {
      for_paths([&](double& witness) {
        std::size_t run = run_of(witness);
        visit(run);
        witness = witness_of(run);
      });
    });
  }
  const std::size_t row_size = 2 * now_.width;
  const std::span<double> best(now_.best.data(), now_.width);
  if (now_.letters % 2 == 1) std::copy_n(&now_.best[row_size], row_size, best.begin());
  const auto due = now_.waiting.begin() + static_cast<std::ptrdiff_t>(now_.letters * row_size);
  std::copy_n(due, longest_delay_ * row_size, now_.waiting.begin());
  // Scores that stay near 0 lose no digit.
  const double highest = std::ranges::max(best);
  const double shift = std::isinf(highest) ? 0 : highest;
  for (std::size_t state = 0; state < now_.states; ++state) {
    tile& own = now_.tiles[state / tile_size];
    const double gain = std::exchange(own.sum[state % tile_size], 0) - shift;
    for (std::size_t t = 0; t < longest_delay_; ++t) now_.waiting[t * row_size + state] += gain;
    own.open_from[state % tile_size] -= static_cast<double>(now_.letters);
    best[state] -= shift;
  }
  now_.round_start += std::exchange(now_.letters, 0);
}

std::vector<segment> lane_search::finish() {
  const double* const last = &now_.best[now_.letters % 2 * 2 * now_.width];
  const auto total = [&](std::size_t state) {
    return last[state] + moves_->of_tags[state].states[0].finish;
  };
  const std::size_t state = std::ranges::max(all_states(now_.states), {}, total);
  if (std::isinf(total(state))) return {};
  return runs_.segments(moves_->all, chain_, run_of(listed(last[now_.width + state])));
}

}  // namespace hmm
}  // namespace dnadice
#endif
