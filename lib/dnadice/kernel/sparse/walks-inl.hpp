// The sparse schedule around `chain_step`: a lane for each block, and one walk along the edges for
// each letter. sparse_kernels.hpp says what each kernel computes.
//
// No helper is HWY_INLINE: GCC 12 does not flatten through one, and leaves `chain_step` a call.

#if defined(DNADICE_WALKS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DNADICE_WALKS_INL
#undef DNADICE_WALKS_INL
#else
#define DNADICE_WALKS_INL
#endif

#include <algorithm>
#include <limits>
#include <ranges>
#include <type_traits>
#include <utility>

#include "dnadice/kernel/scaling-inl.hpp"
#include "dnadice/kernel/sparse/complete-inl.hpp"
#include "dnadice/kernel/sparse/sparse_kernels.hpp"
#include "dnadice/kernel/sparse/transpose-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace dnadice::HWY_NAMESPACE {

/// The tropical semiring, in which a term notes the lanes where it beats those before it.
struct noting_tropical {
  struct value {
    lane_pack score;
    std::uint8_t* note = nullptr;
  };
  static value zero() { return {tropical<lane_pack>::zero()}; }
  static value one() { return {tropical<lane_pack>::one()}; }
  static value times(const value& a, const value& b) { return {a.score + b.score, b.note}; }
  static value plus(const value& a, const value& b) {
    const lane_pack::tag tag;
    unsigned lanes = 0;
    lane_pack::for_parts([&](std::size_t p) {
      std::uint8_t bits[8];
      hn::StoreMaskBits(tag, hn::Gt(b.score.parts[p], a.score.parts[p]), bits);
      lanes |= unsigned{bits[0]} << (p * lane_pack::part_size);
    });
    if (b.note) *b.note = lanes;
    return {max(a.score, b.score)};
  }
};

/// Calls `visit(degree)`, with a constant if it is small, so that the loop over the arcs unrolls.
template <bool Unrolled>
void with_degree(std::size_t degree, const auto& visit) {
  static_assert(edge_walk::small_degree == 4);
  if (degree == 1) return visit(std::integral_constant<std::size_t, 1>());
  if constexpr (Unrolled) {
    if (degree == 2) return visit(std::integral_constant<std::size_t, 2>());
    if (degree == 3) return visit(std::integral_constant<std::size_t, 3>());
    if (degree == 4) return visit(std::integral_constant<std::size_t, 4>());
  }
  visit(degree);
}

template <template <class> class Semiring>
class walks {
  using S = Semiring<lane_pack>;
  using scale = scaling<Semiring>;
  static constexpr bool is_scaled = std::is_same_v<S, probability<lane_pack>>;
  static constexpr bool is_tropical = std::is_same_v<S, tropical<lane_pack>>;
  /// Whether weights are picked, and square groups taken, in registers. Else, as at a block's first
  /// step, all emissions go through a row in memory.
  static constexpr bool in_registers = scale::cheap && lane_picker<>::available;
  static constexpr std::size_t rescaling_interval = 16;

  /// A place in the walk. It is a copy, which no store to a vector can alias.
  struct cursor {
    const std::uint32_t* sources;
    const double* weights;
    std::uint8_t* choices;
  };

  static lane_pack sum_arcs(auto degree, const double* vector, const std::uint32_t* sources,
                            const double* weights) {
    if constexpr (!scale::cheap) {
      if (degree == 1) return S::times(lane_pack::load(vector + *sources), lane_pack(*weights));
    }
    return scale::template sum_of_products<most_lanes>(
        all_states(degree), [&](std::size_t k) { return lane_pack::load(vector + sources[k]); },
        [&](std::size_t k) { return lane_pack(weights[k]); });
  }

  static lane_pack best_arc(auto degree, const double* vector, const cursor& at) {
    using term = noting_tropical::value;
    return chain_step<noting_tropical>(
               all_states(degree),
               [&](std::size_t k) { return term{lane_pack::load(vector + at.sources[k])}; },
               [&](std::size_t k) {
                 return term{lane_pack(at.weights[k]), k > 0 ? at.choices + k - 1 : nullptr};
               })
        .score;
  }

