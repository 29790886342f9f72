#include "dnadice/sequence/intervals/region.hpp"

#include <algorithm>

#include "dnadice/support/error.hpp"
#include "dnadice/support/input_file.hpp"
#include "dnadice/support/numbers.hpp"

namespace dnadice {
namespace {

/// Reads `FROM-TO`, where either may be left out, or `FROM`.
bool parse_range(std::string_view range, std::string_view whole, region& into) {
  const std::size_t hyphen = std::min(range.find('-'), range.size());
  const std::string_view last = range.substr(std::min(hyphen + 1, range.size()));
  const auto from = hyphen == 0 ? 1 : parse_length(range.substr(0, hyphen));
  const auto to = last.empty() ? INT64_MAX : parse_length(last);
  if (!from || !to) return false;
  into.start = std::max<std::uint64_t>(*from, 1) - 1;
  into.end = last.empty() ? UINT64_MAX : *to;
  if (into.end <= into.start) {
    throw usage_error("region '{}' ends before it starts; positions count from 1", whole);
  }
  return true;
}

}  // namespace

region parse_region(std::string_view text) {
  text = trimmed(text);
  if (text.empty()) throw usage_error("a region is empty; write NAME or NAME:FROM-TO");
  region parsed;
  if (const std::size_t brace = text.rfind('}'); text.starts_with('{') && brace < text.size()) {
    parsed.name = text.substr(1, brace - 1);
    const std::string_view rest = text.substr(brace + 1);
    if (rest.empty() || (rest[0] == ':' && parse_range(rest.substr(1), text, parsed)))
      return parsed;
    throw usage_error("region '{}' is not of the form {{NAME}}:FROM-TO", text);
  }
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos || !parse_range(text.substr(colon + 1), text, parsed)) {
    return {std::string(text)};
  }
  parsed.name = text.substr(0, colon);
  parsed.whole_name = text;
  return parsed;
}

}  // namespace dnadice
