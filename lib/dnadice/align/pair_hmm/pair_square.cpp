#include "dnadice/align/pair_hmm/pair_square.hpp"

#include <limits>

#include "dnadice/align/pair_hmm/pair_model.hpp"
#include "dnadice/semiring/log_probability.hpp"
#include "dnadice/semiring/probability.hpp"
#include "dnadice/support/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dnadice/align/pair_hmm/pair_square.cpp"
#include <hwy/foreach_target.h>

#include "dnadice/align/sweep/lanes-inl.hpp"

// This needs the target's own Highway, which comes above.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace dnadice::HWY_NAMESPACE {
namespace {

using align::pair_square;
using align::square_cells;
using align::square_shape;
using align::square_side;
using grid::by_state;

constexpr std::size_t lane_count = square_shape::lanes;
constexpr std::size_t step_width = square_shape::step_width;
constexpr std::size_t most_rows = square_cells::largest.lane_rows();
using reals = pack<double, lane_count>;
using real_lanes = std::array<double, lane_count>;

/// e^(part − whole), where part ≤ whole. It is 0 if that is negligible, or if both are −∞.
reals ratio_of(const reals& part, const reals& whole) {
  const reals least(2 * negligible_log_ratio);
  const reals exponent = part - max(whole, reals(std::numeric_limits<double>::lowest()));
  const reals power = reals::from_parts(
      [&](std::size_t p) { return hn::CallExp(reals::tag(), max(exponent, least).parts[p]); });
  return where_above(exponent, least, power, reals(0));
}

// Each arithmetic also says how to `divide` a share among parts that add up to a whole.

struct in_probabilities : probability<reals> {
  static constexpr double nothing = 0;

  static by_state<reals> divide(const reals& share, const by_state<reals>& parts,
                                const reals& whole) {
    const reals each = share * (one() / max(whole, reals(std::numeric_limits<double>::min())));
    return {each * parts[0], each * parts[1], each * parts[2]};
  }
};

struct in_viterbi : tropical<reals> {
  static constexpr double nothing = minus_infinity<double>();

  static by_state<reals> divide(const reals& share, const by_state<reals>& parts,
                                const reals& whole) {
    const reals first = where_equal(parts[0], whole, share, reals(0));
    const reals second = where_equal(parts[1], whole, share - first, reals(0));
    return {first, second, share - first - second};
  }
};

struct in_logarithms : in_viterbi {
  static reals plus(const reals& a, const reals& b) {
    const reals high = max(a, b);
    const reals ratio = ratio_of(where_equal(a, high, b, a), high);
    return high + reals::from_parts(
                      [&](std::size_t p) { return hn::CallLog1p(reals::tag(), ratio.parts[p]); });
  }

  static by_state<reals> divide(const reals& share, const by_state<reals>& parts,
                                const reals& whole) {
    const auto of = [&](const reals& part) { return share * ratio_of(part, whole); };
    return {of(parts[0]), of(parts[1]), of(parts[2])};
  }
};

/// Where the lanes hand their edges to their neighbours, with room for one more at either end.
class relay {
 public:
  void put(const reals& values) { values.store(&slots_[1]); }
  double operator[](std::size_t lane) const { return slots_[1 + lane]; }
  /// Each lane takes the value of the one before it, and the first lane takes `entering`.
  template <bool Backwards>
  reals take(double entering) {
    (Backwards ? slots_.back() : slots_.front()) = entering;
    return reals::load(&slots_[Backwards ? 2 : 0]);
  }

