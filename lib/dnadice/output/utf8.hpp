#pragma once

#include <string>
#include <string_view>

namespace dnadice::output {

/// Each byte that is not part of UTF-8 becomes U+FFFD.
std::string valid_utf8(std::string_view text);

/// The number of characters in UTF-8 text.
std::size_t columns_taken(std::string_view text);

}  // namespace dnadice::output
