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
  // Each round trades a bit of the register's index for one of the lane's, by a cheap shuffle.
  const auto round = [&](std::size_t bit, const auto& low, const auto& high) {
#pragma GCC unroll 8
    for (std::size_t k = 0; k < Side; ++k) {
      if ((k & bit) != 0) continue;
      const auto first = rows[k];
      rows[k] = low(first, rows[k + bit]);
      rows[k + bit] = high(first, rows[k + bit]);
    }
  };
  if constexpr (Side >= 4) {
    round(
        2, [&](auto a, auto b) { return ConcatLowerLower(tag, b, a); },
        [&](auto a, auto b) { return ConcatUpperUpper(tag, b, a); });
  }
  if constexpr (Side == 8) {
    round(
        4, [&](auto a, auto b) { return ConcatEven(tag, b, a); },
        [&](auto a, auto b) { return ConcatOdd(tag, b, a); });
  }
  if constexpr (Side >= 2) {
    round(
        1, [&](auto a, auto b) { return InterleaveLower(tag, a, b); },
        [&](auto a, auto b) { return InterleaveUpper(tag, a, b); });
  }
#pragma GCC unroll 8
  for (std::size_t k = 0; k < Side; ++k) put(k, rows[Side == 8 ? k % 2 * 4 + k / 2 : k]);
}

/// The columns that are transposed at a time.
inline constexpr std::size_t side = lane_pack::part_size;

/// Writes a pack for each of `side` columns of the lanes' rows.
inline void rows_to_packs(const double* const (&rows)[most_lanes], std::size_t column,
                          lane_pack (&packs)[side]) {
  lane_pack::for_parts([&](std::size_t p) {
    transpose<side>(
        [&](std::size_t k) { return hn::LoadU(lane_pack::tag(), rows[p * side + k] + column); },
        [&](std::size_t k, auto part) { packs[k].parts[p] = part; });
  });
}

/// Adds the pack at `pack_at(k)` to `column + k` of the lanes' rows, for `side` columns.
inline void add_packs_to_rows(const auto& pack_at, std::size_t column,
                              double* const (&rows)[most_lanes]) {
  const lane_pack::tag tag;
  lane_pack::for_parts([&](std::size_t p) {
    transpose<side>([&](std::size_t k) { return hn::LoadU(tag, pack_at(k) + p * side); },
                    [&](std::size_t k, auto part) {
                      double* sum = rows[p * side + k] + column;
                      hn::StoreU(hn::Add(hn::LoadU(tag, sum), part), tag, sum);
                    });
  });
}

/// Each call of `next()` gives `Width` registers. After `side` calls, this has the sum of the lanes
/// of each of them, in order. Every round of additions halves the lanes that a register takes.
template <std::size_t Width, std::size_t Calls = side>
pack<double, Width * side> sums_of_lanes(const auto& next) {
  if constexpr (Calls == 1) {
    return next();
  } else {
    const auto first = sums_of_lanes<Width, Calls / 2>(next);
    const auto second = sums_of_lanes<Width, Calls / 2>(next);
    const auto part = [&](std::size_t k) { return (k < Width ? first : second).parts[k % Width]; };
    return first.from_parts([&](std::size_t p) {
      return hn::Add(ConcatEven(lane_pack::tag(), part(2 * p + 1), part(2 * p)),
                     ConcatOdd(lane_pack::tag(), part(2 * p + 1), part(2 * p)));
    });
  }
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

}  // namespace dnadice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
