#include "dnadice/sequence/intervals/region.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numeric>
#include <optional>

#include "dnadice/sequence/intervals/interval_file.hpp"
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
  // Elsewhere 1,5 is one and a half, and 1.000 is a thousand.
  const std::size_t mark = text.find_last_of(",.");
  const std::string_view after = mark < text.size() ? text.substr(mark + 1) : "";
  const std::size_t digits = std::min(after.find_first_not_of("0123456789"), after.size());
  if (mark < text.size() && text[mark] == ',' && digits != 3) return {};
  if (mark <= 3 && text[mark] == '.' && after.size() == 3 && digits == 3) return {};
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

bool is_quoted(std::string_view cell) {
  return cell.size() >= 2 && cell.front() == '"' && cell.back() == '"';
}

/// The name, start, end and label of a BED line. Where tabs separate them, a label may hold spaces,
/// and an empty cell does not shift the others.
std::array<std::string_view, 4> bed_cells(std::string_view line) {
  const std::string_view text = trimmed(line);
  const bool tabs = text.find('\t') != text.rfind('\t');
  std::array<std::string_view, 4> cells;
  for (std::string_view& cell : cells) {
    if (tabs) {
      cell = trimmed(line.substr(0, line.find('\t')));
      line.remove_prefix(std::min(line.find('\t'), line.size() - 1) + 1);
    } else {
      cell = take_word(line);
    }
  }
  // R quotes text. A quoted start before a bare end is a chromosome after R's row name.
  const bool row_name = is_quoted(cells[1]) && !is_quoted(cells[2]);
  for (std::string_view& cell : cells) {
    if (is_quoted(cell) && !row_name) cell = cell.substr(1, cell.size() - 2);
  }
  return cells;
}

/// Says why a line is not BED.
std::string not_bed(std::string_view line, bool first) {
  const auto [name, start, end, label] = bed_cells(line);
  std::string shown(line.substr(0, 60));
  std::ranges::replace_if(
      shown, [](unsigned char each) { return each < ' ' && each != '\t'; }, '?');
  if (parse_coordinate(start).has_value() != parse_coordinate(end).has_value()) {
    return fmt::format("the {} is not a whole number in '{}'",
                       parse_coordinate(start) ? "end" : "start", shown);
  }
  return fmt::format("expected a BED line (name, start and end, separated by tabs), not '{}'{}",
                     shown, first && !parse_coordinate(start) ? "; start a heading with '#'" : "");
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
  const auto file = std::make_shared<const std::string>(source);
  line_reader lines(blocks, source, 16 << 20);
  for (std::string_view line; lines.next(line);) {
    std::string_view words = line;
    const std::string_view first = take_word(words);
    if (first.empty() || first.starts_with('#')) continue;
    const auto [name, start_text, end_text, label] = bed_cells(line);
    const auto start = parse_coordinate(start_text);
    const auto end = parse_coordinate(end_text);
    if (!start && (first == "track" || first == "browser")) continue;
    if (!start || !end || name.empty() ||
        std::ranges::any_of(name, [](unsigned char each) { return each < ' '; })) {
      throw error("{}:{}: {}", source, lines.number(), not_bed(line, regions.empty()));
    }
    if (*end < *start) {
      throw error("{}:{}: the end, {}, is before the start, {}", source, lines.number(), *end,
                  *start);
    }
    regions.push_back(
        {std::string(name), *start, *end, std::string(label), lines.number(), {}, file});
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
