#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace dnadice {

/// Letters of a genome whose label is known.
struct constrained_span {
  std::uint64_t first;
  std::uint64_t length;
  std::uint16_t constraint;  ///< The label plus 1, or 0 for any.
  double violation = 0;      ///< What a letter with another label weighs.
  std::vector<std::uint16_t> alternatives =
      {};  ///< Further labels plus 1 that are allowed, sorted.

  bool allows(std::size_t label) const {
    return constraint == 0 || constraint == label + 1 ||
           std::ranges::binary_search(alternatives, label + 1);
  }
};

}  // namespace dnadice
