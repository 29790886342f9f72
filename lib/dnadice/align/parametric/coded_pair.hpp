// A pair in which only the kind of each substitution matters, and its grid in any semiring.
// A pair of letters weighs `earned[substitution]`.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "dnadice/align/alignment.hpp"
#include "dnadice/align/parametric/corridor.hpp"
#include "dnadice/align/sweep/free_ends.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice::align {

/// Penalised gaps, in which no insertion follows a deletion: the other order has the same counts.
/// Then a cell waits for its left neighbour through one operation, and not three.
template <class S>
struct insertions_first {
  using value = typename S::value;
  value open;

  grid::by_state<value> next(const grid::by_state<value>& last) const {
    const value undeleted = S::plus(last[grid::match], last[grid::insertion]);
    const value opened = S::times(undeleted, open);
    return {S::plus(undeleted, last[grid::deletion]), S::plus(opened, last[grid::insertion]),
            S::plus(opened, last[grid::deletion])};
  }
};

struct coded_pair {
  static constexpr std::uint8_t start = ambiguous + 1;

  /// Codes from index 1. Index 0 holds `start`.
  std::vector<std::uint8_t> query{start};
  std::vector<std::uint8_t> target{start};

  explicit coded_pair(letter_pair letters) {
    for (const char letter : letters.query) query.push_back(code_of(letter));
    for (const char letter : letters.target) target.push_back(code_of(letter));
  }

  std::size_t n() const { return query.size() - 1; }
  std::size_t m() const { return target.size() - 1; }

  /// The sum over global alignments that include all those with at most so many `spaces` that keep
  /// to the corridor, if there is one. There must be some.
  template <semiring S, std::size_t Width = 1>
  typename S::value within_band(std::int64_t spaces, const std::array<typename S::value, 3>& earned,
                                const auto& gaps, const corridor* within = nullptr) const {
    const auto rows_of = [within, rows = band(n(), m(), spaces)](std::size_t j) {
      return within != nullptr ? within->common(rows(j), j) : rows(j);
    };
    return forward<S, Width>(earned, gaps, rows_of, grid::no_visit);
  }

  template <semiring S, std::size_t Width = 1>
  typename S::value whole_grid(const std::array<typename S::value, 3>& earned, const auto& gaps,
                               const auto& visit) const {
    return forward<S, Width>(
        earned, gaps, [&](std::size_t) { return grid::rows{0, n() + 1}; }, visit);
  }

  /// The sum over the alignments of a mode with free ends. Where the query's are free too, the
  /// empty alignment is among them.
  template <semiring S, std::size_t Width = 1>
  typename S::value with_free_ends(mode ends, const std::array<typename S::value, 3>& earned,
                                   const grid::affine_gaps<S>& gaps) const {
    typename S::value ended = ends == mode::semiglobal ? S::zero() : S::one();
    const auto end = [&](const typename S::value& last) { ended = S::plus(ended, last); };
    whole_grid<S, Width>(earned, gaps, free_ends<S>(ends, n(), m(), gaps.open, end));
    return ended;
  }

 private:
  template <semiring S, std::size_t Width = 1>
  typename S::value forward(const std::array<typename S::value, 3>& earned, const auto& given_gaps,
                            const auto& rows_of, const auto& visit) const {
    using value = typename S::value;
    value table[start + 1][start + 1];
    for (unsigned a = 0; a <= start; ++a) {
      for (unsigned b = 0; b <= start; ++b) {
        table[a][b] = std::max(a, b) == start
                          ? S::one()
                          : earned[static_cast<std::size_t>(substitution_of(a, b))];
      }
    }
    std::vector<const value*> by_column(target.size());
    for (std::size_t j = 0; j < by_column.size(); ++j) by_column[j] = table[target[j]];
    // A copy, which no store can alias, stays in registers.
    const auto gaps = given_gaps;  // NOLINT(performance-unnecessary-copy-initialization)
    return grid::forward<S, Width>(
        n(), m(), gaps,
        [rows = query.data(), columns = by_column.data()](
            std::size_t i, std::size_t j) -> const value& { return columns[j][rows[i]]; },
        [&](std::size_t j) {
          if (j % 1024 == 0) check_stop();
          return rows_of(j);
        },
        visit);
  }
};

}  // namespace dnadice::align