  /// Calls `visit(degree, next)`. Each call of `next()` sums the arcs of the group's next target.
  template <bool Noting>
  static void walk(const edge_walk::group& group, cursor& at, const double* from,
                   const auto& visit) {
    const auto with_sums = [&](auto degree, const auto& sum) {
      visit(degree, [&] {
        const lane_pack reached = sum();
        at.sources += degree;
        at.weights += degree;
        if constexpr (Noting) at.choices += degree - 1;
        return reached;
      });
    };
    if (group.unit) {
      return with_sums(std::integral_constant<std::size_t, 1>(),
                       [&] { return lane_pack::load(from + *at.sources); });
    }
    with_degree<in_registers>(group.degree, [&](auto degree) {
      with_sums(degree, [&] {
        if constexpr (Noting) return best_arc(degree, from, at);
        return sum_arcs(degree, from, at.sources, at.weights);
      });
    });
  }

  template <class Number>
  static void find_rows(const lane_letters& letters, Number* const* tables, std::size_t table,
                        std::size_t step, Number* (&rows)[most_lanes]) {
    const std::uint32_t* symbols = letters.symbols + table * most_lanes * letters.pitch + step;
#pragma GCC unroll 8
    for (std::size_t lane = 0; lane < most_lanes; ++lane)
      rows[lane] = tables[table] + symbols[lane * letters.pitch] * letters.tables[table].pitch;
  }

  /// The index in its table of the column of a square group's first target.
  static std::size_t first_column(const edge_walk& edges, const lane_letters& letters,
                                  const edge_walk::group& group, std::size_t target) {
    return (edges.columns[target] - letters.tables[group.table].place) / most_lanes;
  }

  /// Writes the row of emissions, without the columns that `direct` steps take from the tables.
  static void read_emissions(const edge_walk& edges, const walk_weights& weights,
                             const lane_letters& letters, std::size_t step, bool direct,
                             double* emissions) {
    for (std::size_t table = direct && letters.few ? 1 : 0; table < letters.tables.size();
         ++table) {
      const table_layout layout = letters.tables[table];
      const double* rows[most_lanes];
      find_rows(letters, weights.tables, table, step, rows);
      for (std::size_t column = direct ? edges.square_columns[table] : 0; column < layout.columns;
           column += side) {
        lane_pack packs[side];
        rows_to_packs(rows, column, packs);
#pragma GCC unroll 8
        for (std::size_t k = 0; k < side; ++k)
          packs[k].store(emissions + layout.place + (column + k) * most_lanes);
      }
    }
  }

  /// Gives the states of a group their weights after a letter. `weigh(put)` calls `put(emission)`
  /// for the next target, or the next several.
  template <bool Noting, bool AnyDegree>
  static void emit_group(const edge_walk::group& group, cursor& at, const double* before,
                         double* after, auto weigh) {
    walk<Noting>(group, at, before, [&]<class Degree>(Degree, const auto& next) {
      if constexpr (AnyDegree || !std::is_integral_v<Degree>) {
        const double* const end = after + group.count * most_lanes;
#pragma GCC unroll 2
        while (after != end) {
          weigh([&](const lane_pack& emission) {
            S::times(next(), emission).store(after);
            after += most_lanes;
          });
        }
      }
    });
  }

