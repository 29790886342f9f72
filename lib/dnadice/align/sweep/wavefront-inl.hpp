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
#include "dnadice/support/simd/pack-inl.hpp"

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
    for (grid::edge<relay>& each : below_) {
      each.diagonal.fill(idle);
      each.gap.fill(idle);
    }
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
      above[c] = {hand_down(below_[c].diagonal, first.diagonal),
                  hand_down(below_[c].gap, first.gap)};
    }
  }

  /// Takes the edges out of each lane's last row. `bottom(column, edge)` gets those out of the
  /// grid, and `leave(rank)` is called for the lane that finishes.
  void end_step(std::size_t step, const edges& below, const auto& bottom, const auto& leave) {
    constexpr std::size_t last = 1 + lane(Lanes::size - 1);
#pragma GCC unroll 4
    for (std::size_t c = 0; c < Width; ++c) {
      below[c].diagonal.store(&below_[c].diagonal[1]);
      below[c].gap.store(&below_[c].gap[1]);
      if (step + 1 >= Lanes::size)
        bottom((step + 1 - Lanes::size) * Width + c,
               grid::edge<number>{below_[c].diagonal[last], below_[c].gap[last]});
    }
    if (step + 1 >= lane_steps_) leave(step + 1 - lane_steps_);
  }

 private:
  /// A number for each lane, with room for one more at either end.
  using relay = std::array<number, Lanes::size + 2>;

  static Lanes hand_down(relay& slots, number entering) {
    (Backwards ? slots.back() : slots.front()) = entering;
    return Lanes::load(&slots[Backwards ? 2 : 0]);
  }

  std::size_t lane_steps_;
  number idle_;
  std::array<grid::edge<relay>, Width> below_;
};

}  // namespace dnadice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
