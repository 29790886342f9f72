#pragma once

#include <cstdint>

#include "dnadice/support/simd/targets.hpp"

/// Runs `check` under each instruction set that is built and that this processor has.
void for_all_targets(const auto& check) {
  for (std::int64_t left = hwy::SupportedTargets() & HWY_TARGETS; left != 0; left &= left - 1) {
    hwy::SetSupportedTargetsForTest(left & -left);
    check();
    hwy::SetSupportedTargetsForTest(0);
  }
}