  template <bool Noting>
  static void emit(const edge_walk& edges, const walk_weights& weights, const lane_letters& letters,
                   std::size_t step, bool direct, const double* emissions, cursor& at,
                   const double* before, double* after) {
    const std::uint32_t* const columns = edges.columns.data();
    if (is_scaled && edges.is_complete) {
      return sum_all_arcs(edges.states(), at.weights, before, [&](std::size_t j, const auto& sum) {
        S::times(sum, lane_pack::load(emissions + columns[j])).store(after + j * most_lanes);
      });
    }
    for (std::size_t end = 0; const edge_walk::group& group : edges.emitting_groups) {
      const std::size_t first = std::exchange(end, end + group.count);
      double* const to = after + first * most_lanes;
      if constexpr (in_registers) {
        if (direct && letters.few && group.table == 0) {
          emit_group<Noting, true>(
              group, at, before, to,
              [picker = lane_picker<>(letters.few + step * most_lanes),
               picks = weights.picks + first * few_symbols](const auto& put) mutable {
                put(picker.pick(picks));
                picks += few_symbols;
              });
          continue;
        }
        if (direct && group.square) {
          const double* rows[most_lanes];
          find_rows(letters, weights.tables, group.table, step, rows);
          emit_group<Noting, false>(
              group, at, before, to,
              [rows, column = first_column(edges, letters, group, first)](const auto& put) mutable {
                lane_pack packs[side];
                rows_to_packs(rows, std::exchange(column, column + side), packs);
#pragma GCC unroll 8
                for (const lane_pack& emission : packs) put(emission);
              });
          continue;
        }
      }
      emit_group<Noting, true>(group, at, before, to,
                               [emissions, column = columns + first](const auto& put) mutable {
                                 put(lane_pack::load(emissions + *column++));
                               });
    }
  }

  static void start_chains(const edge_walk& edges, const walk_weights& weights,
                           const lane_letters& letters, const double* emissions, double* after) {
    const lane_pack starting = lane_pack::load(letters.starting);
    if (!any_above(starting, 0)) return;
    for (std::size_t target = 0; target < edges.emitting_count; ++target, after += most_lanes) {
      const lane_pack first = S::times(lane_pack(weights.start[target]),
                                       lane_pack::load(emissions + edges.columns[target]));
      const lane_pack later = lane_pack::load(after);
      lane_pack::from_parts([&](std::size_t p) {
        return hn::IfThenElse(hn::Gt(starting.parts[p], hn::Zero(lane_pack::tag())), first.parts[p],
                              later.parts[p]);
      }).store(after);
    }
  }

  /// Probabilities are summed, so that one which is not a number spoils the scale.
  static void rescale(double* vector, std::size_t states, double* scales) {
    using size_of = std::conditional_t<is_scaled, S, tropical<lane_pack>>;
    lane_pack sizes[2] = {size_of::zero(), size_of::zero()};
    for (std::size_t j = 0; j < states; j += 2) {  // An odd count takes in the extra state.
      for (std::size_t k = 0; k < 2; ++k)
        sizes[k] = size_of::plus(sizes[k], lane_pack::load(vector + (j + k) * most_lanes));
    }
    double factors[most_lanes];
    size_of::plus(sizes[0], sizes[1]).store(factors);
    for (std::size_t lane = 0; lane < most_lanes; ++lane) {
      if constexpr (is_scaled) scales[lane] += 0 * factors[lane];
      factors[lane] = scale::normaliser(factors[lane], scales[lane]);
    }
    const lane_pack factor = lane_pack::load(factors);
    for (double* at = vector; at != vector + states * most_lanes; at += most_lanes)
      S::times(lane_pack::load(at), factor).store(at);
  }

