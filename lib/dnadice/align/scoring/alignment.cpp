#include "dnadice/align/alignment.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "dnadice/align/scoring/comparable_pair.hpp"
#include "dnadice/sequence/alphabet.hpp"

namespace dnadice::align {
namespace {

/// Calls `visit(run, query, target)` with the codes from the start of each run.
void for_each_coded_run(const alignment& path, letter_pair letters, const auto& visit) {
  const comparable_pair codes(
      {letters.query.substr(path.query_start, path.query_end() - path.query_start),
       letters.target.substr(path.target_start, path.target_end() - path.target_start)});
  const std::uint8_t* query = codes.query();
  const std::uint8_t* target = codes.target();
  for (const run& each : path.runs) {
    visit(each, query, target);
    query += each.kind != grid::deletion ? each.length : 0;
    target += each.kind != grid::insertion ? each.length : 0;
  }
}

}  // namespace

std::size_t alignment::columns_other_than(grid::state kind) const {
  std::size_t sum = 0;
  for (const run& each : runs) sum += each.kind != kind ? each.length : 0;
  return sum;
}

column_counts count_columns(const alignment& path, letter_pair letters) {
  column_counts counts;
  for_each_coded_run(path, letters, [&](run each, const auto* query, const auto* target) {
    const auto length = static_cast<std::int64_t>(each.length);
    if (each.kind != grid::match) {
      counts.spaces += length;
      ++counts.gaps;
      return;
    }
    constexpr std::size_t word = comparable_pair::word;
    std::int64_t mismatches = 0;
    std::int64_t transversions = 0;
    for (std::size_t k = 0; k < each.length; k += word) {
      const std::size_t past_the_end = word - std::min(word, each.length - k);
      const std::uint64_t differ = comparable_pair::differences(query + k, target + k)
                                   << 8 * past_the_end;
      mismatches += comparable_pair::count(differ);
      // The codes of a transition differ in this one bit.
      transversions += comparable_pair::count(differ & ~(2 * comparable_pair::each_byte));
    }
    counts.matches += length - mismatches;
    counts.transitions += mismatches - transversions;
    counts.transversions += transversions;
  });
  return counts;
}

std::int64_t score_of(const alignment& path, letter_pair letters, const scores& weights) {
  std::int64_t sum = -weights.gap * count_columns(path, letters).gaps;
  path.for_each_column([&](const column& at) {
    sum += at.kind == grid::match ? weights(letters.query[at.query], letters.target[at.target])
                                  : -weights.space;
  });
  return sum;
}

std::string cigar(const alignment& path, letter_pair letters) {
  fmt::memory_buffer text;
  const auto write = [&](std::size_t length, char operation) {
    if (length == 0) return;
    if (length < 10) {
      text.push_back(static_cast<char>('0' + length));
    } else {
      const fmt::format_int digits(length);
      text.append(digits.data(), digits.data() + digits.size());
    }
    text.push_back(operation);
  };
  for_each_coded_run(path, letters, [&](run each, const auto* query, const auto* target) {
    if (each.kind != grid::match) return write(each.length, "MID"[each.kind]);
    for (std::size_t k = 0; k < each.length;) {
      const std::size_t equal = comparable_pair::matches(query + k, target + k, each.length - k);
      const std::size_t first_unequal = k += equal;
      while (k < each.length && query[k] != target[k]) ++k;
      write(equal, '=');
      write(k - first_unequal, 'X');
    }
  });
  return fmt::to_string(text);
}

std::array<std::string, 2> gapped_rows(const alignment& path, letter_pair letters) {
  std::array<std::string, 2> rows;
  path.for_each_column([&](const column& at) {
    rows[0] += at.kind == grid::deletion ? '-' : letters.query[at.query];
    rows[1] += at.kind == grid::insertion ? '-' : letters.target[at.target];
  });
  return rows;
}

alignment from_gapped_rows(std::string_view query, std::string_view target) {
  alignment path;
  for (std::size_t k = 0; k < query.size(); ++k) {
    if (query[k] != '-') {
      path.append(target.at(k) != '-' ? grid::match : grid::insertion, 1);
    } else if (target.at(k) != '-') {
      path.append(grid::deletion, 1);
    }
  }
  return path;
}

}  // namespace dnadice::align
