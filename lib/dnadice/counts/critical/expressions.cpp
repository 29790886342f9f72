#include "dnadice/counts/critical/expressions.hpp"

#include <algorithm>
#include <cmath>

#include "dnadice/support/error.hpp"

namespace dnadice::counts::critical {
namespace {

constexpr std::size_t most_bits = 280;

expression whole_number(circuit& graph, rational rest) {
  expression total;
  while (!rest.is_zero()) {
    total += graph.constant(rest.to_double());
    rest -= rational::from_binary(rest.to_double());
  }
  return total;
}

expression sum_of_terms(circuit& graph, const polynomial& value, const expressions& variables) {
  expression total;
  for (const auto& [coefficient, exponents] : value.terms()) {
    expression monomial = graph.one();
    for (std::size_t i = 0; i < exponents.size(); ++i) {
      monomial = monomial * power(variables[i], exponents[i], graph.one());
    }
    total += to_expression(graph, coefficient) * monomial;
  }
  return total;
}

}  // namespace

expression to_expression(circuit& graph, const rational& value) {
  if (value.bits() > most_bits) {
    throw error("a coefficient of the model has more than 80 digits; round it");
  }
  return whole_number(graph, value.numerator()) *
         reciprocal(whole_number(graph, value.denominator()));
}

expression to_expression(circuit& graph, const polynomial& value, const expressions& variables) {
  if (value.degree() <= 1) return sum_of_terms(graph, value, variables);
  polynomial rest = value;
  expression made = graph.one();
  for (const polynomial& factor : value.factors()) {
    std::size_t exponent = 0;
    for (; const auto quotient = divide(rest, factor); ++exponent) rest = *quotient;
    made = made * power(sum_of_terms(graph, factor, variables), exponent, graph.one());
  }
  return made * sum_of_terms(graph, rest, variables);
}

scaled_data scale_exactly(const rational_vector& data) {
  const auto is_exact = [](const rational& value) { return value.bits() <= 53; };
  const rational_vector whole = primitive(data);
  const bool exact = std::ranges::all_of(whole, is_exact);
  scaled_data made{to_doubles(exact ? whole : data), 1, exact};
  double mean = 0;
  for (const double value : made.values) mean += std::abs(value) / data.size();
  for (std::size_t i = 0; i < data.size() && mean > 0; ++i) {
    made.values[i] = std::ldexp(made.values[i], -std::ilogb(mean));
    if (!data[i].is_zero()) made.factor = made.values[i] / data[i].to_double();
  }
  return made;
}

}  // namespace dnadice::counts::critical