  template <bool Noting>
  static void take_steps(const edge_walk& edges, const walk_weights weights,
                         const lane_letters letters, walk_state& state, std::size_t from,
                         std::size_t to) {
    double* const emissions = state.emissions;
    const std::size_t row_size = edges.kept.size() * most_lanes;
    const bool in_history = state.history && edges.keeps_whole_vectors();
    const double* before = state.vector;
    for (std::size_t step = from; step < to; ++step) {
      double* const after = in_history ? state.history : state.spare;
      const bool direct = in_registers && step > 0 && !(is_scaled && edges.is_complete);
      cursor at{edges.sources.data(), weights.arcs, state.choices};
      read_emissions(edges, weights, letters, step, direct, emissions);
      emit<Noting>(edges, weights, letters, step, direct, emissions, at, before, after);
      if (step == 0) start_chains(edges, weights, letters, emissions, after);
      for (double* own = after; const std::uint32_t mask : edges.masks) {
        S::times(lane_pack::load(own), lane_pack::load(emissions + mask)).store(own);
        own += most_lanes;
      }
      S::zero().store(after + edges.states() * most_lanes);
      double* own = after + edges.emitting_count * most_lanes;
      for (const edge_walk::group group : edges.silent_groups) {
        walk<Noting>(group, at, after, [&](auto, const auto& next) {
          for (std::size_t k = 0; k < group.count; ++k, own += most_lanes) next().store(own);
        });
      }
      if ((step + 1) % rescaling_interval == 0) rescale(after, edges.states(), state.scales);

      state.choices = at.choices;
      before = after;
      if (!in_history) std::swap(state.vector, state.spare);
      if (double* row = state.history; row && !in_history) {
#pragma GCC unroll 4
        for (const std::uint32_t place : edges.kept) {
          lane_pack::load(after + place).store(row);
          __builtin_prefetch(row + row_size, 1);  // The history may not fit the nearer caches.
          row += most_lanes;
        }
      }
      if (state.history) state.history += row_size;
    }
    if (in_history) std::copy_n(before, row_size, state.vector);
  }

  static void add_to(double* sum, const lane_pack& more) {
    (lane_pack::load(sum) + more).store(sum);
  }

  /// Moves the posteriors of targets to their sources. It is a copy, which no store can alias.
  struct sharer {
    const std::uint32_t* sources;
    const std::uint32_t* kept_sources;
    const double* weights;
    const double* kept;
    double* to;
    const double* upcoming;  ///< In the history, which may not fit the nearer caches.

    /// Calls `count(k, the part that arc + k takes)`. It leaves zero behind, for the next step's
    /// sums.
    template <class Degree>
    void operator()(Degree degree, double* target, std::size_t arc, const auto& count) {
      const lane_pack posterior = lane_pack::load(target);
      lane_pack(0).store(target);
      const auto give = [&](std::size_t k, const lane_pack& part) {
        add_to(to + sources[arc + k], part);
        count(k, part);
      };
      if (degree == 1) return give(0, posterior);
      __builtin_prefetch(upcoming);
      upcoming += most_lanes;
      if (!is_scaled && !any_above(posterior, 0)) return;
      const std::size_t arcs = degree;
      const auto share_out = [&](const auto& before, const auto& edge) {
        const lane_pack total =
            scale::template sum_of_products<most_lanes>(all_states(arcs), before, edge);
        const lane_pack least(std::numeric_limits<double>::min());
        const lane_pack rate = is_scaled ? posterior / max(total, least) : posterior;
        for (std::size_t k = 0; k < arcs; ++k) {
          const lane_pack term = S::times(before(k), edge(k));
          give(k, rate * scale::probabilities(is_scaled ? term : term - total));
        }
      };
      const auto before = [&](std::size_t k) {
        return lane_pack::load(kept + kept_sources[arc + k]);
      };
      const auto edge = [&](std::size_t k) { return lane_pack(weights[arc + k]); };
      if constexpr (std::is_integral_v<Degree>) {
        share_out(before, edge);
      } else {  // Loading them first spares a second load after each store.
        lane_pack loaded[Degree::value][2];
#pragma GCC unroll 4
        for (std::size_t k = 0; k < arcs; ++k) loaded[k][0] = before(k), loaded[k][1] = edge(k);
        share_out([&](std::size_t k) { return loaded[k][0]; },
                  [&](std::size_t k) { return loaded[k][1]; });
      }
    }
  };

  template <bool Counting>
  static auto counter(double* uses, std::size_t arc) {
    return [=](std::size_t k, const lane_pack& part) {
      if constexpr (Counting) add_to(uses + (arc + k) * most_lanes, part);
    };
  }

