#pragma once

#include "dnadice/support/input_file.hpp"

namespace dnadice {

inline constexpr std::string_view gzip_signature = "\x1F\x8B";

/// The empty block that ends a whole BGZF file (SAM specification, section 4.1.2).
inline constexpr std::string_view bgzf_end_marker{
    "\x1F\x8B\x08\x04\0\0\0\0\0\xFF\x06\0BC\x02\0\x1B\0\x03\0\0\0\0\0\0\0\0\0", 28};

/// The content of gzip members, BGZF among them, that begin with `head` and go on in `rest`.
/// Damage and truncation are errors that name `source`.
block_source inflated(std::string_view head, block_source rest, std::string source);

}  // namespace dnadice
