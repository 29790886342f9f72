#include <bit>

#include "dnadice/counts/counting/word_counter.hpp"
#include "dnadice/support/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dnadice/counts/counting/letters.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace dnadice::counts::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// C and T have the low bit, G and T the high one.
HWY_FLATTEN void count_letter_bits(const packed_bases& bases, std::uint64_t first,
                                   std::uint64_t end, std::uint64_t* counts) {
  constexpr std::uint64_t low_bits = 0x5555'5555'5555'5555;
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  std::uint64_t both = 0;
  const auto add = [&](std::uint64_t word) {
    low += std::popcount(word & low_bits);
    high += std::popcount(word & ~low_bits);
    both += std::popcount(word & word >> 1 & low_bits);
  };
  std::uint64_t at = first;
  const auto add_some = [&](std::uint64_t count) {
    add(bases.window(at) & ((std::uint64_t{1} << (2 * count)) - 1));
    at += count;
  };
  add_some(std::min(end - at, -at % 4));
  const hn::ScalableTag<std::uint64_t> tag;
  const std::uint64_t per_vector = 32 * hn::Lanes(tag);
  const auto lows = hn::Set(tag, low_bits);
  const auto load = [&](std::uint64_t index) {
    auto vector = hn::Zero(tag);
    std::memcpy(&vector.raw, bases.data() + index / 4, per_vector / 4);
    return vector;
  };
  const auto total = [&](auto sums) { return hn::GetLane(hn::SumOfLanes(tag, sums)); };
  auto low_sums = hn::Zero(tag), high_sums = low_sums, both_sums = low_sums;
  for (; at + 2 * per_vector <= end; at += 2 * per_vector) {
    // The low bits of two vectors fill one, and so do their high bits.
    const auto a = load(at);
    const auto b = load(at + per_vector);
    const auto low_pair = hn::Or(hn::And(lows, a), hn::AndNot(lows, hn::ShiftLeft<1>(b)));
    const auto high_pair = hn::Or(hn::And(lows, hn::ShiftRight<1>(a)), hn::AndNot(lows, b));
    low_sums = hn::Add(low_sums, hn::PopulationCount(low_pair));
    high_sums = hn::Add(high_sums, hn::PopulationCount(high_pair));
    both_sums = hn::Add(both_sums, hn::PopulationCount(hn::And(low_pair, high_pair)));
  }
  low += total(low_sums);
  high += total(high_sums);
  both += total(both_sums);
  while (end - at > 28) add_some(28);
  add_some(end - at);
  counts[0] += end - first - low - high + both;
  counts[1] += low - both;
  counts[2] += high - both;
  counts[3] += both;
}

}  // namespace dnadice::counts::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dnadice::counts {

HWY_EXPORT(count_letter_bits);

void count_letters(const packed_bases& bases, std::uint64_t first, std::uint64_t end,
                   std::span<std::uint64_t> counts) {
  HWY_DYNAMIC_DISPATCH(count_letter_bits)(bases, first, end, counts.data());
}

}  // namespace dnadice::counts
#endif