  /// A silent state must have all of its posterior first, so these go in reverse.
  template <bool Counting>
  static void share_silent(const edge_walk& edges, sharer share, double* uses) {
    double* target = share.to + edges.states() * most_lanes;
    std::size_t arc = edges.sources.size();
    for (const edge_walk::group group : std::views::reverse(edges.silent_groups)) {
      with_degree<in_registers>(group.degree, [&](auto degree) {
        for (std::size_t k = 0; k < group.count; ++k) {
          arc -= degree;
          share(degree, target -= most_lanes, arc, counter<Counting>(uses, arc));
        }
      });
    }
  }

  /// If counting, `visit` first sees the posteriors of each `side` targets.
  template <bool Counting>
  static void share_group(const edge_walk::group& group, sharer& share, const share_state& state,
                          double* target, std::size_t arc, auto visit) {
    const double* const end = target + group.count * most_lanes;
    if (group.link) {
      for (; target != end; target += side * most_lanes) visit(target);
      return;
    }
    with_degree<in_registers>(group.degree, [&]<class Degree>(Degree degree) {
      if constexpr (Counting && in_registers && !std::is_integral_v<Degree>) {
        // A sum for each lane of each arc would not stay in the first cache.
        using uses = pack<double, Degree::value * side>;
        for (double* totals = state.arc_totals + arc; target + side * most_lanes <= end;
             totals += uses::size) {
          visit(target);
          const uses more = sums_of_lanes<Degree::value>([&] {
            uses parts;
            share(degree, target, arc, [&](std::size_t k, const lane_pack& part) {
              parts.parts[k] = part.parts[0];
              if constexpr (side < most_lanes) parts.parts[k] += part.parts[1];
            });
            target += most_lanes;
            arc += degree;
            return parts;
          });
          (uses::load(totals) + more).store(totals);
        }
      }
      for (double* const uses = state.arc_uses; target != end; target += most_lanes, arc += degree)
        share(degree, target, arc, counter<Counting>(uses, arc));
    });
  }

  /// With `direct`, square groups also add their posteriors to the uses of their columns.
  template <bool Counting>
  static void share_emitting(const edge_walk& edges, const lane_letters& letters, std::size_t step,
                             bool direct, sharer share, const share_state& state) {
    // Each source fetches what its link brings, as loads by an index cost less than such stores.
    const double* const from = state.posteriors;
    double* to = share.to;
#pragma GCC unroll 4
    for (const std::uint32_t place : edges.first_links) {
      lane_pack::load(from + place).store(to);
      to += most_lanes;
    }
    for (const auto [source, target] : edges.further_links)
      add_to(share.to + source, lane_pack::load(from + target));
    for (std::size_t end = 0, arc = 0; const edge_walk::group& group : edges.emitting_groups) {
      const std::size_t first = std::exchange(end, end + group.count);
      double* const target = state.posteriors + first * most_lanes;
      if (Counting && in_registers && direct && group.square) {
        double* rows[most_lanes];
        find_rows(letters, state.table_uses, group.table, step, rows);
        share_group<Counting>(
            group, share, state, target, arc,
            [rows,
             column = first_column(edges, letters, group, first)](const double* packs) mutable {
              add_packs_to_rows([&](std::size_t k) { return packs + k * most_lanes; },
                                std::exchange(column, column + side), rows);
            });
      } else if (!group.link) {
        share_group<Counting>(group, share, state, target, arc, [](const double*) {});
      }
      arc += group.count * group.degree;
    }
  }

  static void sum_sets(const state_sets& sets, const double* posteriors, double* sums) {
    const std::uint32_t* member = sets.members.data();
    for (const std::uint32_t size : sets.sizes) {
      lane_pack odd = size % 2 == 1 ? lane_pack::load(posteriors + *member++) : lane_pack(0);
      lane_pack even(0);
      for (std::size_t pairs = size / 2; pairs > 0; --pairs, member += 2) {
        odd = odd + lane_pack::load(posteriors + member[0]);
        even = even + lane_pack::load(posteriors + member[1]);
      }
      (odd + even).store(sums);
      sums += most_lanes;
    }
  }

