#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "dnadice/kernel/words/dense_automaton.hpp"
#include "dnadice/kernel/words/step_list.hpp"

namespace dnadice {

/// The matrices of all tokens, as one direction of travel reads them.
struct step_matrices {
  const double* matrices = nullptr;
  /// For each tile of columns, the rows in which some matrix is not zero. Unused when unrolled.
  const std::vector<std::uint32_t>* sources = nullptr;
  /// When factored, each token's matrix and its emissions. Otherwise null: a token is its matrix.
  const std::uint32_t* matrix_of = nullptr;
  const double* emissions = nullptr;
  std::size_t stride = 0;
};

/// Blocks that run side by side.
///
/// Vectors are rescaled after every `interval` steps, at the same places in both directions. A
/// history has a row before each step and one after each interval, so all rows of an interval have
/// one scale. A row holds a vector for each lane of the plan.
struct lane_steps {
  static constexpr std::size_t token_pitch = word_plan::most_steps + step_list::slack;

  const token* tokens = nullptr;  ///< Lane after lane, `token_pitch` apart.
  std::size_t lanes = 0;
  std::size_t steps = 0;
  std::size_t interval = 0;

  std::size_t row_before(std::size_t step) const { return step + step / interval; }
};

struct sweep {
  direction way;
  double* vectors;  ///< One for each lane: its start, and afterwards its end.
  double* scales;   ///< Grows by what each was divided by: a binary exponent, or a tropical weight.
  double* history;
  bool keep_history;     ///< Or write every interval over the first.
  const double* unused;  ///< 1 for each state that only pads the vector, and 0 for the others.
};

/// Both histories, and for each interval and lane the inverse of the total weight at their scales.
struct histories {
  const double* forward;
  const double* backward;
  const double* inverse_totals;
};

/// The chain recurrence for one semiring and one plan, compiled for this processor. Vectors and the
/// rows of matrices are in the semiring's `row_format`.
struct word_kernels {
  /// sum ⊕= left ⊗ right, for the first `rows` rows of `left`.
  void (*add_product)(const double* left, std::size_t rows, const double* right, std::size_t stride,
                      double* sum);

  /// Runs the steps, and returns the smallest weight that a state had when it was rescaled.
  double (*advance)(const step_matrices&, const lane_steps&, const sweep&);

  /// Fills `inverse_totals`, and returns the smallest total.
  double (*invert_totals)(const lane_steps&, std::size_t stride, const double* forward,
                          const double* backward, double* inverse_totals);

  /// Adds forward ⊗ backward ⊘ total to the slot of each step's matrix: the derivative of the
  /// log-likelihood by that matrix. When factored, also adds the posteriors to the token's.
  void (*accumulate)(const step_matrices&, const lane_steps&, const histories&, double* slots,
                     double* posteriors);

  /// Running sums of forward ⊗ matrix ⊗ backward ⊘ total, as probabilities: a row of lanes before
  /// the first step and one after each. When factored, the emissions are a mask of states instead.
  void (*integrate)(const step_matrices&, const lane_steps&, const histories&, double* sums);

  /// Follows best predecessors from each lane's entry in `states`, which ends as the state before
  /// the first step. Writes the state after each step to `paths`, laid out like the tokens. Ties go
  /// to the lowest entry of `inner_paths`, if given, then to the lowest state. Tropical only.
  void (*trace_back)(const step_matrices& transposed, const lane_steps&, const double* forward,
                     const std::uint64_t* inner_paths, std::uint8_t* states, std::uint8_t* paths);
};

const word_kernels& kernels_for(arithmetic math, const word_plan& plan);

/// Writes the tokens of a plain run, and up to `step_list::slack` more.
void read_words(const std::uint8_t* packed, const step_run& words, const word_plan& plan,
                token* tokens);

}  // namespace dnadice
