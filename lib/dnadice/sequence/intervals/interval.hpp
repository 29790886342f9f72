#pragma once

#include <compare>
#include <cstdint>

namespace dnadice {

/// The coordinates [start, end), from 0.
struct interval {
  std::uint64_t start = 0;
  std::uint64_t end = UINT64_MAX;

  auto operator<=>(const interval&) const = default;
};

}  // namespace dnadice