  /// Adds the sums of the sets to the tables, without the columns that `direct` steps add later.
  static void count_letters(const edge_walk& edges, const lane_letters& letters, std::size_t step,
                            bool direct, const share_state& state) {
    for (std::size_t table = 0; table < letters.tables.size(); ++table) {
      const table_layout layout = letters.tables[table];
      const std::uint32_t* const places = &state.sets->places[layout.place / most_lanes];
      const double* const sums = state.posteriors;
      double* rows[most_lanes];
      find_rows(letters, state.table_uses, table, step, rows);
      for (std::size_t column = direct ? edges.square_columns[table] : 0; column < layout.columns;
           column += side) {
        add_packs_to_rows([&](std::size_t k) { return sums + places[column + k]; }, column, rows);
      }
    }
  }

  template <bool Counting>
  static void share_steps(const edge_walk& edges, const double* weights, const lane_letters letters,
                          share_state& state, std::size_t from, std::size_t to) {
    const std::size_t row_size = edges.kept.size() * most_lanes;
    const bool tiled = is_scaled && edges.is_complete;
    // Each target with choices fetches a line of the history ahead. The rest is fetched at once.
    std::size_t fetched = 0;
    for (const edge_walk::group group : edges.emitting_groups)
      fetched += group.degree > 1 && !tiled ? group.count * most_lanes : 0;
    for (std::size_t step = to; step-- > from;) {
      double* const after = state.posteriors;
      const double* const upcoming = state.history - (step > from ? 2 * row_size : 0);
      for (std::size_t at = fetched; at < row_size; at += most_lanes)
        __builtin_prefetch(upcoming + at);
      sharer share{
          edges.sources.data(), edges.kept_sources.data(), weights, state.history, after, upcoming};
      share_silent<Counting>(edges, share, state.arc_uses);
      sum_sets(*state.sets, after, after + (edges.states() + 1) * most_lanes);
      const bool direct = Counting && in_registers && state.table_uses && step > 0;
      if (state.table_uses) {
        count_letters(edges, letters, step, direct, state);
      } else {
        double* sums = state.sums;
        for (const std::uint32_t place : state.sets->places) {
          lane_pack::load(after + place).store(sums);
          sums += most_lanes;
        }
        state.sums = sums;
      }
      for (std::size_t at = 0; step == 0 && at < edges.emitting_count * most_lanes;
           at += most_lanes) {
        const lane_pack first = lane_pack::load(after + at) * lane_pack::load(letters.starting);
        add_to(state.starts + at, first);
        (lane_pack::load(after + at) - first).store(after + at);
      }
      share.kept = state.history -= row_size;
      share.to = state.spare;
      if (tiled) {
        share_all_arcs<Counting>(edges.states(), weights, share.kept, after, share.to,
                                 state.arc_uses);
      } else {
        share_emitting<Counting>(edges, letters, step, direct, share, state);
      }
      std::swap(state.posteriors, state.spare);
    }
  }

 public:
  HWY_FLATTEN static void advance(const edge_walk& edges, const walk_weights& weights,
                                  const lane_letters& letters, walk_state& state, std::size_t from,
                                  std::size_t to) {
    if constexpr (is_tropical) {
      if (state.choices) return take_steps<true>(edges, weights, letters, state, from, to);
    }
    take_steps<false>(edges, weights, letters, state, from, to);
  }

  HWY_FLATTEN static void share_back(const edge_walk& edges, const walk_weights& weights,
                                     const lane_letters& letters, share_state& state,
                                     std::size_t from, std::size_t to) {
    state.arc_uses ? share_steps<true>(edges, weights.arcs, letters, state, from, to)
                   : share_steps<false>(edges, weights.arcs, letters, state, from, to);
  }
};

}  // namespace dnadice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
