// The recurrence over two sequences, in any semiring. Cell (i, j) sums the alignments of i letters
// of the query (rows) with j letters of the target (columns), apart by their last column.
#pragma once

#include <algorithm>
#include <array>
#include <boost/align/aligned_allocator.hpp>
#include <concepts>
#include <cstddef>
#include <utility>
#include <vector>

#include "dnadice/semiring/semiring.hpp"

namespace dnadice::grid {

/// A kind of column. An insertion takes a letter of the query alone, a deletion one of the target.
enum state : unsigned char { match, insertion, deletion };
inline constexpr std::array<state, 3> all_states{match, insertion, deletion};

template <class Value>
using by_state = std::array<Value, 3>;

/// A weight known to be one() at compile time. It costs no multiplication.
struct unit {};

template <semiring S, class Weight>
typename S::value weigh(const typename S::value& value, const Weight& weight) {
  if constexpr (std::same_as<Weight, unit>) {
    return value;
  } else {
    return S::times(value, weight);
  }
}

/// Each space weighs `space`, but for the first of a gap, which weighs `open`. The states exclude
/// each other, so every alignment is one path, and gaps may be rewarded or counted.
///
/// `Penalised` promises a selective semiring in which opening is no better than extending. A gap
/// may then reopen from itself, which saves two operations and changes no value (Gotoh 1982).
template <semiring S, class Open = typename S::value, class Space = Open, bool Penalised = false>
struct affine_gaps {
  using value = typename S::value;
  Open open;
  Space space;

  by_state<value> next(const by_state<value>& last) const {
    const value any = S::plus(S::plus(last[match], last[insertion]), last[deletion]);
    const auto gap = [&](state own, state other) {
      if constexpr (std::same_as<Open, unit>) return value(any);
      const value before = Penalised ? any : S::plus(last[match], last[other]);
      return S::plus(weigh<S>(before, open), weigh<S>(last[own], space));
    };
    return {any, gap(insertion, deletion), gap(deletion, insertion)};
  }
};

/// Any weight from each state to each: `weight[from][to]`.
template <semiring S>
struct markov_gaps {
  using value = typename S::value;
  by_state<by_state<value>> weight;

  by_state<value> next(const by_state<value>& last) const {
    const auto enter = [&](state to) {
      const value sum = S::times(last[match], weight[match][to]);
      return plus_times<S>(plus_times<S>(sum, last[insertion], weight[insertion][to]),
                           last[deletion], weight[deletion][to]);
    };
    return {enter(match), enter(insertion), enter(deletion)};
  }
};

/// What a cell hands across a border: `diagonal` towards a match, and `gap` straight ahead.
template <class Value>
struct edge {
  Value diagonal;
  Value gap;
};

/// The cell: from what three neighbours hand in, what it hands on to three others.
/// `emission` weighs the pair of letters, or is a `by_state` if lone letters have weights too.
/// `visit(last, next)` may read the sums by last column, and add paths that start here to `next`.
template <semiring S, class Value, class Emission>
by_state<Value> cell(const Value& diagonal, const Value& above, const Value& left,
                     const Emission& emission, const auto& gaps, const auto& visit) {
  const by_state<Value> last = [&]() -> by_state<Value> {
    if constexpr (std::same_as<Emission, by_state<Value>>) {
      return {S::times(diagonal, emission[match]), S::times(above, emission[insertion]),
              S::times(left, emission[deletion])};
    } else {
      return {S::times(diagonal, emission), above, left};
    }
  }();
  by_state<Value> next = gaps.next(last);
  visit(last, next);
  return next;
}

/// Rows `first` up to, but without, `end`.
struct rows {
  std::size_t first;
  std::size_t end;
};

template <class Gaps>
decltype(auto) gaps_at(const Gaps& gaps, std::size_t r, std::size_t c) {
  if constexpr (std::invocable<Gaps, std::size_t, std::size_t>) {
    return gaps(r, c);
  } else {
    return gaps;
  }
}

/// Carries the edges `above` a strip of columns down through `span`, in registers. `left[r]` is
/// the edge into row r and `corner` the diagonal above the first; `right[r]`, which may be
/// `left[r]`, receives the edge out. `emit(r, c)` and `visit(r, c, last, next)` are the cell's.
/// `gaps` may be a function of (r, c) too.
template <semiring S, class Value, std::size_t Width>
void descend(rows span, std::array<edge<Value>, Width>& above, Value& corner,
             const edge<Value>* left, edge<Value>* right, const auto& gaps, const auto& emit,
             const auto& visit) {
  for (std::size_t r = span.first; r < span.end; ++r) {
    Value diagonal = std::exchange(corner, left[r].diagonal);
    Value across = left[r].gap;
#pragma GCC unroll 16
    for (std::size_t c = 0; c < Width; ++c) {
      const by_state<Value> next =
          cell<S>(diagonal, above[c].gap, across, emit(r, c), gaps_at(gaps, r, c),
                  [&](const auto& last, auto& onward) { visit(r, c, last, onward); });
      diagonal = std::exchange(above[c].diagonal, next[match]);
      above[c].gap = next[insertion];
      across = next[deletion];
    }
    right[r].diagonal = above[Width - 1].diagonal;
    right[r].gap = across;
  }
}

inline constexpr auto no_visit = [](const auto&...) {};

/// The sum over all global alignments of `n` letters with `m`.
///
/// `emit(i, j)` weighs letter i against letter j, counted from 1. It is also asked about row and
/// column 0, and `emit(0, 0)` weighs the start, which counts as a match.
/// `corridor(j)` gives the rows of column j that paths may use, and never moves up. Some paths
/// outside it are included too if `Width`, the number of columns taken at once, is above 1.
template <semiring S, std::size_t Width = 1>
typename S::value forward(std::size_t n, std::size_t m, const auto& gaps, const auto& emit,
                          const auto& corridor, const auto& visit) {
  using value = typename S::value;
  const edge<value> closed{S::zero(), S::zero()};
  std::vector<edge<value>, boost::alignment::aligned_allocator<edge<value>, 64>> storage(n + 2,
                                                                                         closed);
  edge<value>* const side = storage.data() + 1;  // Row −1 leads to the start.
  side[-1].diagonal = S::one();
  const auto strip = [&]<std::size_t Columns>(std::size_t j,
                                              std::array<edge<value>, Columns> above) {
    const rows span{corridor(j).first, corridor(j + Columns - 1).end};
    for (edge<value>& top : above) top = closed;
    value corner = std::exchange((side + span.first - 1)->diagonal, closed.diagonal);
    descend<S>(
        span, above, corner, side, side, gaps,
        [&](std::size_t i, std::size_t c) -> decltype(auto) { return emit(i, j + c); },
        [&](std::size_t i, std::size_t c, const auto& last, auto& next) {
          visit(i, j + c, last, next);
        });
  };
  std::size_t j = 0;
  for (; j + Width <= m + 1; j += Width) strip(j, std::array<edge<value>, Width>{});
  for (; j <= m; ++j) strip(j, std::array<edge<value>, 1>{});
  return side[n].diagonal;
}

template <semiring S>
typename S::value forward(std::size_t n, std::size_t m, const auto& gaps, const auto& emit) {
  return forward<S>(n, m, gaps, emit, [n](std::size_t) { return rows{0, n + 1}; }, no_visit);
}

}  // namespace dnadice::grid
