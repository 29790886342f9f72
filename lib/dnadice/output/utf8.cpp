#include "dnadice/output/utf8.hpp"

#include <algorithm>
#include <locale>

namespace dnadice::output {

std::string valid_utf8(std::string_view text) {
  static const auto& decoder =
      std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  std::string valid;
  while (!text.empty()) {
    std::mbstate_t state{};
    const auto* bytes = reinterpret_cast<const char8_t*>(text.data());
    const std::size_t length = decoder.length(state, bytes, bytes + text.size(), text.size());
    valid += length > 0 ? text.substr(0, length) : "\ufffd";
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return valid;
}

std::size_t columns_taken(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace dnadice::output
