#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "dnadice/align/scores.hpp"
#include "dnadice/kernel/grid.hpp"
#include "dnadice/sequence/strand.hpp"

namespace dnadice::align {

/// Two strings of IUPAC letters.
struct letter_pair {
  std::string_view query;
  std::string_view target;
};

/// A maximal run of columns of one kind. `grid::match` is any pair of letters, equal or not.
struct run {
  grid::state kind;
  std::size_t length;

  bool operator==(const run&) const = default;
};

struct column {
  grid::state kind;
  std::size_t query;  ///< The letters of each sequence before it.
  std::size_t target;
};

struct alignment {
  std::size_t query_start = 0;
  std::size_t target_start = 0;
  std::vector<run> runs = {};
  std::int64_t score = 0;

  bool operator==(const alignment&) const = default;

  void append(grid::state kind, std::size_t length) {
    if (!runs.empty() && runs.back().kind == kind) {
      runs.back().length += length;
    } else if (length > 0) {
      runs.push_back({kind, length});
    }
  }

  std::size_t query_end() const { return query_start + columns_other_than(grid::deletion); }
  std::size_t target_end() const { return target_start + columns_other_than(grid::insertion); }

  void for_each_column(const auto& visit) const {
    column at{grid::match, query_start, target_start};
    for (const run& each : runs) {
      at.kind = each.kind;
      for (std::size_t k = 0; k < each.length; ++k) {
        visit(at);
        at.query += each.kind != grid::deletion ? 1 : 0;
        at.target += each.kind != grid::insertion ? 1 : 0;
      }
    }
  }

 private:
  std::size_t columns_other_than(grid::state kind) const;
};

struct column_counts {
  std::int64_t matches = 0;
  std::int64_t transitions = 0;
  std::int64_t transversions = 0;
  std::int64_t spaces = 0;
  std::int64_t gaps = 0;

  std::int64_t columns() const { return matches + transitions + transversions + spaces; }
};

column_counts count_columns(const alignment& path, letter_pair letters);
std::int64_t score_of(const alignment& path, letter_pair letters, const scores& weights);

/// In the operations `=`, `X`, `I` and `D`.
std::string cigar(const alignment& path, letter_pair letters);

/// The aligned parts of the query and the target, with `-` for a space.
std::array<std::string, 2> gapped_rows(const alignment& path, letter_pair letters);
/// The alignment that two rows of equal length show. Columns of two spaces are dropped.
alignment from_gapped_rows(std::string_view query, std::string_view target);

using dnadice::reverse_complement;

}  // namespace dnadice::align
