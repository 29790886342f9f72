#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dnadice/align/scores.hpp"
#include "dnadice/kernel/grid.hpp"
#include "dnadice/support/model_file.hpp"

namespace dnadice::align {

/// A pair HMM (Durbin et al. 1998, chapter 4). A path starts as if after a match.
///
/// Its probabilities are one vector of rows that each sum to 1: each state's `next` followed by its
/// `end`; the 16 pairs, by query base and then target base; the inserted bases; the deleted ones.
/// Expected counts have the same layout.
class pair_model {
 public:
  static constexpr grid::by_state<std::string_view> state_names{"match", "insertion", "deletion"};
  static constexpr std::array<std::size_t, 6> row_sizes{4, 4, 4, 16, 4, 4};
  static constexpr std::size_t size = 36;
  static constexpr std::size_t end = 3;  ///< In the place of a state to enter.

  static constexpr std::size_t next_at(std::size_t from, std::size_t to) { return 4 * from + to; }
  static constexpr std::size_t pair_at(std::size_t a, std::size_t b) { return 12 + 4 * a + b; }
  static constexpr std::size_t inserted_at(std::size_t base) { return 28 + base; }
  static constexpr std::size_t deleted_at(std::size_t base) { return 32 + base; }

  /// The places of a reference: `next`, `end` or `emit` for all states, or `STATE.end`,
  /// `STATE.next[.STATE]`, `STATE.emit[.LETTER]`, `match.emit.LETTER.LETTER`. Empty if it names
  /// nothing.
  static std::vector<std::size_t> entries(std::string_view reference);

  /// Throws `error` unless there are `size` probabilities, and each row sums to 1.
  explicit pair_model(std::span<const double> probabilities);

  /// The same model with other probabilities.
  pair_model with(std::span<const double> probabilities) const;

  std::span<const double> probabilities() const { return probabilities_; }
  double next(std::size_t from, std::size_t to) const { return probabilities_[next_at(from, to)]; }
  double pair(std::size_t a, std::size_t b) const { return probabilities_[pair_at(a, b)]; }
  double inserted(std::size_t base) const { return probabilities_[inserted_at(base)]; }
  double deleted(std::size_t base) const { return probabilities_[deleted_at(base)]; }

  /// Whether a path must finish through an `end`.
  bool has_end() const { return next(0, end) + next(1, end) + next(2, end) > 0; }
  /// The weight of finishing after a state, which is 1 in a model without `end`.
  double ending(grid::state last) const { return has_end() ? next(last, end) : 1; }

  bool operator==(const pair_model&) const = default;

  /// References to the entries that training leaves alone, and to those that it keeps equal.
  std::vector<std::string> freeze;
  std::vector<std::vector<std::string>> tie;

 private:
  std::array<double, size> probabilities_{};
};

bool is_pair_model(const model_value& file);
pair_model read_pair_model(const model_value& file);
std::string format_pair_model(const pair_model& model);

/// Scores in hundredths of a natural logarithm: the log-odds of a path against emitting every
/// letter alone. Insertions and deletions are averaged.
scores to_scores(const pair_model& model);

}  // namespace dnadice::align