 private:
  std::array<double, lane_count + 2> slots_;
};

double& lane_of(reals& values, std::size_t lane) {
  return reinterpret_cast<double*>(&values)[lane];
}

/// Carries the sides through a square. `Backwards`, the last lane leads. Lanes that have not begun,
/// or have finished, must give `S::zero()`. `emit` and `visit` are told the step.
template <class S, bool Backwards>
void run_wavefront(square_shape shape, square_side& top, square_side& left, const auto& gaps,
                   const auto& emit, const auto& visit) {
  const auto lane = [](std::size_t rank) { return Backwards ? lane_count - 1 - rank : rank; };
  const std::size_t rows = shape.lane_rows();
  const square_side entering = left;
  std::array<grid::edge<reals>, most_rows> side;
  side.fill({S::zero(), S::zero()});
  std::array<grid::edge<relay>, step_width> below;
  for (grid::edge<relay>& each : below) {
    each.diagonal.put(S::zero());
    each.gap.put(S::zero());
  }
  reals corner = S::zero();
  for (std::size_t step = 0; step < shape.steps(); ++step) {
    if (step < lane_count) {
      for (std::size_t r = 0; r < rows; ++r) {
        lane_of(side[r].diagonal, lane(step)) = entering.edges[step * rows + r].diagonal;
        lane_of(side[r].gap, lane(step)) = entering.edges[step * rows + r].gap;
      }
      lane_of(corner, lane(step)) =
          step == 0 ? top.corner : entering.edges[step * rows - 1].diagonal;
    }
    std::array<grid::edge<reals>, step_width> above;
    for (std::size_t c = 0; c < step_width; ++c) {
      const grid::edge<double> first = step < shape.lane_steps()
                                           ? top.edges[step * step_width + c]
                                           : grid::edge<double>{S::nothing, S::nothing};
      above[c] = {below[c].diagonal.template take<Backwards>(first.diagonal),
                  below[c].gap.template take<Backwards>(first.gap)};
    }
    reals diagonal = std::exchange(corner, above.back().diagonal);
    grid::descend<S>(
        {0, rows}, above, diagonal, side.data(), side.data(), gaps,
        [&](std::size_t r, std::size_t c) { return emit(step, r, c); },
        [&](std::size_t r, std::size_t c, const auto& last, auto& next) {
          visit(step, r, c, last, next);
        });
    for (std::size_t c = 0; c < step_width; ++c) {
      below[c].diagonal.put(above[c].diagonal);
      below[c].gap.put(above[c].gap);
      if (step + 1 >= lane_count) {
        top.edges[(step + 1 - lane_count) * step_width + c] = {
            below[c].diagonal[lane(lane_count - 1)], below[c].gap[lane(lane_count - 1)]};
      }
    }
    if (step + 1 < shape.lane_steps()) continue;
    const std::size_t finished = step + 1 - shape.lane_steps();
    for (std::size_t r = 0; r < rows; ++r)
      left.edges[finished * rows + r] = {lane_of(side[r].diagonal, lane(finished)),
                                         lane_of(side[r].gap, lane(finished))};
  }
  top.corner = entering.edges[lane_count * rows - 1].diagonal;
}

/// What each state emits in the cells that the lanes take together.
class lane_emissions {
 public:
  lane_emissions(const pair_square& square, square_shape shape, double nothing)
      : last_step_(shape.steps() - 1) {
    const auto& emit = square.weights.emit;
    for (std::size_t c = 0; c < step_width; ++c) {
      targets_[c].fill(-1);
      deleted_[c].fill(nothing);
    }
    for (std::size_t column = 0; column < shape.width; ++column) {
      const base_set letter = square.target[column];
      const std::size_t place = last_step_ - column / step_width;
      targets_[column % step_width][place] = letter;
      deleted_[column % step_width][place] = emit[letter][0][grid::deletion];
      if (std::count(letters_.begin(), letters_.begin() + letter_count_, letter) == 0)
        letters_[letter_count_++] = letter;
    }
    for (std::size_t lane = 0, row = 0; lane < lane_count; ++lane) {
      for (std::size_t r = 0; r < shape.lane_rows(); ++r, ++row) {
        const auto weight = [&](base_set letter, grid::state kind) {
          return row < shape.height ? emit[letter][square.query[row]][kind] : nothing;
        };
        inserted_[r][lane] = weight(0, grid::insertion);
        for (std::size_t k = 0; k < letter_count_; ++k)
          paired_[k][r][lane] = weight(letters_[k], grid::match);
      }
    }
    nothing_ = reals(nothing);
  }

  by_state<reals> operator()(std::size_t step, std::size_t r, std::size_t c) const {
    const reals target = reals::load(&targets_[c][last_step_ - step]);
    reals paired = nothing_;
    const auto offer = [&](std::size_t k, double letter) {
      paired = where_equal(target, reals(letter), reals::load(paired_[k][r].data()), paired);
    };
#pragma GCC unroll 4
    for (std::size_t base = 0; base < 4; ++base) offer(base, 1U << base);
    for (std::size_t k = 4; k < letter_count_; ++k) offer(k, letters_[k]);
    return {paired, reals::load(inserted_[r].data()), reals::load(&deleted_[c][last_step_ - step])};
  }

 private:
  // Columns are stored backwards, because a lane needs the letter that the one before it just had.
  using by_column =
      std::array<std::array<double, square_cells::largest.steps() + lane_count>, step_width>;

