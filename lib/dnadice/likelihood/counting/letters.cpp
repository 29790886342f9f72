#include <bit>

#include "dnadice/kernel/targets.hpp"
#include "dnadice/likelihood/counting/counter.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dnadice/likelihood/counting/letters.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace dnadice::likelihood::HWY_NAMESPACE {

/// C and T have the low bit, G and T the high one. The loop is compiled for each instruction set,
/// which makes `popcount` one instruction.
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
  for (const std::uint8_t* bytes = bases.data() + at / 4; at + 32 <= end; at += 32, bytes += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes, sizeof word);
    add(word);
  }
  add_some(end - at);
  counts[0] += end - first - low - high + both;
  counts[1] += low - both;
  counts[2] += high - both;
  counts[3] += both;
}

}  // namespace dnadice::likelihood::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dnadice::likelihood {

HWY_EXPORT(count_letter_bits);

void count_letters(const packed_bases& bases, std::uint64_t first, std::uint64_t end,
                   std::span<std::uint64_t> counts) {
  HWY_DYNAMIC_DISPATCH(count_letter_bits)(bases, first, end, counts.data());
}

}  // namespace dnadice::likelihood
#endif
