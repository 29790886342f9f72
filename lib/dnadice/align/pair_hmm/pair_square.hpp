// A square of the grid under a pair HMM, in SIMD lanes. They form a wavefront: each lane has a run
// of rows, and lags one step behind the lane above.
#pragma once

#include <array>
#include <span>

#include "dnadice/kernel/arithmetic.hpp"
#include "dnadice/kernel/grid.hpp"
#include "dnadice/sequence/alphabet.hpp"

namespace dnadice::align {

/// By the state left, then by the state entered or, last, the end.
using move_table = grid::by_state<std::array<double, 4>>;

/// A pair HMM in one arithmetic.
struct pair_weights {
  arithmetic math;
  move_table next;
  /// By the target's and the query's set of bases. The empty set stands before the first letter.
  std::array<std::array<grid::by_state<double>, any_base + 1>, any_base + 1> emit;
};

/// The edges into one side of a square.
struct square_side {
  static constexpr std::size_t length = 64;

  std::array<grid::edge<double>, length> edges;
  double corner;  ///< Of a top side: the diagonal from the cell left of its first.

  static square_side filled(double value) {
    square_side side{{}, value};
    side.edges.fill({value, value});
    return side;
  }
};

struct square_shape {
  static constexpr std::size_t lanes = 8;
  static constexpr std::size_t step_width = 2;

  std::size_t height;
  std::size_t width;

  constexpr std::size_t lane_rows() const { return (height + lanes - 1) / lanes; }
  constexpr std::size_t lane_steps() const { return (width + step_width - 1) / step_width; }
  constexpr std::size_t steps() const { return lane_steps() + lanes - 1; }
  /// The place, in the order of the sweep, of the cells that the lanes take together.
  constexpr std::size_t place(std::size_t step, std::size_t r, std::size_t c) const {
    return (step * lane_rows() + r) * step_width + c;
  }
};

/// A number for each cell of a square and each last column.
struct square_cells {
  static constexpr square_shape largest{square_side::length, square_side::length};

  alignas(64) std::array<grid::by_state<std::array<double, square_shape::lanes>>,
                         largest.place(largest.steps(), 0, 0)> values;
  square_shape shape;

  /// Row `r` of a lane's run, in `column` of the square.
  grid::by_state<double> in_lane(std::size_t lane, std::size_t r, std::size_t column) const {
    const auto& all = values[shape.place(lane + column / square_shape::step_width, r,
                                         column % square_shape::step_width)];
    return {all[0][lane], all[1][lane], all[2][lane]};
  }
  grid::by_state<double> at(std::size_t row, std::size_t column) const {
    return in_lane(row / shape.lane_rows(), row % shape.lane_rows(), column);
  }
  grid::by_state<double> last() const { return at(shape.height - 1, shape.width - 1); }
};

struct pair_square {
  const pair_weights& weights;
  std::span<const base_set> query;
  std::span<const base_set> target;

  /// Turns the sides into the square into the sides out of it. `kept` receives the forward sums.
  void sweep(square_side& top, square_side& left, square_cells* kept = nullptr) const;

  /// Hands the posterior back through the square, whose forward sums in `cells` become their
  /// shares of it. The sides are those of the square turned upside down, and hold shares too.
  /// `ended` is the share of the paths that end in the last cell, by their last column.
  move_table backward(square_side& bottom, square_side& right, const grid::by_state<double>& ended,
                      square_cells& cells) const;
};

}  // namespace dnadice::align
