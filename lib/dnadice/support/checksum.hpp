#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace dnadice {

/// The CRC-64 of some bytes, continuing from an earlier one. It tells files apart, and finds
/// damage.
std::uint64_t checksum(std::span<const std::byte> bytes, std::uint64_t before = 0);

inline std::uint64_t checksum(std::string_view text, std::uint64_t before = 0) {
  return checksum(std::as_bytes(std::span(text)), before);
}

}  // namespace dnadice
