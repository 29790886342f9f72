#include "dnadice/counts/exact/polynomial.hpp"

#include <algorithm>
#include <stdexcept>

#include "dnadice/counts/exact/flint.hpp"

#include <flint/fmpq_mpoly.h>
#include <flint/fmpq_mpoly_factor.h>

namespace dnadice::counts {
namespace {

void require_success(int succeeded) {
  if (succeeded == 0) throw std::overflow_error("a polynomial is too large");
}

}  // namespace

struct polynomial::data {
  std::size_t variables;
  fmpq_mpoly_ctx_t ring;
  fmpq_mpoly_t value;

  // FLINT wants at least one variable.
  explicit data(std::size_t count) : variables(count) {
    fmpq_mpoly_ctx_init(ring, width(), ORD_LEX);
    fmpq_mpoly_init(value, ring);
  }
  data(const data&) = delete;
  ~data() {
    fmpq_mpoly_clear(value, ring);
    fmpq_mpoly_ctx_clear(ring);
  }
  std::size_t width() const { return std::max<std::size_t>(variables, 1); }
};

polynomial::polynomial(std::size_t variables) : data_(std::make_shared<data>(variables)) {}

polynomial polynomial::constant(std::size_t variables, const rational& value) {
  polynomial result(variables);
  fmpq_mpoly_set_fmpq(result.data_->value, raw(value), result.data_->ring);
  return result;
}

polynomial polynomial::variable(std::size_t variables, std::size_t index) {
  polynomial result(variables);
  fmpq_mpoly_gen(result.data_->value, index, result.data_->ring);
  return result;
}

polynomial polynomial::from_terms(std::size_t variables, std::span<const term> terms) {
  polynomial result(variables);
  data& made = *result.data_;
  std::vector<ulong> exponents(made.width());
  for (const term& each : terms) {
    std::ranges::copy(each.exponents, exponents.begin());
    fmpq_mpoly_push_term_fmpq_ui(made.value, raw(each.coefficient), exponents.data(), made.ring);
  }
  fmpq_mpoly_sort_terms(made.value, made.ring);
  fmpq_mpoly_combine_like_terms(made.value, made.ring);
  return result;
}

std::size_t polynomial::variables() const { return data_->variables; }
std::size_t polynomial::size() const { return fmpq_mpoly_length(data_->value, data_->ring); }
int polynomial::degree() const { return fmpq_mpoly_total_degree_si(data_->value, data_->ring); }

std::vector<term> polynomial::terms() const {
  std::vector<term> result(size());
  std::vector<ulong> exponents(data_->width());
  for (std::size_t i = 0; i < result.size(); ++i) {
    fmpq_mpoly_get_term_coeff_fmpq(raw(result[i].coefficient), data_->value, i, data_->ring);
    fmpq_mpoly_get_term_exp_ui(exponents.data(), data_->value, i, data_->ring);
    result[i].exponents.assign(exponents.begin(), exponents.begin() + variables());
  }
  return result;
}

rational polynomial::operator()(std::span<const rational> point) const {
  rational_vector values(point.begin(), point.end());
  values.resize(data_->width());
  std::vector<fmpq*> places(values.size());
  std::ranges::transform(values, places.begin(), [](rational& value) { return raw(value); });
  rational result;
  require_success(
      fmpq_mpoly_evaluate_all_fmpq(raw(result), data_->value, places.data(), data_->ring));
  return result;
}

polynomial polynomial::substitute(std::span<const polynomial> values) const {
  if (values.empty()) return *this;
  std::vector<fmpq_mpoly_struct*> places(values.size());
  std::ranges::transform(values, places.begin(),
                         [](const polynomial& each) { return +each.data_->value; });
  polynomial result(values.front().variables());
  require_success(fmpq_mpoly_compose_fmpq_mpoly(result.data_->value, data_->value, places.data(),
                                                data_->ring, result.data_->ring));
  return result;
}

polynomial polynomial::derivative(std::size_t variable) const {
  polynomial result(variables());
  fmpq_mpoly_derivative(result.data_->value, data_->value, variable, data_->ring);
  return result;
}

polynomial polynomial::primitive() const {
  if (is_zero()) return *this;
  // FLINT keeps a polynomial as a number times just this multiple.
  rational content;
  fmpq_set(raw(content), fmpq_mpoly_content_ref(data_->value, data_->ring));
  return (1 / content) * *this;
}

std::vector<polynomial> polynomial::factors() const {
  fmpq_mpoly_factor_t found;
  fmpq_mpoly_factor_init(found, data_->ring);
  const int succeeded = fmpq_mpoly_factor(found, data_->value, data_->ring);
  std::vector<polynomial> result;
  for (slong i = 0; succeeded != 0 && i < found->num; ++i) {
    const polynomial factor(variables());
    fmpq_mpoly_set(factor.data_->value, found->poly + i, data_->ring);
    result.push_back(factor.primitive());
  }
  fmpq_mpoly_factor_clear(found, data_->ring);
  require_success(succeeded);
  return result;
}

std::string polynomial::to_string(std::span<const std::string> names) const {
  std::vector<const char*> letters(data_->width(), "x");
  std::ranges::transform(names.first(variables()), letters.begin(),
                         [](const std::string& name) { return name.c_str(); });
  char* const text = fmpq_mpoly_get_str_pretty(data_->value, letters.data(), data_->ring);
  std::string result(text);
  flint_free(text);
  return result;
}

polynomial operator+(const polynomial& a, const polynomial& b) {
  polynomial result(a.variables());
  fmpq_mpoly_add(result.data_->value, a.data_->value, b.data_->value, a.data_->ring);
  return result;
}

polynomial operator-(const polynomial& a, const polynomial& b) {
  polynomial result(a.variables());
  fmpq_mpoly_sub(result.data_->value, a.data_->value, b.data_->value, a.data_->ring);
  return result;
}

polynomial operator*(const polynomial& a, const polynomial& b) {
  polynomial result(a.variables());
  fmpq_mpoly_mul(result.data_->value, a.data_->value, b.data_->value, a.data_->ring);
  return result;
}

polynomial operator*(const rational& scale, const polynomial& a) {
  polynomial result(a.variables());
  fmpq_mpoly_scalar_mul_fmpq(result.data_->value, a.data_->value, raw(scale), a.data_->ring);
  return result;
}

bool operator==(const polynomial& a, const polynomial& b) {
  return fmpq_mpoly_equal(a.data_->value, b.data_->value, a.data_->ring) != 0;
}

polynomial pow(const polynomial& base, unsigned exponent) {
  polynomial result(base.variables());
  require_success(
      fmpq_mpoly_pow_ui(result.data_->value, base.data_->value, exponent, base.data_->ring));
  return result;
}

polynomial gcd(const polynomial& a, const polynomial& b) {
  polynomial result(a.variables());
  require_success(
      fmpq_mpoly_gcd(result.data_->value, a.data_->value, b.data_->value, a.data_->ring));
  return result;
}

std::optional<polynomial> divide(const polynomial& a, const polynomial& b) {
  polynomial result(a.variables());
  if (b.is_zero() ||
      fmpq_mpoly_divides(result.data_->value, a.data_->value, b.data_->value, a.data_->ring) == 0) {
    return std::nullopt;
  }
  return result;
}

polynomial resultant(const polynomial& a, const polynomial& b, std::size_t variable) {
  polynomial result(a.variables());
  require_success(fmpq_mpoly_resultant(result.data_->value, a.data_->value, b.data_->value,
                                       variable, a.data_->ring));
  return result;
}

}  // namespace dnadice::counts
