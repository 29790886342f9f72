#include "dnadice/sequence/building/packer.hpp"

#include <utility>

#include "dnadice/support/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dnadice/sequence/building/packer.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace dnadice::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// By a letter's low four bits: A is 1, C 3, T 4, U 5 and G 7.
alignas(16) constexpr std::uint8_t base_by_low_bits[16] = {0, 0, 0, 1, 3, 3, 0, 2};

/// Translates the letters at the front of [from, end), and returns their number.
HWY_INLINE std::size_t scan_line(const std::uint8_t* from, const std::uint8_t* end,
                                 const letter_class& wanted, std::uint8_t* codes) {
  std::size_t count = 0;
#if HWY_TARGET != HWY_SCALAR
  const hn::CappedTag<std::uint8_t, packer_slack> tag;
  const auto members = hn::LoadDup128(tag, wanted.by_low_bits.data());
  const auto bases = hn::LoadDup128(tag, base_by_low_bits);
  for (; count + hn::Lanes(tag) <= static_cast<std::size_t>(end - from); count += hn::Lanes(tag)) {
    const auto text = hn::LoadU(tag, from + count);
    const auto low_bits = hn::And(text, hn::Set(tag, 15));
    hn::StoreU(hn::TableLookupBytes(bases, low_bits), tag, codes + count);
    const auto other = hn::Ne(hn::TableLookupBytes(members, low_bits),
                              hn::Or(text, hn::Set(tag, wanted.case_bit)));
    if (!hn::AllFalse(tag, other)) return count + hn::FindKnownFirstTrue(tag, other);
  }
#endif
  for (; from + count < end && wanted.contains(static_cast<char>(from[count])); ++count) {
    codes[count] = base_by_low_bits[from[count] & 15];
  }
  return count;
}

/// The size of the LF or CRLF at `at`, or 0.
HWY_INLINE std::size_t line_end_size(const std::uint8_t* at, const std::uint8_t* end) {
  if (at < end && at[0] == '\n') return 1;
  return end - at > 1 && at[0] == '\r' && at[1] == '\n' ? 2 : 0;
}

scanned_run scan_run_lanes(std::string_view text, letter_class wanted, std::uint8_t* codes) {
  const auto* const begin = reinterpret_cast<const std::uint8_t*>(text.data());
  const std::uint8_t* const end = begin + text.size();
  const std::uint8_t* at = begin;
  std::size_t letters = 0;
  std::size_t lines = 0;
  for (std::size_t last_width = 0;;) {
    const std::size_t width = scan_line(at, end, wanted, codes + letters);
    const std::size_t ending = line_end_size(at + width, end);
    at += width + ending;
    letters += width;
    if (ending == 0) return {static_cast<std::size_t>(at - begin), letters, lines};
    ++lines;
    if (width != std::exchange(last_width, width)) continue;
    // Stepping by the known width lets the processor start on a line before the last is scanned.
    for (const std::size_t stride = width + ending;
         scan_line(at, end, wanted, codes + letters) == width &&
         line_end_size(at + width, end) == ending;
         ++lines) {
      at += stride;
      letters += width;
    }
  }
}

void pack_codes_lanes(const std::uint8_t* codes, std::size_t count, std::uint8_t* packed) {
  const hn::CappedTag<std::uint32_t, 16> fours;
  const hn::Rebind<std::uint8_t, decltype(fours)> bytes;
  for (std::size_t i = 0; i < count / 4; i += hn::Lanes(fours)) {
    auto four = hn::LoadU(fours, reinterpret_cast<const std::uint32_t*>(codes) + i);
    four = hn::Or(four, hn::ShiftRight<6>(four));
    four = hn::Or(four, hn::ShiftRight<12>(four));
    hn::StoreU(hn::TruncateTo(bytes, four), bytes, packed + i);
  }
}

}  // namespace
}  // namespace dnadice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dnadice {

HWY_EXPORT(scan_run_lanes);
HWY_EXPORT(pack_codes_lanes);

scanned_run scan_run(std::string_view text, const letter_class& wanted, std::uint8_t* codes) {
  return HWY_DYNAMIC_DISPATCH(scan_run_lanes)(text, wanted, codes);
}

void pack_codes(const std::uint8_t* codes, std::size_t count, std::uint8_t* packed) {
  HWY_DYNAMIC_DISPATCH(pack_codes_lanes)(codes, count, packed);
}

}  // namespace dnadice
#endif
