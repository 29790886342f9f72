#include "dnadice/align/pair_hmm/pair_square.hpp"

#include <limits>

#include "dnadice/align/pair_hmm/pair_model.hpp"
#include "dnadice/semiring/log_probability.hpp"
#include "dnadice/semiring/probability.hpp"
#include "dnadice/support/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dnadice/align/pair_hmm/pair_square.cpp"
#include <hwy/foreach_target.h>

#include "dnadice/align/sweep/wavefront-inl.hpp"
#include "dnadice/support/simd/math-inl.hpp"
#include "dnadice/support/simd/select-inl.hpp"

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

// Logarithms are seldom needed, and inlining their functions would make compiling slow.

struct in_logarithms : tropical<reals> {
  HWY_NOINLINE static reals plus(const reals& a, const reals& b) { return log_add(a, b); }
};

/// e^(part − whole), where part ≤ whole. It is 0 if that is negligible, or if both are −∞.
HWY_NOINLINE reals ratio_of(const reals& part, const reals& whole) {
  return exp(part - whole, 2 * negligible_log_ratio);
}

using in_probabilities = probability<reals>;

/// S::zero() in one lane.
template <class S>
constexpr double nothing = std::same_as<S, in_probabilities> ? 0 : minus_infinity<double>();

/// Each part's share of their sum; 0 if that is 0.
template <class S>
by_state<reals> proportions(by_state<reals> parts) {
  if constexpr (!std::same_as<S, in_probabilities>) {
    const reals most = max(max(parts[0], parts[1]), parts[2]);
    parts = {ratio_of(parts[0], most), ratio_of(parts[1], most), ratio_of(parts[2], most)};
  }
  const reals whole = parts[0] + parts[1] + parts[2];
  const reals each = reals(1) / max(whole, reals(std::numeric_limits<double>::min()));
  return {each * parts[0], each * parts[1], each * parts[2]};
}

double& lane_of(reals& values, std::size_t lane) {
  return reinterpret_cast<double*>(&values)[lane];
}

/// Carries the sides through a square. `Backwards`, the last lane leads. Lanes that have not begun,
/// or have finished, must give `S::zero()`. `gaps`, `emit` and `visit` are told the step.
template <class S, bool Backwards>
void run_wavefront(square_shape shape, square_side& top, square_side& left, const auto& gaps,
                   const auto& emit, const auto& visit) {
  wavefront<reals, step_width, Backwards> lanes(shape.lane_steps(), nothing<S>);
  const std::size_t rows = shape.lane_rows();
  const square_side entering = left;
  std::array<grid::edge<reals>, most_rows> side;
  side.fill({S::zero(), S::zero()});
  reals corner = S::zero();
  const auto enter = [&](std::size_t rank) {
    const std::size_t lane = lanes.lane(rank);
    for (std::size_t r = 0; r < rows; ++r) {
      lane_of(side[r].diagonal, lane) = entering.edges[rank * rows + r].diagonal;
      lane_of(side[r].gap, lane) = entering.edges[rank * rows + r].gap;
    }
    lane_of(corner, lane) = rank == 0 ? top.corner : entering.edges[rank * rows - 1].diagonal;
  };
  const auto leave = [&](std::size_t rank) {
    const std::size_t lane = lanes.lane(rank);
    for (std::size_t r = 0; r < rows; ++r)
      left.edges[rank * rows + r] = {lane_of(side[r].diagonal, lane), lane_of(side[r].gap, lane)};
  };
  for (std::size_t step = 0; step < shape.steps(); ++step) {
    std::array<grid::edge<reals>, step_width> above;
    lanes.begin_step(step, above, [&](std::size_t column) { return top.edges[column]; }, enter);
    reals diagonal = std::exchange(corner, above.back().diagonal);
    grid::descend<S>(
        {0, rows}, above, diagonal, side.data(), side.data(),
        [&](std::size_t r, std::size_t c) -> decltype(auto) { return gaps(step, r, c); },
        [&](std::size_t r, std::size_t c) { return emit(step, r, c); },
        [&](std::size_t r, std::size_t c, const auto& last, auto& next) {
          visit(step, r, c, last, next);
        });
    lanes.end_step(
        step, above, [&](std::size_t column, grid::edge<double> out) { top.edges[column] = out; },
        leave);
  }
  top.corner = entering.edges[lane_count * rows - 1].diagonal;
}

/// What each state emits in the cells that the lanes take together.
class lane_emissions {
 public:
  lane_emissions(const pair_square& square, square_shape shape, double zero)
      : last_step_(shape.steps() - 1) {
    const auto& emit = square.weights.emit;
    for (std::size_t c = 0; c < step_width; ++c) {
      targets_[c].fill(-1);
      deleted_[c].fill(zero);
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
          return row < shape.height ? emit[letter][square.query[row]][kind] : zero;
        };
        inserted_[r][lane] = weight(0, grid::insertion);
        for (std::size_t k = 0; k < letter_count_; ++k)
          paired_[k][r][lane] = weight(letters_[k], grid::match);
      }
    }
    zero_ = reals(zero);
  }

  by_state<reals> operator()(std::size_t step, std::size_t r, std::size_t c) const {
    const reals target = reals::load(&targets_[c][last_step_ - step]);
    reals paired = zero_;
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

  reals zero_;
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
      shape, top, left, [&](auto...) -> const auto& { return gaps; },
      lane_emissions(square, shape, nothing<S>),
      [&](std::size_t step, std::size_t r, std::size_t c, const auto& last, const auto&) {
        if (kept == nullptr) return;
#pragma GCC unroll 3
        for (const grid::state kind : grid::all_states)
          last[kind].store(kept->values[shape.place(step, r, c)][kind].data());
      });
}

