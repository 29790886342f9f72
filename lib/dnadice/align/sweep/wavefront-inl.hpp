// SIMD lanes that share one grid. Each lane has a run of rows, takes `Width` columns in a step,
// and lags one step behind the lane above. Highway includes this file once for each instruction
// set.

#if defined(DNADICE_ALIGN_WAVEFRONT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DNADICE_ALIGN_WAVEFRONT_INL
#undef DNADICE_ALIGN_WAVEFRONT_INL
#else
#define DNADICE_ALIGN_WAVEFRONT_INL
#endif

#include <array>
#include <cstddef>

#include "dnadice/kernel/grid.hpp"
#include "dnadice/support/simd/select-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace dnadice::HWY_NAMESPACE {

/// A lane's rank is its place from the top. `Backwards`, the last lane has rank 0. The caller
/// carries the edges down through the lanes' rows between `begin_step` and `end_step`.
template <class Lanes, std::size_t Width, bool Backwards = false>
class wavefront {
 public:
  using number = typename Lanes::lane;
  using edges = std::array<grid::edge<Lanes>, Width>;

  /// Each lane takes `lane_steps`. Before and after them, it is handed `idle`.
  wavefront(std::size_t lane_steps, number idle) : lane_steps_(lane_steps), idle_(idle) {
    below_.fill(idle);
    std::array<number, Lanes::size> ranks;
    for (std::size_t rank = 0; rank < Lanes::size; ++rank) ranks[lane(rank)] = rank;
    ranks_ = Lanes::load(ranks.data());
  }

  static constexpr std::size_t lane(std::size_t rank) {
    return Backwards ? Lanes::size - 1 - rank : rank;
  }

  /// Sets the edges into each lane's first row. `top(column)` gives those into the grid, and
  /// `enter(rank)` is called for the lane that begins.
  void begin_step(std::size_t step, edges& above, const auto& top, const auto& enter) {
    if (step < Lanes::size) enter(step);
#pragma GCC unroll 4
    for (std::size_t c = 0; c < Width; ++c) {
      const grid::edge<number> first =
          step < lane_steps_ ? top(step * Width + c) : grid::edge<number>{idle_, idle_};
      above[c] = {hand_down(2 * c, first.diagonal), hand_down(2 * c + 1, first.gap)};
    }
  }

  /// Takes the edges out of each lane's last row. `bottom(column, edge)` gets those out of the
  /// grid, and `leave(rank)` is called for the lane that finishes.
  void end_step(std::size_t step, const edges& below, const auto& bottom, const auto& leave) {
    constexpr std::size_t last = lane(Lanes::size - 1);
#pragma GCC unroll 4
    for (std::size_t c = 0; c < Width; ++c) {
      below[c].diagonal.store(slot(2 * c));
      below[c].gap.store(slot(2 * c + 1));
      if (step + 1 >= Lanes::size)
        bottom((step + 1 - Lanes::size) * Width + c,
               grid::edge<number>{slot(2 * c)[last], slot(2 * c + 1)[last]});
    }
    if (step + 1 >= lane_steps_) leave(step + 1 - lane_steps_);
  }

 private:
  number* slot(std::size_t index) { return below_.data() + (index + 1) * Lanes::size; }

  Lanes hand_down(std::size_t index, number entering) {
    return where_equal(ranks_, Lanes(0), Lanes(entering),
                       Lanes::load(slot(index) + (Backwards ? 1 : -1)));
  }

  /// The edges out of the lanes, between two spare slots that shifted loads reach into.
  alignas(Lanes) std::array<number, (2 * Width + 2) * Lanes::size> below_;
  Lanes ranks_;
  std::size_t lane_steps_;
  number idle_;
};

}  // namespace dnadice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
