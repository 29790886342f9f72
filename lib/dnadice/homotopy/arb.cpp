// Certificates in Arb's ball arithmetic: slow, but of any precision.

#include <flint/flint.h>
#if __FLINT_VERSION >= 3
#include <flint/acb.h>
#include <flint/acb_mat.h>
#include <flint/arb.h>
#include <flint/arf.h>
#include <flint/mag.h>
#else
#include <acb_mat.h>
#endif

#include <cmath>
#include <utility>

#include "dnadice/homotopy/certify.hpp"

namespace dnadice::homotopy {
namespace {

constexpr slong arb_bits = 320;

struct arb_ball {
  acb_t value;

  explicit arb_ball(scalar exact = 0) {
    acb_init(value);
    acb_set_d_d(value, exact.real(), exact.imag());
  }
  arb_ball(const arb_ball& other) : arb_ball() { acb_set(value, other.value); }
  arb_ball& operator=(const arb_ball& other) {  // NOLINT(bugprone-unhandled-self-assignment)
    acb_set(value, other.value);
    return *this;
  }
  ~arb_ball() { acb_clear(value); }
};

void add_product(arb_ball& total, const arb_ball& a, const arb_ball& b) {
  acb_addmul(total.value, a.value, b.value, arb_bits);
}
void subtract_product(arb_ball& total, const arb_ball& a, const arb_ball& b) {
  acb_submul(total.value, a.value, b.value, arb_bits);
}
arb_ball reciprocal(arb_ball a) {
  acb_inv(a.value, a.value, arb_bits);
  return a;
}

/// At least the modulus of every value in the ball.
double upper_bound(acb_srcptr a) {
  mag_t bound;
  mag_init(bound);
  acb_get_mag(bound, a);
  const double value = mag_get_d(bound);
  mag_clear(bound);
  return value;
}

enclosure enclose(const arb_ball& a) {
  const scalar centre{arf_get_d(arb_midref(acb_realref(a.value)), ARF_RND_NEAR),
                      arf_get_d(arb_midref(acb_imagref(a.value)), ARF_RND_NEAR)};
  arb_ball offset(centre);
  acb_sub(offset.value, offset.value, a.value, arb_bits);
  return {centre, upper_bound(offset.value)};
}

/// Widens to a square that holds the disc of that radius.
void widen(arb_ball& a, double radius, bool along_reals_only = false) {
  const arb_ball by(radius);
  arb_add_error(acb_realref(a.value), acb_realref(by.value));
  if (!along_reals_only) arb_add_error(acb_imagref(a.value), acb_realref(by.value));
}

struct arb_matrix {
  acb_mat_t value;

  arb_matrix(slong rows, slong columns) { acb_mat_init(value, rows, columns); }
  arb_matrix(const arb_matrix&) = delete;
  arb_matrix& operator=(const arb_matrix&) = delete;
  ~arb_matrix() { acb_mat_clear(value); }

  acb_ptr operator()(slong row, slong column) const { return acb_mat_entry(value, row, column); }
  /// Runs a stage, and takes its outputs by rows.
  void compute(const stage& part, std::vector<arb_ball>& registers) const {
    run(part, registers.data());
    const slong columns = acb_mat_ncols(value);
    for (slong at = 0; at < std::ssize(part.outputs); ++at) {
      acb_set((*this)(at / columns, at % columns), registers[part.outputs[at]].value);
    }
  }
};

std::vector<arb_ball> load(const program& code, const point& x, const point& q) {
  auto registers = make_registers<arb_ball>(code);
  for (std::size_t i = 0; i < x.size(); ++i) registers[i] = arb_ball(x[i]);
  for (std::size_t i = 0; i < q.size(); ++i) registers[x.size() + i] = arb_ball(q[i]);
  run(code.setup, registers.data());
  return registers;
}

/// The test that certify-inl.hpp describes.
class krawczyk_arb {
 public:
  krawczyk_arb(const compiled_family& system, const point& q, const point& guess)
      : registers(load(system.checking, guess, q)),
        code_(system.checking),
        size_(std::ssize(guess)),
        values_(size_, 1),
        step_(size_, 1),
        slopes_(size_, size_),
        inverse_(size_, size_) {}

  /// Newton's method, given up once it converges as slowly as at a singular solution.
  bool refine() {
    int slow_steps = 0;
    for (double before = HUGE_VAL;;) {
      evaluate();
      if (acb_mat_approx_solve(step_.value, slopes_.value, values_.value, arb_bits) == 0) {
        return false;
      }
      double length = 0;
      for (slong i = 0; i < size_; ++i) {
        acb_ptr x = registers[i].value;
        acb_sub(x, x, step_(i, 0), arb_bits);
        acb_get_mid(x, x);
        length += upper_bound(step_(i, 0)) / (1 + upper_bound(x));
      }
      if (length < 1e-50) return true;
      if (!(length < 0.25 * before) && ++slow_steps > 3) return false;
      before = length;
    }
  }

  bool snap_to_real() {
    for (slong i = 0; i < size_; ++i) {
      if (std::abs(enclose(registers[i]).centre.imag()) > 1e-45) return false;
    }
    for (slong i = 0; i < size_; ++i) arb_zero(acb_imagref(registers[i].value));
    return true;
  }

