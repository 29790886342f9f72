#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "dnadice/sequence/alphabet.hpp"
#include "dnadice/support/simd/aligned.hpp"

namespace dnadice {

/// This many N in a row, or more, are a gap.
inline constexpr std::uint64_t shortest_gap = 10;

/// Bases at two bits each (A 0, C 1, G 2, T 3), four to a byte, the first in the lowest bits.
class packed_bases {
 public:
  /// This many readable bytes follow the last base.
  static constexpr std::size_t padding = 64;

  packed_bases() = default;
  packed_bases(const packed_bases& other);
  packed_bases(packed_bases&& other) noexcept { swap(other); }
  packed_bases& operator=(packed_bases other) noexcept {
    swap(other);
    return *this;
  }
  ~packed_bases();

  std::uint64_t size() const { return size_; }
  const std::uint8_t* data() const { return bytes_ != nullptr ? bytes_ : no_bases; }
  unsigned operator[](std::uint64_t index) const { return window(index) & 3U; }

  /// The 29 or more bases from `index` on, the first in the lowest bits.
  std::uint64_t window(std::uint64_t index) const {
    std::uint64_t bits = 0;
    std::memcpy(&bits, data() + index / 4, sizeof bits);
    return bits >> (2 * (index % 4));
  }

  /// Adds `count` bases to a multiple of four, and returns the bytes for the caller to fill.
  std::uint8_t* extend(std::uint64_t count);

 private:
  void grow(std::size_t needed);
  void swap(packed_bases& other) noexcept;

  static constexpr std::uint8_t no_bases[padding] = {};
  std::uint8_t* bytes_ = nullptr;
  std::uint64_t size_ = 0;
  std::size_t capacity_ = 0;
};

/// A sequence of the input, or the part of one that a region selects.
struct record {
  std::string name;
  std::uint64_t start = 0;      ///< Coordinate of its first letter: 0 unless it is a region.
  std::uint64_t length = 0;     ///< Gaps included.
  bool circular = false;        ///< Its last letter is followed by its first.
  std::uint64_t remaining = 0;  ///< The whole record's letters after its last: 0 unless a region.
  std::string alias = {};  ///< Another name that finds it, such as GenBank's accession.version.
};

/// A non-empty run of letters between gaps. Each is a chain of its own.
struct contig {
  std::size_t record = 0;
  std::uint64_t start = 0;  ///< Coordinate of its first letter in the record, from 0.
  std::uint64_t first = 0;  ///< Index of that letter in `genome::bases` or `genome::symbols`.
  std::uint64_t length = 0;

  /// The part that lies at the coordinates [from, to), which must overlap it.
  contig within(std::uint64_t from, std::uint64_t to) const {
    const std::uint64_t skipped = from > start ? from - start : 0;
    const std::uint64_t kept = to - start < length ? to - start : length;
    return {record, start + skipped, first + skipped, kept - skipped};
  }
};

/// A letter other than A, C, G and T. Its place in `genome::bases` holds an arbitrary base.
struct ambiguous_letter {
  std::uint64_t index : 60;
  std::uint64_t bases : 4;  ///< A `base_set`.
};

/// A run of `-` or `.` in an aligned FASTA. It takes no coordinate.
struct dash_run {
  std::size_t record = 0;
  std::uint64_t before = 0;  ///< Coordinate of the letter that follows it.
  std::uint64_t length = 0;
};

/// Whole records. Gaps take no room: the contigs lie end to end in `bases`.
struct genome {
  std::vector<record> records;
  std::vector<contig> contigs;                 ///< In the order of records and coordinates.
  aligned_vector<ambiguous_letter> ambiguous;  ///< Sorted by index.
  packed_bases bases;
  /// In an alphabet other than DNA, these codes take the place of `bases` and `ambiguous`.
  std::vector<std::uint32_t> symbols;
  std::vector<dash_run> dashes;  ///< Sorted. Empty unless `read_options::keep_dashes`.
  dnadice::alphabet alphabet;
};

/// A genome from (name, letters) pairs, as in `make_genome({{"a", "ACGT"}, {"b", "ggn-c"}})`.
/// Dashes are kept in `genome::dashes`.
genome make_genome(const std::vector<std::pair<std::string, std::string>>& sequences,
                   bool skip_masked = false);
/// The same in any alphabet.
genome make_genome(const std::vector<std::pair<std::string, std::string>>& sequences,
                   const alphabet& symbols);

/// The contigs of a record that overlap the coordinates [start, end).
std::span<const contig> contigs_of(const genome& sequences, std::size_t record,
                                   std::uint64_t start = 0, std::uint64_t end = UINT64_MAX);

/// The ambiguous letters among the indices [first, first + length) of `genome::bases`.
std::span<const ambiguous_letter> ambiguous_in(const genome& sequences, std::uint64_t first,
                                               std::uint64_t length);

std::span<const dash_run> dashes_of(const genome& sequences, std::size_t record);

/// The upper-case IUPAC letters that a record has at the coordinates [start, end), gaps as N.
/// In another alphabet, its symbols as `spell` gives them.
std::string letters(const genome& sequences, std::size_t record, std::uint64_t start = 0,
                    std::uint64_t end = UINT64_MAX);

/// A record's letters with its dashes, as `-`: its row of an alignment.
std::string aligned_letters(const genome& sequences, std::size_t record);

}  // namespace dnadice
