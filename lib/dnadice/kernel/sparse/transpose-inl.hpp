// Moves numbers between a row for each lane and a pack for each column.

#if defined(DNADICE_TRANSPOSE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DNADICE_TRANSPOSE_INL
#undef DNADICE_TRANSPOSE_INL
#else
#define DNADICE_TRANSPOSE_INL
#endif

#include <cstdint>

#include "dnadice/kernel/blocks/block_list.hpp"
#include "dnadice/support/simd/pack-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace dnadice::HWY_NAMESPACE {

using lane_pack = pack<double, most_lanes>;

/// Calls `put(k, column k)` for the square of registers `get(0)`, `get(1)`, …
template <std::size_t Side>
inline void transpose(const auto& get, const auto& put) {
  const hn::CappedTag<double, Side> tag;
  hn::Vec<decltype(tag)> rows[Side];
#pragma GCC unroll 8
  for (std::size_t k = 0; k < Side; ++k) rows[k] = get(k);
  if constexpr (Side == 4) {  // AVX2 is slow to cross the halves of a register.
#pragma GCC unroll 2
    for (std::size_t k = 0; k < 2; ++k) {
      const auto low =
          k == 0 ? InterleaveLower(tag, rows[0], rows[1]) : InterleaveUpper(tag, rows[0], rows[1]);
      const auto high =
          k == 0 ? InterleaveLower(tag, rows[2], rows[3]) : InterleaveUpper(tag, rows[2], rows[3]);
      put(k, ConcatLowerLower(tag, high, low));
      put(k + 2, ConcatUpperUpper(tag, high, low));
    }
    return;
  } else if constexpr (Side > 1) {
#pragma GCC unroll 3
    for (std::size_t round = 1; round < Side; round *= 2) {
      hn::Vec<decltype(tag)> next[Side];
#pragma GCC unroll 4
      for (std::size_t k = 0; k < Side / 2; ++k) {
        next[k] = ConcatEven(tag, rows[2 * k + 1], rows[2 * k]);
        next[k + Side / 2] = ConcatOdd(tag, rows[2 * k + 1], rows[2 * k]);
      }
#pragma GCC unroll 8
      for (std::size_t k = 0; k < Side; ++k) rows[k] = next[k];
    }
  }
#pragma GCC unroll 8
  for (std::size_t k = 0; k < Side; ++k) put(k, rows[k]);
}

/// Calls `visit(first column, first lane)` for each square.
inline void for_squares(std::size_t columns, const auto& visit) {
  constexpr std::size_t side = lane_pack::part_size;
  for (std::size_t column = 0; column < columns; column += side)
    lane_pack::for_parts([&](std::size_t part) { visit(column, part * side); });
}

inline void rows_to_packs(const double* const (&rows)[most_lanes], std::size_t columns,
                          double* packs) {
  const lane_pack::tag tag;
  for_squares(columns, [&](std::size_t column, std::size_t lane) {
    transpose<lane_pack::part_size>(
        [&](std::size_t k) { return hn::LoadU(tag, rows[lane + k] + column); },
        [&](std::size_t k, auto part) {
          hn::StoreU(part, tag, packs + (column + k) * most_lanes + lane);
        });
  });
}

/// Picks for each lane one of four weights, where a register holds as many.
template <class Tag = lane_pack::tag>
class lane_picker {
 public:
  static constexpr bool available = hn::MaxLanes(Tag()) >= 4;

  explicit lane_picker(const std::int32_t* choices) {
    const hn::RebindToSigned<Tag> wide;
    const hn::Rebind<std::int32_t, Tag> narrow;
    for (std::size_t p = 0; p < lane_pack::part_count; ++p) {
      indices_[p] = IndicesFromVec(
          Tag(), PromoteTo(wide, hn::LoadU(narrow, choices + p * lane_pack::part_size)));
    }
  }

  lane_pack pick(const double* four) const {
    hn::Vec<Tag> weights;
    if constexpr (lane_pack::part_size > 4 && available) {
      weights = ZeroExtendVector(Tag(), hn::LoadU(hn::Half<Tag>(), four));
    } else {
      weights = hn::LoadU(Tag(), four);
    }
    return lane_pack::from_parts(
        [&](std::size_t p) { return TableLookupLanes(weights, indices_[p]); });
  }

 private:
  decltype(IndicesFromVec(Tag(),
                          hn::Zero(hn::RebindToSigned<Tag>()))) indices_[lane_pack::part_count];
};

/// Column k has the pack at `places[k]`. Those after the last, up to a multiple of `most_lanes`,
/// must be 0.
inline void add_packs_to_rows(const double* packs, const std::uint32_t* places, std::size_t columns,
                              double* const (&rows)[most_lanes]) {
  const lane_pack::tag tag;
  for_squares(columns, [&](std::size_t column, std::size_t lane) {
    transpose<lane_pack::part_size>(
        [&](std::size_t k) { return hn::LoadU(tag, packs + places[column + k] + lane); },
        [&](std::size_t k, auto part) {
          double* sum = rows[lane + k] + column;
          hn::StoreU(hn::Add(hn::LoadU(tag, sum), part), tag, sum);
        });
  });
}

}  // namespace dnadice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
