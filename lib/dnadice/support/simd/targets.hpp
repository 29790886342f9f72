#pragma once

// Include this before any Highway header. Each instruction set costs a compilation of every
// kernel, so x86 has three: AVX-512, AVX2, and portable code for processors with neither.
#define DNADICE_X86_TARGETS ((2LL << HWY_HIGHEST_TARGET_BIT_X86) - 1)
#define HWY_DISABLED_TARGETS \
  ((DNADICE_X86_TARGETS & ~(HWY_AVX3 | HWY_AVX2)) | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)

#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__ || defined(__ASSOCIATIVE_MATH__)
#error \
    "Build dnadice without -ffast-math or -Ofast: its certificates and exact sums need IEEE arithmetic"
#endif

#include <hwy/targets.h>

// With a sanitizer's checks, a flattened kernel takes minutes to compile.
#ifdef __SANITIZE_ADDRESS__
#undef HWY_FLATTEN
#define HWY_FLATTEN
#endif
