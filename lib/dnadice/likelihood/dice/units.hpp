#pragma once

#include "dnadice/kernel/tape.hpp"
#include "dnadice/likelihood/dice/mixture.hpp"

namespace dnadice::likelihood {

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

/// Consecutive units, which are one task for a thread.
struct unit_batch {
  std::vector<unit> units;
  std::vector<occurrences> counts;
  std::vector<std::uint32_t> ends;  ///< Of each unit's counts.
};

/// A die forgets nothing within a unit, and the order of its letters does not matter. So a unit is
/// one step of the chain, weighed by the counts of its symbols: letters with their contexts.
struct counted_units {
  /// Units without letters are left out. The batches do not depend on the threads.
  /// A unit with labelled letters also counts, once, a symbol that has no letter and the constraint
  /// of most of them.
  counted_units(const genome& source, std::uint64_t window, std::size_t order,
                std::span<const constrained_span> constraints = {});

  const genome* source;
  std::vector<symbol> symbols;
  std::vector<unit_batch> batches;
};

}  // namespace dnadice::likelihood
