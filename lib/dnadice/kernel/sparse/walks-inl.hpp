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
inline void with_degree(std::size_t degree, const auto& visit) {
  if (degree == 1) return visit(std::integral_constant<std::size_t, 1>());
  if (degree == 2) return visit(std::integral_constant<std::size_t, 2>());
  if (degree == 3) return visit(std::integral_constant<std::size_t, 3>());
  visit(degree);
}

template <template <class> class Semiring>
class walks {
  using S = Semiring<lane_pack>;
  using scale = scaling<Semiring>;
  static constexpr bool is_scaled = std::is_same_v<S, probability<lane_pack>>;
  static constexpr bool is_tropical = std::is_same_v<S, tropical<lane_pack>>;
  static constexpr std::size_t rescaling_interval = 16;

  /// A place in the walk. It is a copy, which no store to a vector can alias.
  struct cursor {
    const edge_walk::target* target;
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

  /// `finish(target, sum of its arcs)` gives the weight of each state of the group.
  template <bool Noting>
  static void walk(const edge_walk::group group, cursor& at, const double* from, double* to,
                   const auto& finish) {
    const auto for_targets = [&](auto degree, const auto& sum) {
#pragma GCC unroll 2
      for (const auto* end = at.target + group.count; at.target != end; ++at.target) {
        const edge_walk::target own = *at.target;
        finish(own, sum()).store(to + own.state);
        at.sources += degree;
        at.weights += degree;
        if constexpr (Noting) at.choices += degree - 1;
      }
    };
    if (group.unit) return for_targets(1, [&] { return lane_pack::load(from + *at.sources); });
    with_degree(group.degree, [&](auto degree) {
      for_targets(degree, [&] {
        if constexpr (Noting) return best_arc(degree, from, at);
        return sum_arcs(degree, from, at.sources, at.weights);
      });
    });
  }

  /// Calls `visit(layout, the row of each lane)` for each table from the `first` on.
  template <class Number>
  static void for_rows(const lane_letters& letters, Number* const* tables, std::size_t first,
                       std::size_t step, const auto& visit) {
    const std::uint32_t* symbols = letters.symbols + first * most_lanes * letters.pitch + step;
    tables += first;
    for (const table_layout table : letters.tables.subspan(first)) {
      Number* rows[most_lanes];
#pragma GCC unroll 8
      for (Number*& row : rows) {
        row = *tables + *symbols * table.pitch;
        symbols += letters.pitch;
      }
      visit(table, rows);
      ++tables;
    }
  }

