#pragma once

// What the parsers of formats made of lines share.

#include <algorithm>
#include <string>
#include <string_view>

#include "dnadice/support/input_file.hpp"

namespace dnadice {

inline constexpr std::string_view no_break_space = "\xC2\xA0";
inline constexpr std::string_view decimal_digits = "0123456789";

/// With a space for each byte of a tab, of a no-break space as web pages have, and of DOS's end of
/// file.
std::string with_plain_blanks(std::string_view line);
std::string in_lower_case(std::string_view text);

inline bool is_digits(std::string_view word) {
  return !word.empty() &&
         std::ranges::all_of(word, [](char each) { return each >= '0' && each <= '9'; });
}

/// The lines of an input, with plain blanks and none at their ends.
class text_lines {
 public:
  text_lines(const block_source& blocks, const std::string& source)
      : lines_(blocks, source, std::size_t{1} << 31) {}

  /// Sets `line`, valid until the next call, or returns false at the end.
  bool next(std::string_view& line);
  std::uint64_t number() const { return lines_.number(); }

 private:
  line_reader lines_;
  std::string line_;
};

}  // namespace dnadice
