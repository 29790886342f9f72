// The schedules around `chain_step`: a lane for each state of a tile, and blocks side by side.
// word_kernels.hpp says what each kernel computes.

#if defined(DNADICE_SWEEPS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DNADICE_SWEEPS_INL
#undef DNADICE_SWEEPS_INL
#else
#define DNADICE_SWEEPS_INL
#endif

#include <algorithm>
#include <bit>
#include <span>

#include "dnadice/kernel/words/extended-inl.hpp"
#include "dnadice/kernel/words/word_kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace dnadice::HWY_NAMESPACE {

template <template <class> class Semiring, std::size_t Tile, bool Unrolled>
class sweeps {
  using tile = weights<Tile>;
  using S = Semiring<tile>;
  using value = typename S::value;
  using scale = scaling<Semiring>;
  static constexpr bool is_extended = !std::is_same_v<value, tile>;
  static constexpr std::size_t planes = is_extended ? 2 : 1;
  static constexpr std::size_t lanes = word_plan::lanes_for(Tile, Unrolled);
  static constexpr std::size_t pitch = lane_steps::token_pitch;
  static constexpr std::size_t largest_stride = Unrolled ? Tile : word_plan::most_states;
  /// Lanes that have the same matrix share its loads, if their sums fit in half of the registers.
  static constexpr bool lanes_share =
      !Unrolled && scale::cheap && lanes * tile::part_count <= 2 * native_lanes<double>;
  template <std::size_t Count>
  using group = std::integral_constant<std::size_t, Count>;

  static std::size_t fixed(std::size_t stride) { return Unrolled ? Tile : stride; }
  static bool factored(const step_matrices& table) { return !Unrolled && table.matrix_of; }

  /// `apart` is how far an exponent lies from its mantissa.
  static value load(const double* at, std::size_t apart) {
    if constexpr (is_extended) {
      return {tile::load(at), tile::load(at + apart)};
    } else {
      return tile::load(at);
    }
  }
  static value spread(const double* at, std::size_t apart) {
    if constexpr (is_extended) {
      return {tile(*at), tile(at[apart])};
    } else {
      return tile(*at);
    }
  }
  /// Joined tiles go to as many vectors, one after the other.
  static void store(const auto& joined, double* at, std::size_t stride) {
    if constexpr (is_extended) {
      joined.mantissa.store(at);
      joined.exponent.store(at + stride);
    } else {
      joined.for_parts([&](std::size_t p) {
        hn::StoreU(joined.parts[p], typename tile::tag(),
                   at + p / tile::part_count * stride + p % tile::part_count * tile::part_size);
      });
    }
  }

  static std::size_t matrix_at(const step_matrices& table, token word) {
    return (factored(table) ? table.matrix_of[word] : word) * fixed(table.stride) *
           fixed(table.stride) * planes;
  }
  static auto sources(const step_matrices& table, std::size_t column) {
    if constexpr (Unrolled) {
      return all_states(Tile);
    } else {
      return std::span(table.sources[column / Tile]);
    }
  }
  /// A tile of each of `Group` vectors from `before` on, times a matrix.
  template <std::size_t Group = 1>
  static auto step(const auto& rows, const double* before, const double* columns,
                   std::size_t stride) {
    const auto joined = [](const auto& piece) {
      if constexpr (Group == 1) {
        return piece(0);
      } else {
        return join<Group, Tile>(piece);
      }
    };
    const std::size_t width = planes * stride;
    return scale::template sum_of_products<Group * Tile>(
        rows,
        [&](std::size_t i) {
          return joined([&](std::size_t k) { return spread(before + k * width + i, stride); });
        },
        [&](std::size_t i) {
          return joined([&](std::size_t) { return load(columns + i * width, stride); });
        });
  }
  static value with_emission(const step_matrices& table, token word, std::size_t column,
                             const value& weight) {
    if (!factored(table)) return weight;
    return S::times(weight,
                    load(table.emissions + word * planes * table.stride + column, table.stride));
  }

