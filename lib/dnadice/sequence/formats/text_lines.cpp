#include "dnadice/sequence/formats/text_lines.hpp"

namespace dnadice {

std::string with_plain_blanks(std::string_view line) {
  std::string plain(line);
  for (char& each : plain)
    each = each == '\t' || each == '\v' || each == '\f' || each == '\x1A' ? ' ' : each;
  for (std::size_t at = 0; (at = plain.find(no_break_space, at)) != std::string::npos;)
    plain[at] = plain[at + 1] = ' ';
  return plain;
}

std::string in_lower_case(std::string_view text) {
  std::string lower(text);
  for (char& each : lower) {
    if (each >= 'A' && each <= 'Z') each += 'a' - 'A';
  }
  return lower;
}

bool text_lines::next(std::string_view& line) {
  if (!lines_.next(line)) return false;
  // Most lines are plain ASCII and need no copy. Without an early exit, the loop is vectorised.
  unsigned char is_unusual = 0;
  for (const char each : line) is_unusual |= static_cast<signed char>(each) < ' ' ? 1 : 0;
  if (is_unusual != 0) line = line_ = with_plain_blanks(line);
  line = line.substr(0, line.find_last_not_of(' ') + 1);
  return true;
}

}  // namespace dnadice
