// Krawczyk's test in lanes. Take a centre c, any matrix Y, and the polydisc B of radii r about c.
// If |Y·F(c)| + |I − Y·J(B)|·r < r in every coordinate, then x ↦ x − Y·F(x) contracts B into
// itself, so F has exactly one zero in B. Breiding, Rose and Timme (2023) use it in the same way.

#if defined(DNADICE_HOMOTOPY_CERTIFY_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DNADICE_HOMOTOPY_CERTIFY_INL
#undef DNADICE_HOMOTOPY_CERTIFY_INL
#else
#define DNADICE_HOMOTOPY_CERTIFY_INL
#endif

#include "dnadice/homotopy/certify.hpp"
#include "dnadice/homotopy/newton-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace dnadice::homotopy::HWY_NAMESPACE {

/// Puts one guess in each lane, the last one again in lanes left over, and refines them.
inline void load_and_refine(newton_lanes<wide>& newton, const point& q,
                            std::span<const point> guesses) {
  for (std::size_t i = 0; i < q.size(); ++i) newton.q()[i] = complex_lanes<wide>(q[i]);
  for (std::size_t lane = 0; lane < lanes::size; ++lane) {
    const point& guess = guesses[std::min(lane, guesses.size() - 1)];
    for (std::size_t i = 0; i < guess.size(); ++i) newton.x()[i].set(lane, guess[i]);
  }
  newton.refine();
}

class krawczyk_lanes {
 public:
  using number = complex_lanes<wide>;
  using disc = ball<wide>;

  krawczyk_lanes(const compiled_family& system, const point& q)
      : code_(system.checking),
        q_(q),
        size_(system.unknowns),
        is_real_(is_real(system, q)),
        newton_(system, code_),
        balls_(make_registers<disc>(code_)),
        inverse_(size_ * size_),
        misses_(size_) {
    for (std::size_t i = 0; i < q.size(); ++i) balls_[size_ + i] = disc(q[i]);
    run_lanes(code_.setup, balls_);
  }

  /// Takes as many guesses as there are lanes, or fewer.
  void certify(std::span<const point> guesses, std::optional<certificate>* into) {
    load_and_refine(newton_, q_, guesses);
    const auto real = values_of(snap_to_real());
    invert_jacobian();
    choose_box();
    const auto failures = values_of(count_failures());
    run_lanes(code_.stages[compiled_family::last_stages], balls_);
    for (std::size_t lane = 0; lane < guesses.size(); ++lane) {
      if (failures[lane] > 0) continue;
      certificate found{.box = {}, .observed = {}, .is_real = real[lane] > 0};
      for (std::size_t i = 0; i < size_; ++i) found.box.push_back(enclose(balls_[i], lane));
      for (const auto at : code_.stages[compiled_family::last_stages].outputs) {
        found.observed.push_back(enclose(balls_[at], lane));
      }
      if (is_decisive(found, is_real_)) into[lane] = std::move(found);
    }
  }

 private:
  static HWY_NOINLINE enclosure enclose(const disc& value, std::size_t lane) {
    const lanes dropped = absolute(trailing(value.centre.re)) + absolute(trailing(value.centre.im));
    return {value.centre.at(lane), values_of(rounded_up(value.radius + dropped))[lane]};
  }

  /// Makes the centres that look real exactly so, and returns 1 in their lanes.
  lanes snap_to_real() {
    lanes away(is_real_ ? 0 : 1);
    for (std::size_t i = 0; i < size_; ++i) {
      add_product(away, absolute(leading(newton_.x()[i].im)), newton_.weight(i));
    }
    const lane_mask real = below(away, lanes(1e-18));
    for (std::size_t i = 0; i < size_; ++i) {
      newton_.x()[i].im = choose(real, wide(lanes(0)), newton_.x()[i].im);
    }
    return choose(real, lanes(1), lanes(0));
  }

  /// Y, by columns.
  void invert_jacobian() {
    newton_.linearise();
    for (std::size_t j = 0; j < size_; ++j) {
      number* column = &inverse_[j * size_];
      for (std::size_t i = 0; i < size_; ++i) column[i] = number(scalar(i == j));
      newton_.solve(column);
    }
  }

  /// Bounds |start − (row of Y)·(registers)|, for registers that lie `stride` apart in a list.
  HWY_NOINLINE lanes bound_difference(double start, std::size_t row, const std::uint32_t* column,
                                      std::size_t stride) const {
    disc total{scalar(start)};
    for (std::size_t k = 0; k < size_; ++k) {
      subtract_product(total, disc(inverse_[k * size_ + row], lanes(0)),
                       balls_[column[k * stride]]);
    }
    return upper_bound(total);
  }

  void choose_box() {
    const stage& residual = code_.stages[compiled_family::residual_stage];
    for (std::size_t i = 0; i < size_; ++i) balls_[i] = disc(newton_.x()[i], lanes(0));
    run_lanes(residual, balls_);
    for (std::size_t i = 0; i < size_; ++i) {
      misses_[i].value = bound_difference(0, i, residual.outputs.data(), 1);
    }
    for (std::size_t i = 0; i < size_; ++i) {
      balls_[i].radius = misses_[i].value * lanes(4) + lanes(0x1p-100);
    }
    run_lanes(residual, balls_);
    run_lanes(code_.stages[compiled_family::jacobian_stage], balls_);
  }

  lanes count_failures() const {
    const std::uint32_t* slopes = code_.stages[compiled_family::jacobian_stage].outputs.data();
    lanes failures(0);
    for (std::size_t i = 0; i < size_; ++i) {
      lanes reach = misses_[i].value;
      for (std::size_t j = 0; j < size_; ++j) {
        reach =
            rounded_up(reach + bound_difference(i == j, i, slopes + j, size_) * balls_[j].radius);
      }
      failures = choose(below(reach, balls_[i].radius), failures, lanes(1));
    }
    return failures;
  }

  const program& code_;
  const point& q_;
  std::size_t size_;
  bool is_real_;
  newton_lanes<wide> newton_;
  std::vector<disc> balls_;
  std::vector<number> inverse_;
  std::vector<stored_lanes> misses_;  ///< Bounds on |Y·F(c)|.
};

}  // namespace dnadice::homotopy::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
