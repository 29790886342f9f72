#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace dnadice {

/// The letters [first, first + length) of a source, which a path reads from start to end.
struct chain_span {
  std::uint64_t first;
  std::uint64_t length;
};

/// Letters as numbers. For each table of weights a letter has a *symbol*, the row that weighs it:
/// it may stand for the letter, for the letter with its neighbours, or for its position.
struct symbol_source {
  std::vector<chain_span> chains;  ///< In order, and none is empty.
  /// Writes a table's symbols for the letters from `first` on, which lie in one chain. It is called
  /// from many threads.
  std::function<void(std::size_t table, std::uint64_t first, std::span<std::uint32_t> symbols)>
      read;
};

/// A row of weights for each symbol. The columns of a source's tables are numbered through.
struct weight_table {
  std::size_t columns;
  std::vector<double> weights;
  bool logarithmic = false;  ///< Probabilities are at most 1; logarithms are at most 0.
};

}  // namespace dnadice
