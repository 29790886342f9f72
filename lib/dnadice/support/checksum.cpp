#include "dnadice/support/checksum.hpp"

#include <isa-l/crc64.h>

namespace dnadice {

std::uint64_t checksum(std::span<const std::byte> bytes, std::uint64_t before) {
  return crc64_ecma_refl(before, reinterpret_cast<const unsigned char*>(bytes.data()),
                         bytes.size());
}

}  // namespace dnadice
