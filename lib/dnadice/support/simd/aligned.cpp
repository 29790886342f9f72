#include "dnadice/support/simd/aligned.hpp"

#include <sys/mman.h>

#include <new>

namespace dnadice {

void* allocate_aligned(std::size_t bytes) {
  const bool large = bytes >= 256 << 10;
  const std::size_t alignment = large ? 2 << 20 : 64;
  const std::size_t size = (bytes + alignment - 1) / alignment * alignment;
  void* const block = std::aligned_alloc(alignment, size);
  if (block == nullptr) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  if (large) madvise(block, size, MADV_HUGEPAGE);
#endif
  return block;
}

}  // namespace dnadice