  /// A factored step emits after its transition, so the backward direction meets that first.
  template <std::size_t Group>
  static void take_step(const step_matrices& table, direction way, const token* words,
                        const double* before, double* after) {
    const std::size_t stride = fixed(table.stride);
    const std::size_t width = planes * stride;
    if (factored(table) && *words == vocabulary::blank)
      return void(std::copy_n(before, width, after));
    const auto emit = [&](const double* from, double* to) {
      for (std::size_t k = 0; k < Group; ++k, from += width, to += width) {
        for (std::size_t j = 0; j < stride; j += Tile)
          store(with_emission(table, words[k * pitch], j, load(from + j, stride)), to + j, stride);
      }
    };
    alignas(64) double emitted[Group * planes * largest_stride];
    if (factored(table) && way == direction::backward) {
      emit(before, emitted);
      before = emitted;
    }
    const double* matrix = table.matrices + matrix_at(table, *words);
    for (std::size_t j = 0; j < stride; j += Tile)
      store(step<Group>(sources(table, j), before, matrix + j, stride), after + j, stride);
    if (factored(table) && way == direction::forward) emit(after, after);
  }

  static void for_lanes(const lane_steps& run, const auto& visit) {
    if (Unrolled && Tile <= 4 && run.lanes == lanes) {
#pragma GCC unroll 8
      for (std::size_t lane = 0; lane < lanes; ++lane) visit(lane);
    } else {
#pragma GCC unroll 1
      for (std::size_t lane = 0; lane < run.lanes; ++lane) visit(lane);
    }
  }

  /// Calls `visit(group, first lane)` on all lanes at once if they can share, or else on each.
  static void for_groups(const step_matrices& table, const lane_steps& run, const token* words,
                         const auto& visit) {
    if constexpr (lanes_share) {
      bool shared = factored(table) && run.lanes == lanes;
      for (std::size_t at = 0; at < lanes * pitch && shared; at += pitch)
        shared =
            words[at] != vocabulary::blank && table.matrix_of[words[at]] == table.matrix_of[*words];
      if (shared) return visit(group<lanes>(), 0);
    }
    for_lanes(run, [&](std::size_t lane) { visit(group<1>(), lane); });
  }

  /// Visits each step with the rows of vectors on its two sides, and each lane's 1 ⊘ total.
  static void for_steps(const lane_steps run, const histories rows, std::size_t width,
                        const auto& visit) {
    const double* inverses = rows.inverse_totals;
    for (std::size_t t = 0, row = 0; t < run.steps; ++row, inverses += planes * lanes) {
      for (const std::size_t end = std::min(run.steps, t + run.interval); t < end; ++t, ++row)
        visit(t, rows.forward + row * lanes * width, rows.backward + (row + 1) * lanes * width,
              inverses);
    }
  }

  template <std::size_t Group>
  static void count_step(const step_matrices& table, const token* words, const double* before,
                         const double* after, const double* inverses, double* slots,
                         double* posteriors) {
    const std::size_t stride = fixed(table.stride);
    if (factored(table) && *words == vocabulary::blank) return;
    const std::size_t width = planes * stride;
    const std::size_t matrix = matrix_at(table, *words);
    for (std::size_t j = 0; j < stride; j += Tile) {
      value emitted[Group];
#pragma GCC unroll 4
      for (std::size_t k = 0; k < Group; ++k) {
        const token word = words[k * pitch];
        const value rest =
            S::times(load(after + k * width + j, stride), spread(inverses + k * planes, 1));
        emitted[k] = with_emission(table, word, j, rest);
        if (!factored(table)) continue;
        double* sum = posteriors + word * width + j;
        (tile::load(sum) +
         scale::probabilities(S::times(load(before + (lanes + k) * width + j, stride), rest)))
            .store(sum);
      }
      for (const std::size_t i : sources(table, j)) {
        const std::size_t at = matrix + i * width + j;
        tile sum = tile::load(slots + at);
#pragma GCC unroll 4
        for (std::size_t k = 0; k < Group; ++k) {
          sum = scale::add_use(sum, spread(before + k * width + i, stride),
                               load(table.matrices + at, stride), emitted[k]);
        }
        sum.store(slots + at);
      }
    }
  }

