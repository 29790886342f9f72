#pragma once

#include "dnadice/dice/mixture.hpp"
#include "dnadice/hmm/constraints.hpp"
#include "dnadice/hmm/decoding/fitting_emissions.hpp"
#include "dnadice/kernel/arithmetic.hpp"
#include "dnadice/sequence/genome.hpp"

namespace dnadice::dice {

/// A window or a record: the coordinates for which one die is picked. Gaps may lie within it.
struct unit {
  std::size_t record;
  std::uint64_t start;
  std::uint64_t end;
};

/// How often a symbol occurs in a unit. A larger count takes several.
struct occurrences {
  static constexpr std::uint32_t most = (1 << 12) - 1;
  static constexpr std::size_t most_symbols = 1 << 20;

  std::uint32_t count : 12;
  std::uint32_t symbol : 20;
};

/// Consecutive units, which are one task for a thread. Their counts are the sum of two parts.
struct unit_batch {
  static constexpr std::size_t group = 8;

  std::vector<unit> units;

  /// For each group of units, `rows` rows with an entry for each unit. The first row is 1 for each
  /// unit, which is the pick of its die. Where most words occur in most units, theirs follow.
  /// Zeros pad it to an even number of groups.
  std::vector<std::uint16_t> table;
  std::size_t rows = 1;

  std::vector<occurrences> list;
  std::vector<std::uint32_t> list_ends;  ///< Of each unit.

  /// A unit's entry in a row of `table`; the next units of its group follow it.
  std::size_t at(std::size_t unit, std::size_t row) const {
    return (unit / group * rows + row) * group + unit % group;
  }
  std::span<const occurrences> listed(std::size_t unit) const {
    return {list.data() + (unit > 0 ? list_ends[unit - 1] : 0), list.data() + list_ends[unit]};
  }
  /// Calls `visit(symbol, count)`, perhaps several times for a symbol.
  void for_counts(std::size_t unit, const auto& visit) const {
    for (std::size_t row = 1; row < rows; ++row) visit(row - 1, table[at(unit, row)]);
    for (const occurrences each : listed(unit)) visit(each.symbol, each.count);
  }
};

/// The state does not change within a unit, so the order of its letters does not matter. A unit is
/// one step of the chain, weighed by the counts of its symbols: letters with their contexts.
struct counted_units {
  /// Units without letters are left out. The batches do not depend on the threads.
  /// Labels are symbols without a letter. One that may be broken counts at each of its letters; of
  /// the others, a unit counts once that which most of its letters have.
  counted_units(const genome& source, std::uint64_t window, std::size_t order,
                std::span<const constrained_span> constraints = {});

  const genome* source;
  /// The distinct constraints, whatever their places. A symbol's `constraint` is 1 + an index here.
  std::vector<constrained_span> labels;
  std::vector<symbol> symbols;
  std::vector<unit_batch> batches;
};

}  // namespace dnadice::dice
