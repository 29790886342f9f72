#include "dnadice/output/alignments/sam.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <unordered_map>

#include "dnadice/output/alignments/placed_alignment.hpp"
#include "dnadice/support/checksum.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::output {
namespace {

/// BAM, and so samtools, has 28 bits for the length of an operation.
constexpr std::uint64_t longest_operation = (1 << 28) - 1;

/// The name with %XX for each character that is not printable ASCII, or is forbidden.
std::string sam_name(std::string_view name, std::string_view forbidden,
                     std::string_view forbidden_first) {
  std::string text;
  for (const char each : name) {
    if (each >= '!' && each <= '~' && forbidden.find(each) == std::string_view::npos &&
        (!text.empty() || forbidden_first.find(each) == std::string_view::npos)) {
      text += each;
    } else {
      text += fmt::format("%{:02X}", static_cast<unsigned char>(each));
    }
  }
  return text;
}

std::string reference_name(std::string_view name) {
  if (name.empty()) throw error("a target has no name, which SAM needs; name it or write PAF");
  return sam_name(name, "\\,\"'`()[]{}<>", "*=");
}

std::string read_name(std::string_view name) {
  constexpr std::size_t longest = 254;
  std::string text = name.empty() ? "*" : sam_name(name, "@", "");
  if (text.size() <= longest) return text;
  throw error(
      "SAM allows {} characters in a query's name, and '{:.60}' has more; rename it or write PAF",
      longest, name);
}

std::string with_short_operations(std::string_view operations) {
  std::string text;
  while (!operations.empty()) {
    std::uint64_t length = 0;
    const char* const kind = std::from_chars(operations.begin(), operations.end(), length).ptr;
    for (; length > 0; length -= std::min(length, longest_operation))
      text += fmt::format("{}{}", std::min(length, longest_operation), *kind);
    operations = {kind + 1, operations.end()};
  }
  return text;
}

struct sam_read {
  std::string name;
  std::string operations;
  std::string_view letters;
};

/// A clip cannot be split, so where one is too long, the read is only a part of its record and is
/// named as samtools names a region.
sam_read read_of(const placed_alignment& at) {
  const std::size_t length = at.query.letters.size();
  std::array hard{at.query.start, at.query.record_length - at.query.start - length};
  if (at.reverse) std::swap(hard[0], hard[1]);
  std::array soft{at.path.query_start, length - at.path.query_end()};
  sam_read read{at.query.name, cigar(at.path, at.letters()), at.letters().query};
  if (std::max(length, at.target.letters.size()) > longest_operation)
    read.operations = with_short_operations(read.operations);
  if (std::max(soft[0], soft[1]) > longest_operation) {
    read.name += fmt::format(":{}-{}", at.query_start() + 1, at.query_end());
    read.letters = read.letters.substr(soft[0], length - soft[0] - soft[1]);
    hard = {};
    soft = {};
  } else if (std::max(hard[0], hard[1]) > longest_operation) {
    read.name += fmt::format(":{}-{}", at.query.start + 1, at.query.start + length);
    hard = {};
  }
  const auto clip = [](std::uint64_t letters, char kind) {
    return letters > 0 ? fmt::format("{}{}", letters, kind) : "";
  };
  read.operations = clip(hard[0], 'H') + clip(soft[0], 'S') + read.operations + clip(soft[1], 'S') +
                    clip(hard[1], 'H');
  return read;
}

/// SAM's own tag holds only a whole number of 32 bits.
std::string score_tags(std::int64_t score, const align::scores& weights) {
  const double rounded =
      std::round(static_cast<double>(score) / static_cast<double>(weights.denominator));
  const std::string exact = format_score(score, weights);
  if (rounded < INT32_MIN || rounded > INT32_MAX) return "as:Z:" + exact;
  if (weights.denominator == 1) return "AS:i:" + exact;
  return fmt::format("AS:i:{}\tas:Z:{}", static_cast<std::int32_t>(rounded), exact);
}

}  // namespace

std::string sam_header(align::pair_source& pairs) {
  struct reference {
    std::uint64_t length;
    std::optional<std::uint64_t> letters;  ///< Their checksum, if the whole record was seen.
  };
  std::string text = "@HD\tVN:1.6\tSO:unsorted\n";
  std::unordered_map<std::string, reference> known;
  pairs.for_each_target([&](const align::sequence& target) {
    if (target.record_length == 0) return;
    reference seen{target.record_length, {}};
    if (target.letters.size() == target.record_length) seen.letters = checksum(target.letters);
    const auto [place, added] = known.emplace(reference_name(target.name), seen);
    if (added) text += fmt::format("@SQ\tSN:{}\tLN:{}\n", place->first, seen.length);
    const reference& first = place->second;
    if (first.length != seen.length ||
        (first.letters && seen.letters && first.letters != seen.letters))
      throw error("two different targets are named '{}'; for SAM, give each its own name",
                  target.name);
  });
  return text + "@PG\tID:dnadice\tPN:dnadice\n";
}

std::string sam_line(const align::sequence_pair& pair, const align::aligned_pair& result,
                     const align::scores& weights) {
  constexpr int unmapped = 4;
  constexpr int reversed = 16;
  constexpr int secondary = 256;
  const placed_alignment at(pair, result);
  const int flags = pair.rank > 0 ? secondary : 0;
  const std::string tags = score_tags(at.path.score, weights) + optional_tags(result);
  if (at.target_start() == at.target_end() || at.query.letters.empty()) {
    return fmt::format("{}\t{}\t*\t0\t0\t*\t*\t0\t0\t{}\t*\t{}\n", read_name(at.query.name),
                       flags | unmapped, at.query.letters.empty() ? "*" : at.query.letters, tags);
  }
  const sam_read read = read_of(at);
  const align::column_counts counts = count_columns(at.path, at.letters());
  return fmt::format("{}\t{}\t{}\t{}\t255\t{}\t*\t0\t0\t{}\t*\tNM:i:{}\t{}\n", read_name(read.name),
                     flags | (at.reverse ? reversed : 0), reference_name(at.target.name),
                     at.target_start() + 1, read.operations, read.letters,
                     counts.columns() - counts.matches, tags);
}

}  // namespace dnadice::output
