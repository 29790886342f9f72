// Subsets of a few rays or walls, as bits: in one word where they fit, which is the rule.
#pragma once

#include <bit>
#include <bitset>
#include <boost/dynamic_bitset.hpp>
#include <cstddef>
#include <cstdint>

namespace dnadice::geometry {

using small_subset = std::bitset<64>;
using large_subset = boost::dynamic_bitset<>;

/// Calls `use` with the empty subset of `size` things.
auto with_subsets_of(std::size_t size, const auto& use) {
  return size <= small_subset().size() ? use(small_subset()) : use(large_subset(size));
}

/// Quicker than `count` for a small `least`, as the build assumes no instruction that counts bits.
inline bool has_at_least(small_subset set, std::size_t least) {
  std::uint64_t bits = set.to_ullong();
  for (std::size_t k = 1; k < least; ++k) bits &= bits - 1;
  return least == 0 || bits != 0;
}
inline bool has_at_least(const large_subset& set, std::size_t least) {
  return set.count() >= least;
}

inline bool precedes(small_subset a, small_subset b) { return a.to_ullong() < b.to_ullong(); }
inline bool precedes(const large_subset& a, const large_subset& b) { return a < b; }

inline std::size_t first_of(small_subset set) { return std::countr_zero(set.to_ullong()); }
inline std::size_t first_of(const large_subset& set) { return set.find_first(); }

}  // namespace dnadice::geometry
