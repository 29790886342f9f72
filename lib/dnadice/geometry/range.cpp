#include "dnadice/geometry/range.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <optional>
#include <utility>

#include "dnadice/geometry/cone.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/numbers.hpp"

namespace dnadice::geometry {
namespace {

/// A linear form with rational coefficients: the last coordinate is their denominator.
using linear_form = vector;
constexpr std::size_t denominator = max_dimension;

linear_form add_forms(linear_form a, integer sign, linear_form b) {
  const integer of_a = a[denominator];
  const integer of_b = std::exchange(b[denominator], 0);
  return combine(of_b, a, sign * of_a, b);
}

class inequality_parser {
 public:
  inequality_parser(std::string_view text, std::span<const std::string> names)
      : whole_(text), rest_(text), names_(names) {}

  std::vector<inequality> parse() {
    std::vector<inequality> result;
    do {
      const std::size_t before = result.size();
      linear_form left = sum();
      while (const std::optional<relation> between = take_relation()) {
        const linear_form right = sum();
        result.push_back(compare(left, *between, right));
        left = right;
      }
      if (peek() == '=') fail("an equation leaves no volume; use two inequalities a little apart");
      if (result.size() == before) fail("expected <=, <, >= or >");
    } while (take(",") || take(";") || take("&&") || take("and "));
    if (peek() != '\0') fail("expected a comma or the end");
    return result;
  }

 private:
  struct relation {
    bool less;
    bool strict;
  };

  [[noreturn]] void fail(std::string_view problem) const {
    throw usage_error("range '{}', at {}: {}", whole_,
                      rest_.empty() ? "its end" : fmt::format("'{}'", rest_), problem);
  }

  unsigned char peek() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    return rest_.empty() ? '\0' : rest_.front();
  }

  bool take(std::string_view token) {
    peek();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  std::optional<relation> take_relation() {
    if (take("<=") || take("≤")) return relation{true, false};
    if (take(">=") || take("≥")) return relation{false, false};
    if (take("<")) return relation{true, true};
    if (take(">")) return relation{false, true};
    return std::nullopt;
  }

  inequality compare(const linear_form& left, relation between, const linear_form& right) const {
    constexpr integer largest = 1'000'000'000;
    vector normal = between.less ? add_forms(right, -1, left) : add_forms(left, -1, right);
    normal[denominator] = 0;
    normal = combine(1, normal, 0, normal);
    if (total_magnitude(normal) == 0) fail("both sides are the same");
    if (total_magnitude(normal) > largest) fail("the numbers have too many digits");
    return {normal, between.strict};
  }

  bool at_number() { return std::isdigit(peek()) != 0 || peek() == '.'; }

  /// Signs and "/" are operators here, so this takes one decimal without them.
  small_fraction number() {
    peek();
    const auto digits_end = [&](std::size_t from) {
      return std::min(rest_.find_first_not_of("0123456789.", from), rest_.size());
    };
    std::size_t end = digits_end(0);
    if (end < rest_.size() && std::tolower(static_cast<unsigned char>(rest_[end])) == 'e')
      end = digits_end(std::min(rest_.find_first_not_of("+-", end + 1), rest_.size()));
    const std::string_view text = rest_.substr(0, end);
    const std::optional<small_fraction> value = parse_fraction(text);
    if (!value) fail(parse_decimal(text) ? "the number has too many digits" : "expected a number");
    rest_.remove_prefix(end);
    return *value;
  }

  std::optional<std::size_t> take_name() {
    take("w_");
    for (std::size_t axis = 0; axis < names_.size(); ++axis) {
      if (take(names_[axis])) return axis;
    }
    return std::nullopt;
  }

  linear_form term() {
    integer numerator = 1;
    integer divisor = 1;
    std::optional<std::size_t> axis;
    const auto scale = [&](integer up, integer down) {
      if (down == 0) fail("division by zero");
      numerator = multiply_add(numerator, up, 0);
      divisor = multiply_add(divisor, down, 0);
    };
    do {
      const bool numeric = at_number();
      if (numeric) {
        const small_fraction value = number();
        scale(value.numerator, value.denominator);
      }
      for (bool named = false;; named = true) {
        while (take("/")) {
          const small_fraction value = number();
          scale(value.denominator, value.numerator);
        }
        const std::optional<std::size_t> name = take_name();
        if (!name && !named && !numeric) {
          fail(fmt::format("expected a number or one of {}", fmt::join(names_, ", ")));
        }
        if (!name) break;
        if (std::exchange(axis, name)) fail("a product of costs is not linear");
      }
    } while (take("*") || take("·"));
    if (!axis && numerator > divisor) {
      fail(
          "only ratios of costs matter, so a bare number is a share of their sum, at most 1; "
          "compare costs with each other, as in 'space <= 2*mismatch'");
    }
    linear_form form{};
    for (std::size_t k = 0; k < names_.size(); ++k) form[k] = axis.value_or(k) == k ? numerator : 0;
    form[denominator] = divisor;
    return form;
  }

  linear_form sum() {
    linear_form total = unit_vector(denominator);
    for (bool first = true;; first = false) {
      const bool minus = take("-") || take("−");
      if (!minus && !take("+") && !first) return total;
      total = add_forms(total, minus ? -1 : 1, term());
    }
  }

  std::string_view whole_;
  std::string_view rest_;
  std::span<const std::string> names_;
};

std::vector<vector> generators_of(const range& costs) {
  cone closure(costs.dimension);
  for (const inequality& limit : costs.limits) closure.cut(limit.normal);
  return closure.generators();
}

}  // namespace

range range::positive(std::size_t dimension) {
  range result{dimension};
  for (std::size_t axis = 0; axis < dimension; ++axis)
    result.limits.push_back({unit_vector(axis), true});
  return result;
}

bool range::contains(const vector& costs) const {
  return std::ranges::all_of(limits, [&](const inequality& limit) { return limit.holds(costs); });
}

bool range::is_positive() const {
  return std::ranges::all_of(generators_of(*this),
                             [](const vector& ray) { return std::ranges::min(ray) >= 0; });
}

bool range::has_interior() const {
  const std::vector<vector> rays = generators_of(*this);
  return std::ranges::all_of(limits, [&](const inequality& limit) {
    return std::ranges::any_of(rays, [&](const vector& ray) { return dot(limit.normal, ray) > 0; });
  });
}

std::vector<vector> range::normals() const {
  std::vector<vector> result(limits.size());
  std::ranges::transform(limits, result.begin(), &inequality::normal);
  return result;
}

std::vector<inequality> parse_inequalities(std::string_view text,
                                           std::span<const std::string> names) {
  return inequality_parser(text, names).parse();
}

}  // namespace dnadice::geometry
