// Newton's method and Taylor coefficients of paths, in lanes. No lane depends on another.

#if defined(DNADICE_HOMOTOPY_NEWTON_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DNADICE_HOMOTOPY_NEWTON_INL
#undef DNADICE_HOMOTOPY_NEWTON_INL
#else
#define DNADICE_HOMOTOPY_NEWTON_INL
#endif

#include "dnadice/homotopy/numbers-inl.hpp"
#include "dnadice/homotopy/system.hpp"

HWY_BEFORE_NAMESPACE();
namespace dnadice::homotopy::HWY_NAMESPACE {

/// Lanes that may be kept in a vector.
struct alignas(sizeof(lanes)) stored_lanes {
  // Written out so that it is compiled for this instruction set, which the vector's code is not.
  stored_lanes() : value() {}  // NOLINT(modernize-use-default-member-init)
  lanes value;
};

/// Gaussian elimination in which each lane picks its own pivots, and swaps rows under a mask.
template <class Real>
class lu_lanes {
 public:
  using number = complex_lanes<Real>;

  explicit lu_lanes(std::size_t size) : size_(size), entries_(size * size), pivots_(size) {}

  number* row(std::size_t index) { return &entries_[index * size_]; }

  /// Column by column (Crout), so that each entry is one dot product and one store.
  HWY_NOINLINE void factor() {
    swaps_.clear();
    for (std::size_t k = 0; k < size_; ++k) {
      eliminate(row(k) + k, size_, row(k), size_, row(0) + k, 0, k, size_ - k);
      pivot(k);
      const number inverted = row(k)[k] = reciprocal(row(k)[k]);
      for (std::size_t i = k + 1; i < size_; ++i) row(i)[k] = row(i)[k] * inverted;
      eliminate(row(k) + k + 1, 1, row(k), 0, row(0) + k + 1, 1, k, size_ - k - 1);
    }
  }

  HWY_NOINLINE void solve(number* b) {
    for (const auto& [k, other] : swaps_) exchange(chosen(k, other), b[k], b[other]);
    for (std::size_t k = 0; k < size_; ++k) {
      const number known = b[k];
      for (std::size_t i = k + 1; i < size_; ++i) subtract_product(b[i], row(i)[k], known);
    }
    for (std::size_t k = size_; k-- > 0;) {
      const number known = b[k] = b[k] * row(k)[k];
      for (std::size_t i = 0; i < k; ++i) subtract_product(b[i], row(i)[k], known);
    }
  }

 private:
  /// Subtracts from each of `count` entries the product of a row of L and a column of U. Each
  /// pointer is followed by its stride from one entry to the next.
  HWY_NOINLINE void eliminate(number* entry, std::size_t entry_step, const number* left,
                              std::size_t left_step, const number* above, std::size_t above_step,
                              std::size_t depth, std::size_t count) const {
    for (std::size_t at = 0; at < count; ++at) {
      number total = entry[at * entry_step];
      for (std::size_t j = 0; j < depth; ++j) {
        subtract_product(total, left[at * left_step + j], above[at * above_step + j * size_]);
      }
      entry[at * entry_step] = total;
    }
  }

  void pivot(std::size_t k) {
    // A swap costs a pass over two rows, so the diagonal stays unless it is much the smaller.
    lanes best = magnitude(row(k)[k]) * lanes(8), where(static_cast<double>(k));
    for (std::size_t i = k + 1; i < size_; ++i) {
      const lanes size = magnitude(row(i)[k]);
      const lane_mask better = below(best, size);
      best = choose(better, size, best);
      where = choose(better, lanes(static_cast<double>(i)), where);
    }
    pivots_[k].value = where;
    for (std::size_t i = k + 1; i < size_; ++i) {
      const lane_mask swapped = chosen(k, i);
      if (hn::AllFalse(lanes::tag(), swapped)) continue;
      swaps_.emplace_back(k, i);
      for (std::size_t j = 0; j < size_; ++j) exchange(swapped, row(k)[j], row(i)[j]);
    }
  }

  lane_mask chosen(std::size_t k, std::size_t other) const {
    return hn::Eq(pivots_[k].value.parts[0], lanes(static_cast<double>(other)).parts[0]);
  }
  static void exchange(lane_mask where, number& a, number& b) {
    const number first = a, second = b;
    a = choose(where, second, first);
    b = choose(where, first, second);
  }

