// Sums of probabilities for a walk that has every move, whose arcs are a matrix with a row for each
// target. Several states take a step together, which shares their loads and needs no indices.

#if defined(DNADICE_COMPLETE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DNADICE_COMPLETE_INL
#undef DNADICE_COMPLETE_INL
#else
#define DNADICE_COMPLETE_INL
#endif

#include <limits>
#include <type_traits>

#include "dnadice/kernel/scaling-inl.hpp"
#include "dnadice/kernel/sparse/transpose-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace dnadice::HWY_NAMESPACE {

template <std::size_t Size>
using tile_size = std::integral_constant<std::size_t, Size>;

/// Calls `visit(first state, a constant count of states)`.
inline void for_state_tiles(std::size_t states, const auto& visit) {
  std::size_t first = 0;
  for (; first + 4 <= states; first += 4) visit(first, tile_size<4>());
  if (states % 4 == 3) visit(first, tile_size<3>());
  if (states % 4 == 2) visit(first, tile_size<2>());
  if (states % 4 == 1) visit(first, tile_size<1>());
}

/// Calls `finish(state, the sum of its arcs)` for each state.
inline void sum_all_arcs(std::size_t states, const double* arcs, const double* vector,
                         const auto& finish) {
  for_state_tiles(states, [&]<std::size_t Tile>(std::size_t first, tile_size<Tile>) {
    const double* const rows = arcs + first * states;
    const auto sums = chain_step<probability<weights<Tile * most_lanes>>>(
        all_states(states),
        [&](std::size_t i) {
          return join<Tile, most_lanes>(
              [&](std::size_t) { return lane_pack::load(vector + i * most_lanes); });
        },
        [&](std::size_t i) {
          return join<Tile, most_lanes>(
              [&](std::size_t k) { return lane_pack(rows[k * states + i]); });
        });
#pragma GCC unroll 4
    for (std::size_t k = 0; k < Tile; ++k) {
      finish(first + k, lane_pack::from_parts([&](std::size_t p) {
               return sums.parts[k * lane_pack::part_count + p];
             }));
    }
  });
}

/// Shares the posteriors `from` among the arcs by what each brought from the vector `kept`, and
/// writes the sources' posteriors `to`. It overwrites `from`.
template <bool Counting>
inline void share_all_arcs(std::size_t states, const double* arcs, const double* kept, double* from,
                           double* to, double* uses) {
  sum_all_arcs(states, arcs, kept, [&](std::size_t j, const lane_pack& total) {
    const lane_pack least(std::numeric_limits<double>::min());
    (lane_pack::load(from + j * most_lanes) / max(total, least)).store(from + j * most_lanes);
  });
  for_state_tiles(states, [&]<std::size_t Tile>(std::size_t first, tile_size<Tile>) {
    lane_pack own[Tile];
    lane_pack sums[Tile];
#pragma GCC unroll 4
    for (std::size_t k = 0; k < Tile; ++k) {
      own[k] = lane_pack::load(kept + (first + k) * most_lanes);
      sums[k] = lane_pack(0);
    }
    for (std::size_t j = 0, arc = first; j < states; ++j, arc += states) {
      const lane_pack rate = lane_pack::load(from + j * most_lanes);
#pragma GCC unroll 4
      for (std::size_t k = 0; k < Tile; ++k) {
        const lane_pack part = rate * lane_pack(arcs[arc + k]);
        sums[k] = sums[k] + part;
        if constexpr (Counting) {
          double* const use = uses + (arc + k) * most_lanes;
          multiply_add(part, own[k], lane_pack::load(use)).store(use);
        }
      }
    }
#pragma GCC unroll 4
    for (std::size_t k = 0; k < Tile; ++k) (sums[k] * own[k]).store(to + (first + k) * most_lanes);
  });
}

}  // namespace dnadice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
