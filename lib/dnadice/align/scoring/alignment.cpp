#include "dnadice/align/alignment.hpp"

#include <algorithm>
#include <charconv>

#include "dnadice/sequence/alphabet.hpp"

namespace dnadice::align {
namespace {

substitution substitution_at(const column& at, letter_pair letters) {
  return substitution_of(code_of(letters.query[at.query]), code_of(letters.target[at.target]));
}

}  // namespace

std::size_t alignment::columns_other_than(grid::state kind) const {
  std::size_t sum = 0;
  for (const run& each : runs) sum += each.kind != kind ? each.length : 0;
  return sum;
}

column_counts count_columns(const alignment& path, letter_pair letters) {
  column_counts counts;
  path.for_each_column([&](const column& at) {
    if (at.kind != grid::match) {
      ++counts.spaces;
      return;
    }
    const substitution kind = substitution_at(at, letters);
    counts.matches += kind == substitution::match ? 1 : 0;
    counts.transitions += kind == substitution::transition ? 1 : 0;
    counts.transversions += kind == substitution::transversion ? 1 : 0;
  });
  counts.gaps = std::ranges::count_if(path.runs, [](run each) { return each.kind != grid::match; });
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
  // Each column's operation first: finding the runs in that is quicker than branching on letters.
  std::string operations(
      path.query_end() - path.query_start + path.target_end() - path.target_start, '\0');
  char* next = operations.data();
  path.for_each_column([&](const column& at) {
    *next++ = at.kind == grid::match ? "X="[substitution_at(at, letters) == substitution::match]
                                     : "MID"[at.kind];
  });
  operations.resize(next - operations.data());
  std::vector<std::size_t> ends(operations.size() + 1);
  std::size_t count = 0;
  for (std::size_t k = 1; k <= operations.size(); ++k) {
    ends[count] = k;
    count += operations[k] != operations[k - 1] ? 1 : 0;
  }
  std::string text(2 * operations.size(), '\0');
  next = text.data();
  for (std::size_t k = 0; k < count; ++k) {
    next = std::to_chars(next, text.data() + text.size(), ends[k] - (k > 0 ? ends[k - 1] : 0)).ptr;
    *next++ = operations[ends[k] - 1];
  }
  text.resize(next - text.data());
  return text;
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

std::string reverse_complement(std::string_view letters) {
  std::string result(letters.rbegin(), letters.rend());
  for (char& letter : result) {
    const unsigned set = bases_of(letter);
    letter = letter_of((set & 1U) << 3 | (set & 2U) << 1 | (set & 4U) >> 1 | (set & 8U) >> 3);
  }
  return result;
}

}  // namespace dnadice::align