  /// Among the states that reach `state` with weight `best`, the one that the tie rule takes.
  static std::size_t predecessor(const step_matrices& transposed, token word, std::size_t state,
                                 const double* before, double best,
                                 const std::uint64_t* inner_paths) {
    const std::size_t stride = fixed(transposed.stride);
    if (factored(transposed) && word == vocabulary::blank) return state;
    const std::size_t matrix = matrix_at(transposed, word);
    const auto inner = [&](std::size_t i) { return inner_paths[matrix + i * stride + state]; };
    std::size_t chosen = stride;
    for (std::size_t i = 0; i < stride; i += Tile) {
      tile reached = S::times(tile::load(before + i),
                              tile::load(transposed.matrices + matrix + state * stride + i));
      if (factored(transposed))
        reached = S::times(reached, tile(transposed.emissions[word * stride + state]));
      std::uint32_t ties = lanes_equal_to(reached, best);
      if (HWY_LIKELY(Unrolled && (ties & (ties - 1)) == 0)) return std::countr_zero(ties);
      for (; ties != 0; ties &= ties - 1) {
        const std::size_t candidate = i + std::countr_zero(ties);
        if (!inner_paths) return candidate;
        if (chosen == stride || inner(candidate) < inner(chosen)) chosen = candidate;
      }
    }
    return chosen;
  }

  static void rescale(const double* from, double* to, std::size_t stride, double& divisor,
                      const double* unused, tile& negated_smallest) {
    if constexpr (is_extended) {
      for (std::size_t j = 0; j < stride; j += Tile)
        store(S::normalised(load(from + j, stride)), to + j, stride);
    } else {
      tile largest = tile::load(from);
      for (std::size_t j = Tile; j < stride; j += Tile)
        largest = max(largest, tile::load(from + j));
      const tile factor(scale::normaliser(largest_lane(largest), divisor));
      for (std::size_t j = 0; j < stride; j += Tile) {
        negated_smallest =
            max(negated_smallest, tile(0) - tile::load(from + j) - tile::load(unused + j));
        S::times(tile::load(from + j), factor).store(to + j);
      }
    }
  }

 public:
  HWY_FLATTEN static void add_product(const double* left, std::size_t rows, const double* right,
                                      std::size_t stride, double* sum) {
    stride = fixed(stride);
    for (std::size_t i = 0; i < rows * planes * stride; i += planes * stride) {
      for (std::size_t j = 0; j < stride; j += Tile) {
        const value product = step(all_states(stride), left + i, right + j, stride);
        store(S::plus(load(sum + i + j, stride), product), sum + i + j, stride);
      }
    }
  }

  HWY_FLATTEN static double advance(const step_matrices& matrices, const lane_steps& steps,
                                    const sweep& pass) {
    const step_matrices table = matrices;  // Copies, which no store to a vector can alias.
    const lane_steps run = steps;
    const direction way = pass.way;
    const std::size_t stride = fixed(table.stride);
    const std::size_t intervals = (run.steps + run.interval - 1) / run.interval;
    const std::ptrdiff_t onward = way == direction::forward ? 1 : -1;
    const std::size_t width = planes * stride;
    const std::ptrdiff_t row_size = lanes * width;
    tile negated_smallest(-1);
    for (std::size_t done = 0; done < intervals; ++done) {
      const std::size_t interval = onward > 0 ? done : intervals - 1 - done;
      const std::size_t count = std::min(run.interval, run.steps - interval * run.interval);
      const token* tokens = run.tokens + interval * run.interval + (onward > 0 ? 0 : count - 1);
      double* row = pass.history + ((pass.keep_history ? interval * (run.interval + 1) : 0) +
                                    (onward > 0 ? 0 : count)) *
                                       row_size;
      for (std::size_t j = 0; j < run.lanes * width; j += Tile)
        tile::load(pass.vectors + j).store(row + j);
      for (std::size_t t = 0; t < count; ++t) {
        double* next = row + onward * row_size;
        const token* words = tokens + onward * static_cast<std::ptrdiff_t>(t);
        for_groups(table, run, words, [&](auto size, std::size_t lane) {
          take_step<size>(table, way, words + lane * pitch, row + lane * width,
                          next + lane * width);
        });
        row = next;
      }
      for (std::size_t lane = 0; lane < run.lanes; ++lane) {
        rescale(row + lane * width, pass.vectors + lane * width, stride, pass.scales[lane],
                pass.unused, negated_smallest);
      }
    }
    return -largest_lane(negated_smallest);
  }