  std::size_t size_;
  std::vector<number> entries_;
  std::vector<stored_lanes> pivots_;
  std::vector<std::pair<std::size_t, std::size_t>> swaps_;
};

template <class Real>
class newton_lanes {
 public:
  using number = complex_lanes<Real>;

  newton_lanes(const compiled_family& system, const program& code)
      : code_(code),
        size_(system.unknowns),
        parameters_(system.parameters),
        registers_(make_registers<number>(code)),
        step_(size_),
        weights_(size_),
        row_scales_(size_),
        lu_(size_) {
    run_lanes(code.setup, registers_);
  }

  /// The Taylor coefficients of the unknowns and of the parameters; order 0 is their value.
  number* x(std::size_t order = 0) {
    return &registers_[order == 0 ? 0 : order * size_ + 3 * parameters_];
  }
  number* q(std::size_t order = 0) { return &registers_[size_ + order * parameters_]; }
  /// One over the scale of an unknown: errors count relatively, but absolutely near zero.
  const lanes& weight(std::size_t index) const { return weights_[index].value; }

  void evaluate() { run_lanes(code_.stages[compiled_family::residual_stage], registers_); }

  /// Evaluates F, and factors its Jacobian with the rows brought to one size.
  HWY_NOINLINE void linearise() {
    const stage& slopes = code_.stages[compiled_family::jacobian_stage];
    evaluate();
    run_lanes(slopes, registers_);
    for (std::size_t j = 0; j < size_; ++j) weights_[j].value = magnitude(x()[j]) + lanes(0.01);
    for (std::size_t i = 0; i < size_; ++i) {
      const std::uint32_t* entries = &slopes.outputs[i * size_];
      lanes total(0);
      for (std::size_t j = 0; j < size_; ++j) {
        add_product(total, magnitude(registers_[entries[j]]), weights_[j].value);
      }
      const lanes scale = row_scales_[i].value = inverse(total);
      for (std::size_t j = 0; j < size_; ++j) lu_.row(i)[j] = scaled(registers_[entries[j]], scale);
    }
    for (auto& each : weights_) each.value = inverse(each.value);
    lu_.factor();
  }

  /// Multiplies by the inverse of the last Jacobian.
  HWY_NOINLINE void solve(number* b) {
    for (std::size_t i = 0; i < size_; ++i) b[i] = scaled(b[i], row_scales_[i].value);
    lu_.solve(b);
  }

  /// Steps against the last residual, and returns the length of the step. With `expand`, first
  /// finds the Taylor coefficients of x from those of q.
  HWY_NOINLINE lanes correct(bool expand = false) {
    solve_for(compiled_family::residual_stage, step_.data());
    for (std::size_t order = 1; expand && order <= taylor_order; ++order) {
      const std::size_t known = compiled_family::last_stages + order - 1;
      run_lanes(code_.stages[known], registers_);
      solve_for(known, x(order));
    }
    for (std::size_t i = 0; i < size_; ++i) x()[i] = x()[i] - step_[i];
    return length(step_.data());
  }

  /// Goes from double precision to that of `Real`.
  void refine() {
    for (int round = 0; round < (std::is_same_v<Real, wide> ? 3 : 1); ++round) {
      linearise();
      correct();
    }
  }

  lanes length(const number* vector) const {
    lanes total(0);
    for (std::size_t i = 0; i < size_; ++i) {
      const lanes part = magnitude(vector[i]) * weight(i);
      add_product(total, part, part);
    }
    return as_lanes(hn::Sqrt(total.parts[0]));
  }

 private:
  void solve_for(std::size_t stage_index, number* into) {
    const auto& outputs = code_.stages[stage_index].outputs;
    for (std::size_t i = 0; i < size_; ++i) into[i] = registers_[outputs[i]];
    solve(into);
  }

  const program& code_;
  std::size_t size_, parameters_;
  std::vector<number> registers_, step_;
  std::vector<stored_lanes> weights_, row_scales_;
  lu_lanes<Real> lu_;
};

}  // namespace dnadice::homotopy::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