  reals nothing_;
  alignas(64) std::array<real_lanes, most_rows> inserted_;
  alignas(
      64) std::array<std::array<real_lanes, most_rows>, any_base + 1> paired_;  ///< By `letters_`.
  by_column targets_;
  by_column deleted_;
  std::array<base_set, any_base + 1> letters_{1, 2, 4, 8};
  std::size_t letter_count_ = 4;
  std::size_t last_step_;
};

template <class S>
HWY_FLATTEN void sweep_in(const pair_square& square, square_side& top, square_side& left,
                          square_cells* kept) {
  const square_shape shape{square.query.size(), square.target.size()};
  grid::markov_gaps<S> gaps;
  for (const grid::state from : grid::all_states) {
    for (const grid::state to : grid::all_states)
      gaps.weight[from][to] = reals(square.weights.next[from][to]);
  }
  if (kept != nullptr) kept->shape = shape;
  run_wavefront<S, false>(
      shape, top, left, gaps, lane_emissions(square, shape, S::nothing),
      [&](std::size_t step, std::size_t r, std::size_t c, const auto& last, const auto&) {
        if (kept == nullptr) return;
#pragma GCC unroll 3
        for (const grid::state kind : grid::all_states)
          last[kind].store(kept->values[shape.place(step, r, c)][kind].data());
      });
}

/// In the upside-down square, what a cell gets from each side is what leaves it for that state.
/// It divides each share among its own states, in proportion to their forward sums.
template <class S>
HWY_FLATTEN void retrace_in(const pair_square& square, square_side& bottom, square_side& right,
                            bool end, square_cells& cells, align::move_table& moves) {
  constexpr double negligible_share = 1e-18;
  const square_shape shape = cells.shape;
  const align::move_table weights = square.weights.next;
  const std::size_t last_lane = (shape.height - 1) / shape.lane_rows();
  const std::size_t last_place =
      shape.place(last_lane + shape.lane_steps() - 1, (shape.height - 1) % shape.lane_rows(),
                  (shape.width - 1) % step_width);
  reals whole_posterior(0);
  lane_of(whole_posterior, last_lane) = 1;
  by_state<std::array<reals, 4>> moved;
  for (auto& row : moved) row.fill(reals(0));

  const auto hand_back = [&](std::size_t step, std::size_t r, std::size_t c,
                             const by_state<reals>& leaving, by_state<reals>& shares) {
    const std::size_t place = shape.place(shape.steps(), 0, 0) - 1 - shape.place(step, r, c);
    auto& sums = cells.values[place];
    shares = {reals(0), reals(0), reals(0)};
    const auto divide = [&](const reals& share, std::size_t to) {
      const auto part = [&](grid::state from) {
        return S::times(reals::load(sums[from].data()), reals(weights[from][to]));
      };
      const by_state<reals> parts{part(grid::match), part(grid::insertion), part(grid::deletion)};
      const by_state<reals> divided =
          S::divide(share, parts, S::plus(S::plus(parts[0], parts[1]), parts[2]));
#pragma GCC unroll 3
      for (const grid::state from : grid::all_states) {
        shares[from] = shares[from] + divided[from];
        moved[from][to] = moved[from][to] + divided[from];
      }
    };
#pragma GCC unroll 3
    for (const grid::state to : grid::all_states) divide(leaving[to], to);
    if (end && place == last_place) divide(whole_posterior, align::pair_model::end);
#pragma GCC unroll 3
    for (const grid::state from : grid::all_states) {
      shares[from] = where_above(shares[from], reals(negligible_share), shares[from], reals(0));
      shares[from].store(sums[from].data());
    }
  };
  run_wavefront<in_probabilities, true>(
      shape, bottom, right, grid::affine_gaps<in_probabilities, grid::unit>{},
      [](auto...) { return reals(1); }, hand_back);
  for (const grid::state from : grid::all_states) {
    for (std::size_t to = 0; to < moved[from].size(); ++to) {
      for (std::size_t lane = 0; lane < lane_count; ++lane)
        moves[from][to] += lane_of(moved[from][to], lane);
    }
  }
}

void in_arithmetic(const pair_square& square, const auto& work) {
  if (square.weights.arithmetic == align::pair_arithmetic::probabilities)
    return work(in_probabilities());
  if (square.weights.arithmetic == align::pair_arithmetic::viterbi) return work(in_viterbi());
  work(in_logarithms());
}

}  // namespace

void sweep_square(const pair_square& square, square_side& top, square_side& left,
                  square_cells* kept) {
  in_arithmetic(square, [&]<class S>(S) { sweep_in<S>(square, top, left, kept); });
}

void retrace_square(const pair_square& square, square_side& bottom, square_side& right, bool end,
                    square_cells& cells, align::move_table& moves) {
  in_arithmetic(square,
                [&]<class S>(S) { retrace_in<S>(square, bottom, right, end, cells, moves); });
}

}  // namespace dnadice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dnadice {

HWY_EXPORT(sweep_square);
HWY_EXPORT(retrace_square);

void align::pair_square::sweep(square_side& top, square_side& left, square_cells* kept) const {
  HWY_DYNAMIC_DISPATCH(sweep_square)(*this, top, left, kept);
}

align::move_table align::pair_square::retrace(square_side& bottom, square_side& right, bool end,
                                              square_cells& cells) const {
  move_table moves{};
  HWY_DYNAMIC_DISPATCH(retrace_square)(*this, bottom, right, end, cells, moves);
  return moves;
}

}  // namespace dnadice
#endif