  static void start_chains(const edge_walk& edges, const walk_weights& weights,
                           const lane_letters& letters, const double* emissions, double* after) {
    const lane_pack starting = lane_pack::load(letters.starting);
    if (!any_above(starting, 0)) return;
    for (const edge_walk::target own : std::span(edges.targets).first(edges.emitting_count)) {
      const lane_pack first = S::times(lane_pack(weights.start[own.state / most_lanes]),
                                       lane_pack::load(emissions + own.column));
      const lane_pack later = lane_pack::load(after + own.state);
      lane_pack::from_parts([&](std::size_t p) {
        return hn::IfThenElse(hn::Gt(starting.parts[p], hn::Zero(lane_pack::tag())), first.parts[p],
                              later.parts[p]);
      }).store(after + own.state);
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
    const bool tiled = is_scaled && edges.is_complete;
    for (std::size_t step = from; step < to; ++step) {
      const bool picking = lane_picker<>::available && letters.few && step > 0 && !tiled;
      for_rows(letters, weights.tables, picking ? 1 : 0, step,
               [&](const table_layout& table, const auto& rows) {
                 rows_to_packs(rows, table.columns, emissions + table.place);
               });
      const auto emit = [&](edge_walk::target own, const lane_pack& reached) {
        return S::times(reached, lane_pack::load(emissions + own.column));
      };
      double* const after = state.spare;
      cursor at{edges.targets.data(), edges.sources.data(), weights.arcs, state.choices};
      if (tiled) {
        sum_all_arcs(edges.states(), weights.arcs, state.vector,
                     [&](std::size_t j, const auto& reached) {
                       emit(at.target[j], reached).store(after + j * most_lanes);
                     });
      }
      for (const edge_walk::group group : edges.emitting_groups) {
        if (tiled) break;
        if (!picking || !group.first_table) {
          walk<Noting>(group, at, state.vector, after, emit);
        } else if constexpr (lane_picker<>::available) {
          walk<Noting>(group, at, state.vector, after,
                       [&, picker = lane_picker<>(letters.few + step * most_lanes)](
                           edge_walk::target own, const lane_pack& reached) {
                         return S::times(reached,
                                         picker.pick(weights.first_columns +
                                                     own.column / (most_lanes / few_symbols)));
                       });
        }
      }
      if (step == 0) start_chains(edges, weights, letters, emissions, after);
      for (const edge_walk::target own : edges.masks)
        emit(own, lane_pack::load(after + own.state)).store(after + own.state);
      for (const edge_walk::group group : edges.silent_groups)
        walk<Noting>(group, at, after, after,
                     [](edge_walk::target, const lane_pack& reached) { return reached; });
      if ((step + 1) % rescaling_interval == 0) rescale(after, edges.states(), state.scales);

      state.choices = at.choices;
      if (double* row = state.history) {
#pragma GCC unroll 4
        for (const std::uint32_t place : edges.kept) {
          lane_pack::load(after + place).store(row);
          __builtin_prefetch(row + row_size, 1);  // The history may not fit the nearer caches.
          row += most_lanes;
        }
        state.history = row;
      }
      std::swap(state.vector, state.spare);
    }
  }

  static void add_to(double* sum, const lane_pack& more) {
    (lane_pack::load(sum) + more).store(sum);
  }

  /// Goes back through the groups, whose targets and arcs end at `target` and `arc`.
  template <bool Counting>
  static void share(const edge_walk& edges, std::span<const edge_walk::group> groups,
                    const edge_walk::target*& target, std::size_t& arc, const double* weights,
                    const double* kept, const double* from, double* to, double* uses) {
    const std::uint32_t* const sources = edges.sources.data();
    const std::uint32_t* const kept_sources = edges.kept_sources.data();
    const auto give = [&](std::size_t along, const lane_pack& part) {
      add_to(to + sources[along], part);
      if constexpr (Counting) add_to(uses + along * most_lanes, part);
    };
    for (auto group = groups.rbegin(); group != groups.rend(); ++group) {
      for (std::size_t left = group->sole ? group->count : 0; left > 0; --left) {
        const lane_pack posterior = lane_pack::load(from + (--target)->state);
        posterior.store(to + sources[--arc]);
        if constexpr (Counting) add_to(uses + arc * most_lanes, posterior);
      }
      if (group->sole) continue;
      with_degree(group->degree, [&](auto degree) {
        for (const auto* end = target - group->count; target != end;) {
          arc -= degree;
          const lane_pack posterior = lane_pack::load(from + (--target)->state);
          if (degree == 1) {
            give(arc, posterior);
            continue;
          }
          if (!is_scaled && !any_above(posterior, 0)) continue;
          const lane_pack total = sum_arcs(degree, kept, kept_sources + arc, weights + arc);
          const lane_pack rate =
              is_scaled ? posterior / max(total, lane_pack(std::numeric_limits<double>::min()))
                        : posterior;
          for (std::size_t k = 0; k < degree; ++k) {
            const lane_pack term = S::times(lane_pack::load(kept + kept_sources[arc + k]),
                                            lane_pack(weights[arc + k]));
            give(arc + k, rate * scale::probabilities(is_scaled ? term : term - total));
          }
        }
      });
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

  template <bool Counting>
  static void share_steps(const edge_walk& edges, const double* weights, const lane_letters letters,
                          share_state& state, std::size_t from, std::size_t to) {
    const std::size_t row_size = edges.kept.size() * most_lanes;
    for (std::size_t step = to; step-- > from;) {
      double* const after = state.posteriors;
      const edge_walk::target* target = edges.targets.data() + edges.targets.size();
      std::size_t arc = edges.sources.size();
      for (std::size_t at = 0; at < row_size && step > from; at += most_lanes)
        __builtin_prefetch(state.history - 2 * row_size + at);
      share<Counting>(edges, edges.silent_groups, target, arc, weights, state.history, after, after,
                      state.arc_uses);
      sum_sets(*state.sets, after, after + (edges.states() + 1) * most_lanes);
      if (state.table_uses) {
        for_rows(letters, state.table_uses, 0, step,
                 [&](const table_layout& table, const auto& rows) {
                   add_packs_to_rows(after, &state.sets->places[table.place / most_lanes],
                                     table.columns, rows);
                 });
      } else {
        for (const std::uint32_t place : state.sets->places) {
          lane_pack::load(after + place).store(state.sums);
          state.sums += most_lanes;
        }
      }
      for (std::size_t k = 0; step == 0 && k < edges.emitting_count; ++k) {
        double* const own = after + edges.targets[k].state;
        const lane_pack first = lane_pack::load(own) * lane_pack::load(letters.starting);
        add_to(state.starts + edges.targets[k].state, first);
        (lane_pack::load(own) - first).store(own);
      }
      state.history -= row_size;
      double* const before = state.spare;
      if (is_scaled && edges.is_complete) {
        share_all_arcs<Counting>(edges.states(), weights, state.history, after, before,
                                 state.arc_uses);
      } else {
        for (const std::uint32_t place : edges.shared_sources) lane_pack(0).store(before + place);
        share<Counting>(edges, edges.emitting_groups, target, arc, weights, state.history, after,
                        before, state.arc_uses);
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
