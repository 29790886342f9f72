#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <vector>

namespace dnadice {

/// A set of bases: bit 0 is A, then C, G and T. An IUPAC letter stands for one such set.
using base_set = std::uint8_t;

/// Bases at two bits each (A 0, C 1, G 2, T 3), four to a byte, the first in the lowest bits.
class packed_bases {
 public:
  /// This many readable bytes follow the last base.
  static constexpr std::size_t padding = 64;

  std::uint64_t size() const { return size_; }
  const std::uint8_t* data() const { return bytes_.data(); }
  unsigned operator[](std::uint64_t index) const { return window(index) & 3U; }

  /// The 29 or more bases from `index` on, the first in the lowest bits.
  std::uint64_t window(std::uint64_t index) const {
    std::uint64_t bits = 0;
    std::memcpy(&bits, data() + index / 4, sizeof bits);
    return bits >> (2 * (index % 4));
  }

 private:
  std::vector<std::uint8_t> bytes_ = std::vector<std::uint8_t>(padding);
  std::uint64_t size_ = 0;
};

/// A sequence of the input, or the part of one that a region selects.
struct record {
  std::string name;
  std::uint64_t start = 0;   ///< Coordinate of its first letter: 0 unless it is a region.
  std::uint64_t length = 0;  ///< Gaps included.
};

/// A non-empty run of letters between gaps. Each is a chain of its own.
struct contig {
  std::size_t record = 0;
  std::uint64_t start = 0;  ///< Coordinate of its first letter in the record, from 0.
  std::uint64_t first = 0;  ///< Index of that letter in `genome::bases`.
  std::uint64_t length = 0;
};

/// A letter other than A, C, G and T. Its place in `genome::bases` holds an arbitrary base.
struct ambiguous_letter {
  std::uint64_t index : 60;
  std::uint64_t bases : 4;  ///< A `base_set`.
};

/// Whole records. Gaps take no room: the contigs lie end to end in `bases`.
struct genome {
  std::vector<record> records;
  std::vector<contig> contigs;              ///< In the order of records and coordinates.
  std::vector<ambiguous_letter> ambiguous;  ///< Sorted by index.
  packed_bases bases;
};

}  // namespace dnadice
