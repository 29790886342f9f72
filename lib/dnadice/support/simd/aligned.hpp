#pragma once

#include <cstddef>
#include <cstdlib>
#include <vector>

namespace dnadice {

/// Starts on a cache line, so that no SIMD load straddles two. A large table gets huge pages, as
/// small ones land unevenly in the cache and are slow to fault in.
void* allocate_aligned(std::size_t bytes);

template <class T>
struct aligned_allocator {
  using value_type = T;

  aligned_allocator() = default;
  template <class Other>
  aligned_allocator(const aligned_allocator<Other>&) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_aligned(count * sizeof(T))); }
  void deallocate(T* block, std::size_t) { std::free(block); }
  bool operator==(const aligned_allocator&) const = default;
};

template <class T>
using aligned_vector = std::vector<T, aligned_allocator<T>>;
using aligned_doubles = aligned_vector<double>;

/// Makes room in a buffer that is kept from job to job.
template <class Buffer>
void grow(Buffer& buffer, std::size_t size) {
  if (buffer.size() < size) buffer.resize(size);
}

}  // namespace dnadice
