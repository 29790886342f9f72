#include "dnadice/sequence/regions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numeric>
#include <optional>

#include "dnadice/support/error.hpp"

namespace dnadice {
namespace {

constexpr double largest_coordinate = 0x1p53;

/// A whole number that may be written as 1,500,000, as 1.5e6 (as R saves it), or as 1.5M.
std::optional<std::uint64_t> parse_coordinate(std::string_view text) {
  if (text.empty() || std::isdigit(static_cast<unsigned char>(text.front())) == 0) return {};
  std::uint64_t plain = 0;
  if (text.size() < 16 && std::from_chars(text.begin(), text.end(), plain).ptr == text.end()) {
    return plain;
  }
  std::string number(text);
  std::erase(number, ',');
  if (const auto unit = std::string_view("kKmMgG").find(number.back()); unit != std::string::npos) {
    number.replace(number.size() - 1, 1, fmt::format("e{}", unit / 2 * 3 + 3));
  }
  double value = 0;
  const auto [end, failure] = std::from_chars(number.data(), number.data() + number.size(), value);
  if (failure != std::errc() || *end != 0 || value != std::floor(value)) return {};
  return static_cast<std::uint64_t>(std::min(value, largest_coordinate));
}

/// Reads `FROM-TO`, where either may be left out, or `FROM`.
bool parse_range(std::string_view range, std::string_view whole, region& into) {
  const std::size_t hyphen = std::min(range.find('-'), range.size());
  const std::string_view last = range.substr(std::min(hyphen + 1, range.size()));
  const auto from = hyphen == 0 ? 1 : parse_coordinate(range.substr(0, hyphen));
  const auto to = last.empty() ? UINT64_MAX : parse_coordinate(last);
  if (!from || !to) return false;
  into.start = std::max<std::uint64_t>(*from, 1) - 1;
  into.end = *to;
  if (into.end <= into.start) {
    throw usage_error("region '{}' ends before it starts; positions count from 1", whole);
  }
  return true;
}

/// A label in a tab-separated line may hold spaces.
std::string_view bed_label(std::string_view rest) {
  if (!rest.starts_with('\t')) return take_word(rest);
  return trimmed(rest.substr(1, rest.find('\t', 1) - 1));
}

/// A name without case, `chr` or a version, and with the mitochondrion as `m`.
std::string bare_name(std::string_view name) {
  std::string bare(name.substr(0, 100));
  for (char& each : bare) each = static_cast<char>(std::tolower(static_cast<unsigned char>(each)));
  if (bare.starts_with("chr")) bare.erase(0, 3);
  const std::size_t stem = bare.find_last_not_of("0123456789");
  if (stem != std::string::npos && bare[stem] == '.') bare.erase(stem);
  return bare == "mt" ? "m" : bare;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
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

std::vector<region> read_bed(const block_source& blocks, const std::string& source) {
  std::vector<region> regions;
  line_reader lines(blocks, source, 16 << 20);
  for (std::string_view line; lines.next(line);) {
    std::string_view rest = line;
    const std::string_view name = take_word(rest);
    const auto start = parse_coordinate(take_word(rest));
    const auto end = parse_coordinate(take_word(rest));
    if (name.empty() || name.starts_with('#')) continue;
    if (!start && (name == "track" || name == "browser")) continue;
    if (!start || !end) {
      throw error(
          "{}:{}: expected a BED line (name, start and end, separated by tabs), not '{:.60}'{}",
          source, lines.number(), line, regions.empty() ? "; start a heading with '#'" : "");
    }
    if (*end < *start) {
      throw error("{}:{}: the end, {}, is before the start, {}", source, lines.number(), *end,
                  *start);
    }
    regions.push_back(
        {std::string(name), *start, *end, std::string(bed_label(rest)), lines.number()});
  }
  return regions;
}

std::vector<region> read_bed(const std::string& path) {
  input_file file(path);
  return read_bed([&] { return file.next(); }, file.name());
}

near_miss::near_miss(std::string wanted) : wanted_(std::move(wanted)) {}

void near_miss::consider(std::string_view name) {
  if (++count_ <= 3) first_names_.emplace_back(name);
  if (best_distance_ == 0) return;
  const std::string wanted = bare_name(wanted_);
  const std::string offered = bare_name(name);
  const bool accession = name.find('|' + wanted_) != std::string_view::npos;
  const std::size_t distance = accession ? 0 : edit_distance(wanted, offered);
  // Chromosome 2 is no misspelling of chromosome 1.
  if (distance < best_distance_ && distance <= std::min<std::size_t>(2, offered.size() / 4)) {
    best_distance_ = distance;
    best_ = name;
  }
}

std::string near_miss::advice() const {
  if (!best_.empty()) return fmt::format("did you mean '{}'?", best_);
  if (count_ == 0) return "there are no records";
  return fmt::format("the input has '{}'{}", fmt::join(first_names_, "', '"),
                     count_ > 3 ? fmt::format(" and {} more", count_ - 3) : "");
}

}  // namespace dnadice