  /// Leaves the registers as they are over the box.
  bool contracts() {
    evaluate();
    if (acb_mat_approx_inv(inverse_.value, slopes_.value, arb_bits) == 0) return false;
    acb_mat_get_mid(inverse_.value, inverse_.value);
    acb_mat_mul(step_.value, inverse_.value, values_.value, arb_bits);
    std::vector<double> radii;
    for (slong i = 0; i < size_; ++i) {
      widen(registers[i], radii.emplace_back(4 * upper_bound(step_(i, 0)) + 1e-80));
    }
    evaluate();
    acb_mat_mul(slopes_.value, inverse_.value, slopes_.value, arb_bits);
    for (slong i = 0; i < size_; ++i) {
      acb_sub_ui(slopes_(i, i), slopes_(i, i), 1, arb_bits);
      double reach = upper_bound(step_(i, 0));
      for (slong j = 0; j < size_; ++j) reach += upper_bound(slopes_(i, j)) * radii[j];
      if (!(1.001 * reach < radii[i])) return false;  // The factor covers the sum's rounding.
    }
    return true;
  }

  std::vector<arb_ball> registers;

 private:
  void evaluate() {
    values_.compute(code_.stages[compiled_family::residual_stage], registers);
    slopes_.compute(code_.stages[compiled_family::jacobian_stage], registers);
  }

  const program& code_;
  slong size_;
  arb_matrix values_, step_, slopes_, inverse_;
};

/// Adds `sign` times row and column `from` to row and column `k`, which keeps the inertia.
void add_congruently(const arb_matrix& a, slong size, slong k, slong from, slong sign) {
  for (slong j = k; j < size; ++j) acb_addmul_si(a(k, j), a(from, j), sign, arb_bits);
  for (slong j = k; j < size; ++j) acb_addmul_si(a(j, k), a(j, from), sign, arb_bits);
}

/// Makes the pivot about as large as the rest of its column, as a bordered Hessian needs.
void strengthen_pivot(const arb_matrix& a, slong size, slong k) {
  slong largest = k;
  for (slong i = k; i < size; ++i) {
    if (upper_bound(a(i, k)) > upper_bound(a(largest, k))) largest = i;
  }
  if (upper_bound(a(k, k)) >= 0.1 * upper_bound(a(largest, k))) return;
  const auto sign = [&](slong j) { return arf_sgn(arb_midref(acb_realref(a(largest, j)))) < 0; };
  add_congruently(a, size, k, largest, sign(k) == sign(largest) ? 1 : -1);
}

/// Sylvester's law of inertia: the signs of the pivots are those of the eigenvalues.
std::optional<std::size_t> count_positive_pivots(const program& code,
                                                 std::vector<arb_ball>& registers) {
  const slong size = std::lround(std::sqrt(code.stages[0].outputs.size()));
  const arb_matrix a(size, size);
  a.compute(code.stages[0], registers);
  std::size_t positive = 0;
  arb_ball factor;
  for (slong k = 0; k < size; ++k) {
    strengthen_pivot(a, size, k);
    if (arb_contains_zero(acb_realref(a(k, k)))) return {};
    positive += arb_is_positive(acb_realref(a(k, k))) != 0;
    for (slong i = k + 1; i < size; ++i) {
      acb_div(factor.value, a(i, k), a(k, k), arb_bits);
      for (slong j = k + 1; j < size; ++j) acb_submul(a(i, j), factor.value, a(k, j), arb_bits);
    }
  }
  return positive;
}

}  // namespace

std::optional<certificate> certify_in_arb(const compiled_family& system, const point& q,
                                          const point& guess, const point& rest) {
  krawczyk_arb test(system, q, guess);
  for (std::size_t i = 0; i < rest.size(); ++i) {
    add_product(test.registers[i], arb_ball(rest[i]), arb_ball(1));
  }
  if (!test.refine()) return {};
  certificate found{
      .box = {}, .observed = {}, .is_real = is_real(system, q) && test.snap_to_real()};
  if (!test.contracts()) return {};
  const stage& observed = system.checking.stages[compiled_family::last_stages];
  run(observed, test.registers.data());
  for (std::size_t i = 0; i < guess.size(); ++i) found.box.push_back(enclose(test.registers[i]));
  for (const auto at : observed.outputs) found.observed.push_back(enclose(test.registers[at]));
  if (!is_decisive(found, is_real(system, q))) return {};
  return found;
}

std::optional<std::size_t> positive_eigenvalues(const compiled_family& system, const point& q,
                                                const certificate& solution) {
  const point x = centres(solution.box);
  auto registers = load(system.curvature, x, q);
  for (std::size_t i = 0; i < x.size(); ++i) widen(registers[i], solution.box[i].radius, true);
  if (const auto count = count_positive_pivots(system.curvature, registers)) return count;

  krawczyk_arb tighter(system, q, x);
  if (!tighter.refine() || !tighter.snap_to_real() || !tighter.contracts()) return {};
  for (std::size_t i = 0; i < x.size(); ++i) {
    const enclosure now = enclose(tighter.registers[i]);
    if (!overlap({&now, 1}, {&solution.box[i], 1})) return {};
    registers[i] = tighter.registers[i];
  }
  return count_positive_pivots(system.curvature, registers);
}

}  // namespace dnadice::homotopy
