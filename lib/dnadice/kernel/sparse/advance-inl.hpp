// The walk forward along the edges, for `sparse_kernels::advance`.

#if defined(DNADICE_ADVANCE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DNADICE_ADVANCE_INL
#undef DNADICE_ADVANCE_INL
#else
#define DNADICE_ADVANCE_INL
#endif

#include <algorithm>
#include <type_traits>
#include <utility>

#include "dnadice/kernel/scaling-inl.hpp"
#include "dnadice/kernel/sparse/complete-inl.hpp"
#include "dnadice/kernel/sparse/walks-inl.hpp"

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

template <template <class> class Semiring>
class forward_walk {
  using S = Semiring<lane_pack>;
  using scale = scaling<Semiring>;
  static constexpr bool is_scaled = std::is_same_v<S, probability<lane_pack>>;
  static constexpr bool is_tropical = std::is_same_v<S, tropical<lane_pack>>;
  static constexpr bool in_registers = walks_in_registers<Semiring>;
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

 public:
  HWY_FLATTEN static void advance(const edge_walk& edges, const walk_weights& weights,
                                  const lane_letters& letters, walk_state& state, std::size_t from,
                                  std::size_t to) {
    if constexpr (is_tropical) {
      if (state.choices) return take_steps<true>(edges, weights, letters, state, from, to);
    }
    take_steps<false>(edges, weights, letters, state, from, to);
  }
};

}  // namespace dnadice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