  HWY_FLATTEN static double invert_totals(const lane_steps& run, std::size_t stride,
                                          const double* forward, const double* backward,
                                          double* inverses) {
    stride = fixed(stride);
    double smallest = 1;
    for (std::size_t t = 0, row = 0; t < run.steps;
         t += run.interval, row += run.interval + 1, inverses += planes * lanes) {
      for (std::size_t lane = 0; lane < run.lanes; ++lane) {
        const std::size_t at = (row * lanes + lane) * planes * stride;
        const value terms = chain_step<S>(
            all_states(stride / Tile),
            [&](std::size_t k) { return load(forward + at + k * Tile, stride); },
            [&](std::size_t k) { return load(backward + at + k * Tile, stride); });
        smallest = std::min(smallest, scale::invert_total(terms, inverses + planes * lane));
      }
    }
    return smallest;
  }

  HWY_FLATTEN static void accumulate(const step_matrices& matrices, const lane_steps& run,
                                     const histories& rows, double* slots, double* posteriors) {
    const step_matrices table = matrices;
    const std::size_t width = planes * fixed(table.stride);
    for_steps(
        run, rows, width,
        [&, run](std::size_t t, const double* before, const double* after, const double* inverses) {
          for_groups(table, run, run.tokens + t, [&](auto size, std::size_t lane) {
            count_step<size>(table, run.tokens + lane * pitch + t, before + lane * width,
                             after + lane * width, inverses + lane * planes, slots, posteriors);
          });
        });
  }

  HWY_FLATTEN static void integrate(const step_matrices& matrices, const lane_steps& run,
                                    const histories& rows, double* sums) {
    const step_matrices table = matrices;
    const std::size_t stride = fixed(table.stride);
    const std::size_t width = planes * stride;
    std::fill_n(sums, lanes, 0);
    for_steps(
        run, rows, width,
        [&, run](std::size_t t, const double* before, const double* after, const double* inverses) {
          for_lanes(run, [&](std::size_t lane) {
            const token word = run.tokens[lane * pitch + t];
            const std::size_t at = lane * width;
            double sum = 0;
            for (std::size_t j = 0; j < stride; j += Tile) {
              const value marked =
                  factored(table)
                      ? with_emission(table, word, j, load(before + lanes * width + at + j, stride))
                      : step(sources(table, j), before + at,
                             table.matrices + matrix_at(table, word) + j, stride);
              const value rest =
                  S::times(load(after + at + j, stride), spread(inverses + lane * planes, 1));
              const double part = sum_of_lanes(scale::probabilities(S::times(marked, rest)));
              sum = j == 0 ? part : sum + part;
            }
            sums[(t + 1) * lanes + lane] = sums[t * lanes + lane] + sum;
          });
        });
  }

  HWY_FLATTEN static void trace_back(const step_matrices& matrices, const lane_steps& steps,
                                     const double* forward, const std::uint64_t* inner_paths,
                                     std::uint8_t* states, std::uint8_t* paths) {
    const step_matrices transposed = matrices;
    const lane_steps run = steps;
    const std::size_t stride = fixed(transposed.stride);
    std::size_t current[lanes] = {};
    std::copy_n(states, run.lanes, current);
    for (std::size_t t = run.steps; t > 0;) {
      const std::size_t interval = (t - 1) / run.interval;
      while (t > interval * run.interval) {
        --t;
        const std::size_t lead = std::min<std::size_t>(t, 3);
        const double* row = forward + (t + interval) * lanes * stride;
        for_lanes(run, [&](std::size_t lane) {
          const std::size_t at = lane * pitch + t;
          const std::size_t state = current[lane];
          paths[at] = state;
          // The next row depends on this step's result, but is most often the same state's.
          if (Unrolled)
            __builtin_prefetch(transposed.matrices + matrix_at(transposed, run.tokens[at - lead]) +
                               state * stride);
          current[lane] = predecessor(transposed, run.tokens[at], state, row + lane * stride,
                                      row[(lanes + lane) * stride + state], inner_paths);
        });
      }
    }
    std::copy_n(current, run.lanes, states);
  }
};

}  // namespace dnadice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
