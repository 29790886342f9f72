#include <algorithm>
#include <cctype>

#include "dnadice/counts/exact/polynomial.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::counts {
namespace {

/// Recursive descent over   sum = product {± product},  product = power {(* | /) power},
/// power = ± power | atom [^ whole number],  atom = number | name | (sum).
class polynomial_parser {
 public:
  polynomial_parser(std::string_view text, std::span<const std::string> names)
      : text_(text), names_(names) {}

  polynomial whole() {
    polynomial result = sum();
    if (!rest().empty()) fail(take(")") ? "a ')' has no '('" : "expected + - * / or ^");
    return result;
  }

 private:
  static constexpr int highest_degree = 1000;
  static constexpr int deepest = 200;
  static constexpr std::size_t most_term_products = 10'000'000;
  static constexpr std::size_t most_bits = 100'000;

  polynomial sum() {
    polynomial result = product();
    while (true) {
      if (take("+")) {
        result = result + product();
      } else if (take_minus()) {
        result = result - product();
      } else {
        return result;
      }
    }
  }

  polynomial product() {
    polynomial result = power();
    while (true) {
      if (take("*")) {
        result = times(result, power());
      } else if (take("/")) {
        const polynomial divisor = power();
        if (divisor.degree() != 0) fail("only a number other than 0 can divide");
        result = *divide(result, divisor);
      } else {
        return result;
      }
    }
  }

  polynomial power() {
    if (++depth_ > deepest) fail("brackets or signs are nested too deeply");
    polynomial result = take("+") ? power() : take_minus() ? -1 * power() : raised(atom());
    --depth_;
    return result;
  }

  polynomial raised(const polynomial& base) {
    if (!take("^") && !take("**")) return base;
    const bool bracketed = take("(");
    const std::optional<rational> exponent = rational::parse(take_number());
    if (!exponent || !exponent->is_integer() || *exponent > highest_degree ||
        (bracketed && !take(")"))) {
      fail(fmt::format("expected a whole exponent from 0 to {}", highest_degree));
    }
    polynomial result = polynomial::constant(names_.size(), 1);
    for (int done = 0; done < *exponent; ++done) result = times(result, base);
    return result;
  }

  polynomial atom() {
    if (take("(")) {
      polynomial inside = sum();
      if (!take(")")) fail(rest().empty() ? "expected ')'" : "expected + - * / ^ or ')'");
      return inside;
    }
    if (const std::string_view digits = take_number(); !digits.empty()) {
      const std::optional<rational> value = rational::parse(digits);
      if (!value) fail(fmt::format("'{}' is not a number", digits));
      return polynomial::constant(names_.size(), *value);
    }
    const std::string_view name = rest().substr(0, name_length());
    if (name.empty()) fail("expected a number, a name or '('");
    const auto found = std::ranges::find(names_, name);
    if (found == names_.end()) fail(fmt::format("'{}' is not one of {}", name, known_names()));
    at_ += name.size();
    return polynomial::variable(names_.size(), found - names_.begin());
  }

  polynomial times(const polynomial& a, const polynomial& b) {
    term_products_ += a.size() * b.size();
    if (a.degree() + b.degree() > highest_degree || term_products_ > most_term_products)
      fail("the polynomial is too large to expand");
    polynomial result = a * b;
    if (result(rational_vector(names_.size(), 1)).bits() > most_bits) fail("a number is too large");
    return result;
  }

  std::string_view rest() {
    at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
    return text_.substr(at_);
  }

  bool take(std::string_view symbol) {
    if (!rest().starts_with(symbol)) return false;
    at_ += symbol.size();
    return true;
  }

  /// Formulas copied from a paper have the minus sign U+2212.
  bool take_minus() { return take("-") || take("−"); }

  std::string_view take_number() {
    const std::string_view ahead = rest();
    const auto digits_end = [&](std::size_t from) {
      return std::min(ahead.find_first_not_of("0123456789.", from), ahead.size());
    };
    std::size_t length = digits_end(0);
    if (length > 0 && ahead.find_first_of("eE", length) == length) {
      const std::size_t power = length + (ahead.find_first_of("+-", length) == length + 1 ? 2 : 1);
      if (digits_end(power) > power) length = digits_end(power);
    }
    at_ += length;
    return ahead.substr(0, length);
  }

  std::size_t name_length() {
    const std::string_view ahead = rest().substr(0, rest().find("−"));
    const auto in_name = [](unsigned char c) { return std::isalnum(c) || c == '_' || c > 127; };
    return std::ranges::find_if_not(ahead, in_name) - ahead.begin();
  }

  std::string known_names() const {
    if (names_.size() > 8) return fmt::format("{}, …, {}", names_.front(), names_.back());
    std::string list;
    for (const std::string& name : names_) list += (list.empty() ? "" : ", ") + name;
    return list.empty() ? "the parameters, for there are none" : list;
  }

  [[noreturn]] void fail(std::string_view problem) const {
    throw error("{}, at character {} of \"{:.80}\"", problem, at_ + 1, text_);
  }

  std::string_view text_;
  std::span<const std::string> names_;
  std::size_t at_ = 0;
  std::size_t term_products_ = 0;
  int depth_ = 0;
};

}  // namespace

polynomial parse_polynomial(std::string_view text, std::span<const std::string> names) {
  return polynomial_parser(text, names).whole();
}

}  // namespace dnadice::counts
