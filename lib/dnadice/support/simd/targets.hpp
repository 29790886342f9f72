#pragma once

// Include this before any Highway header. Each instruction set costs a compilation of every
// kernel, so x86 has three: AVX-512, AVX2, and portable code for processors with neither.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_SSE4 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)

#include <hwy/targets.h>

// With a sanitizer's checks, a flattened kernel takes minutes to compile.
#ifdef __SANITIZE_ADDRESS__
#undef HWY_FLATTEN
#define HWY_FLATTEN
#endif
