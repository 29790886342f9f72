// The sparse schedule around `chain_step`: a lane for each block, and one walk along the edges for
// each letter. This is what advance-inl.hpp and share_back-inl.hpp have in common, and
// sparse_kernels.hpp says what each computes.
//
// No helper is HWY_INLINE: GCC 12 does not flatten through one, and leaves `chain_step` a call.

#if defined(DNADICE_WALKS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DNADICE_WALKS_INL
#undef DNADICE_WALKS_INL
#else
#define DNADICE_WALKS_INL
#endif

#include <type_traits>

#include "dnadice/kernel/scaling-inl.hpp"
#include "dnadice/kernel/sparse/sparse_kernels.hpp"
#include "dnadice/kernel/sparse/transpose-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace dnadice::HWY_NAMESPACE {

/// Whether weights are picked, and square groups taken, in registers. Else, as at a block's first
/// step, all emissions go through a row in memory.
template <template <class> class Semiring>
inline constexpr bool walks_in_registers = scaling<Semiring>::cheap && lane_picker<>::available;

/// Calls `visit(degree)`, with a constant if it is small, so that the loop over the arcs unrolls.
template <bool Unrolled>
void with_degree(std::size_t degree, const auto& visit) {
  static_assert(edge_walk::small_degree == 4);
  if (degree == 1) return visit(std::integral_constant<std::size_t, 1>());
  if constexpr (Unrolled) {
    if (degree == 2) return visit(std::integral_constant<std::size_t, 2>());
    if (degree == 3) return visit(std::integral_constant<std::size_t, 3>());
    if (degree == 4) return visit(std::integral_constant<std::size_t, 4>());
  }
  visit(degree);
}

template <class Number>
void find_rows(const lane_letters& letters, Number* const* tables, std::size_t table,
               std::size_t step, Number* (&rows)[most_lanes]) {
  const std::uint32_t* symbols = letters.symbols + table * most_lanes * letters.pitch + step;
#pragma GCC unroll 8
  for (std::size_t lane = 0; lane < most_lanes; ++lane)
    rows[lane] = tables[table] + symbols[lane * letters.pitch] * letters.tables[table].pitch;
}

/// The index in its table of the column of a square group's first target.
inline std::size_t first_column(const edge_walk& edges, const lane_letters& letters,
                                const edge_walk::group& group, std::size_t target) {
  return (edges.columns[target] - letters.tables[group.table].place) / most_lanes;
}

}  // namespace dnadice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