/// Read from its end, a path drawn from the posterior is a Markov chain whose moves differ from
/// cell to cell: it came by each state in proportion to that state's forward sum times the move
/// onward. So the posterior is the grid recurrence in the upside-down square, with those moves and
/// nothing emitted. Its values are at most 1, and need no scaling.
template <class S>
HWY_FLATTEN void backward_in(const pair_square& square, square_side& bottom, square_side& right,
                             const by_state<double>& ended, square_cells& cells,
                             align::move_table& moves) {
  constexpr double negligible_share = 1e-18;
  const square_shape shape = cells.shape;
  const align::move_table weights = square.weights.next;
  const auto cell_at = [&](std::size_t step, std::size_t r, std::size_t c) {
    return &cells.values[shape.place(shape.steps(), 0, 0) - 1 - shape.place(step, r, c)];
  };
  const std::size_t last_lane = (shape.height - 1) / shape.lane_rows();
  const auto* const last_cell = &cells.values[shape.place(last_lane + shape.lane_steps() - 1,
                                                          (shape.height - 1) % shape.lane_rows(),
                                                          (shape.width - 1) % step_width)];
  by_state<reals> ending;
  by_state<by_state<reals>> moved;
  for (const grid::state from : grid::all_states) {
    ending[from] = reals(0);
    lane_of(ending[from], last_lane) = moves[from][align::pair_model::end] = ended[from];
    moved[from].fill(reals(0));
  }

  grid::markov_gaps<in_probabilities> back;
  const auto moves_back = [&](std::size_t step, std::size_t r, std::size_t c) -> const auto& {
    const auto& sums = *cell_at(step, r, c);
#pragma GCC unroll 3
    for (const grid::state to : grid::all_states) {
      const auto by = [&](grid::state from) {
        return S::times(reals::load(sums[from].data()), reals(weights[from][to]));
      };
      back.weight[to] = proportions<S>({by(grid::match), by(grid::insertion), by(grid::deletion)});
    }
    return back;
  };
  const auto keep = [&](std::size_t step, std::size_t r, std::size_t c,
                        const by_state<reals>& leaving, by_state<reals>& shares) {
    auto* const kept = cell_at(step, r, c);
#pragma GCC unroll 3
    for (const grid::state from : grid::all_states) {
#pragma GCC unroll 3
      for (const grid::state to : grid::all_states)
        moved[from][to] = multiply_add(leaving[to], back.weight[to][from], moved[from][to]);
      if (kept == last_cell) shares[from] = shares[from] + ending[from];
      shares[from] = where_above(shares[from], reals(negligible_share), shares[from], reals(0));
      shares[from].store((*kept)[from].data());
    }
  };
  run_wavefront<in_probabilities, true>(
      shape, bottom, right, moves_back, [](auto...) { return reals(1); }, keep);
  for (const grid::state from : grid::all_states) {
    for (const grid::state to : grid::all_states) {
      for (std::size_t lane = 0; lane < lane_count; ++lane)
        moves[from][to] += lane_of(moved[from][to], lane);
    }
  }
}

}  // namespace

void sweep_square(const pair_square& square, square_side& top, square_side& left,
                  square_cells* kept) {
  const arithmetic::name kind = square.weights.math.kind;
  if (kind == arithmetic::probability) return sweep_in<in_probabilities>(square, top, left, kept);
  if (kind == arithmetic::tropical) return sweep_in<tropical<reals>>(square, top, left, kept);
  sweep_in<in_logarithms>(square, top, left, kept);
}

void backward_square(const pair_square& square, square_side& bottom, square_side& right,
                     const by_state<double>& ended, square_cells& cells, align::move_table& moves) {
  if (square.weights.math.kind == arithmetic::probability)
    return backward_in<in_probabilities>(square, bottom, right, ended, cells, moves);
  backward_in<in_logarithms>(square, bottom, right, ended, cells, moves);
}

}  // namespace dnadice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dnadice {

HWY_EXPORT(sweep_square);
HWY_EXPORT(backward_square);

void align::pair_square::sweep(square_side& top, square_side& left, square_cells* kept) const {
  HWY_DYNAMIC_DISPATCH(sweep_square)(*this, top, left, kept);
}

align::move_table align::pair_square::backward(square_side& bottom, square_side& right,
                                               const grid::by_state<double>& ended,
                                               square_cells& cells) const {
  move_table moves{};
  HWY_DYNAMIC_DISPATCH(backward_square)(*this, bottom, right, ended, cells, moves);
  return moves;
}

}  // namespace dnadice
#endif
