// The walk back along the edges, for `sparse_kernels::share_back`.

#if defined(DNADICE_SHARE_BACK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DNADICE_SHARE_BACK_INL
#undef DNADICE_SHARE_BACK_INL
#else
#define DNADICE_SHARE_BACK_INL
#endif

#include <limits>
#include <ranges>
#include <type_traits>
#include <utility>

#include "dnadice/kernel/scaling-inl.hpp"
#include "dnadice/kernel/sparse/complete-inl.hpp"
#include "dnadice/kernel/sparse/walks-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace dnadice::HWY_NAMESPACE {

template <template <class> class Semiring>
class backward_walk {
  using S = Semiring<lane_pack>;
  using scale = scaling<Semiring>;
  static constexpr bool is_scaled = std::is_same_v<S, probability<lane_pack>>;
  static constexpr bool in_registers = walks_in_registers<Semiring>;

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
