#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <vector>

#include "dnadice/align/alignment.hpp"

namespace dnadice::align {

/// A pair in codes that are equal just where the bases are, to be compared eight at a time.
/// Eight codes that equal nothing lie before and after each sequence.
class comparable_pair {
 public:
  static constexpr std::size_t word = sizeof(std::uint64_t);
  static constexpr std::uint64_t each_byte = UINT64_MAX / 255;

  comparable_pair() = default;
  explicit comparable_pair(letter_pair pair) { assign(pair); }
  void assign(letter_pair pair);

  const std::uint8_t* query() const { return codes_.data() + word; }
  const std::uint8_t* target() const { return codes_.data() + target_start_; }

  /// Has a byte other than 0 for each of eight codes that differ, the first in the lowest bits.
  static std::uint64_t differences(const std::uint8_t* a, const std::uint8_t* b) {
    static_assert(std::endian::native == std::endian::little);
    std::uint64_t first = 0;
    std::uint64_t second = 0;
    std::memcpy(&first, a, word);
    std::memcpy(&second, b, word);
    return first ^ second;
  }

  /// How many of the bytes of `differences` are not 0.
  static std::int64_t count(std::uint64_t differ) {
    return static_cast<std::int64_t>((((differ + 7 * each_byte) >> 3 & each_byte) * each_byte) >>
                                     56);
  }

  /// The number of equal codes in a row from `a` and `b` on, up to `most`.
  static std::size_t matches(const std::uint8_t* a, const std::uint8_t* b,
                             std::size_t most = SIZE_MAX) {
    for (std::size_t done = 0; done < most; done += word) {
      if (const std::uint64_t differ = differences(a + done, b + done); differ != 0)
        return std::min<std::size_t>(most, done + std::countr_zero(differ) / word);
    }
    return most;
  }

  /// The number of equal codes in a row before `a` and `b`.
  static std::size_t matches_before(const std::uint8_t* a, const std::uint8_t* b) {
    for (std::size_t done = word;; done += word) {
      if (const std::uint64_t differ = differences(a - done, b - done); differ != 0)
        return done - word + std::countl_zero(differ) / word;
    }
  }

 private:
  std::vector<std::uint8_t> codes_;
  std::size_t target_start_ = 0;
};

}  // namespace dnadice::align
