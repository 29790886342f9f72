#include "dnadice/counts/polynomial_model.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "dnadice/support/error.hpp"

namespace dnadice::counts {
namespace {

constexpr std::int64_t most_implicit_outcomes = 4096;

polynomial parse_at(const model_value& place, std::string_view text,
                    std::span<const std::string> variables) {
  try {
    return parse_polynomial(text, variables);
  } catch (const error& failure) {
    place.fail(failure.what());
  }
}

/// The outcomes of an implicit model go by their names, and by p0, p1, … too.
polynomial parse_in(const polynomial_model& model, const model_value& place,
                    std::string_view text) {
  const std::size_t size = model.variables.size();
  std::vector<std::string> names = numbered("p", 0, size);
  if (!model.implicit() || names == model.variables) return parse_at(place, text, model.variables);
  std::vector<polynomial> meanings;
  meanings.reserve(2 * size);
  for (std::size_t i = 0; i < 2 * size; ++i)
    meanings.push_back(polynomial::variable(size, i % size));
  names.insert(names.begin(), model.variables.begin(), model.variables.end());
  return parse_at(place, text, names).substitute(meanings);
}

/// "f", "f = g" or "f == g".
polynomial read_equation(const model_value& value, const polynomial_model& model) {
  const std::string text = value.text();
  const std::size_t sign = text.find('=');
  if (sign == std::string::npos) return parse_in(model, value, text);
  const std::size_t right = sign + (text.compare(sign, 2, "==") == 0 ? 2 : 1);
  return parse_in(model, value, text.substr(0, sign)) - parse_in(model, value, text.substr(right));
}

/// "f >= g", or a chain such as "0 <= s <= 1".
void read_constraints(const model_value& value, polynomial_model& model) {
  const std::string text = value.text();
  const auto next_sign = [&](std::size_t from) { return text.find_first_of("<>", from); };
  if (next_sign(0) == std::string::npos) value.fail("expected an inequality, such as \"s >= 0\"");
  for (std::size_t left = 0, sign = next_sign(0); sign != std::string::npos;) {
    const std::size_t right = sign + (text.compare(sign + 1, 1, "=") == 0 ? 2 : 1);
    const std::size_t end = next_sign(right);
    const polynomial excess = parse_in(model, value, text.substr(left, sign - left)) -
                              parse_in(model, value, text.substr(right, end - right));
    std::string words = text.substr(left, end - left);
    words.erase(words.find_last_not_of(' ') + 1).erase(0, words.find_first_not_of(' '));
    model.constraints.push_back({(text[sign] == '>' ? 1 : -1) * excess, words});
    left = right;
    sign = end;
  }
}

std::vector<std::string> read_variables(const model_value& value) {
  std::vector<std::string> names = read_names(value);
  for (std::size_t i = 0; i < names.size(); ++i) {
    try {
      if (parse_polynomial(names[i], names) == polynomial::variable(names.size(), i)) continue;
    } catch (const error&) {  // NOLINT(bugprone-empty-catch): reported below
    }
    value.fail(fmt::format("'{}' cannot stand in a polynomial; use a name such as t1", names[i]));
  }
  return names;
}

void read_parametrisation(const model_value& file, polynomial_model& model) {
  if (const auto equations = file.find("equations"))
    equations->fail("give either parameters and p, or outcomes and equations");
  model.variables = read_variables(file["parameters"]);
  polynomial total = polynomial::constant(model.variables.size(), 0);
  for (const model_value& item : file["p"].items()) {
    model.p.push_back(read_polynomial(item, model.variables));
    total = total + model.p.back();
  }
  if (model.p.size() < 2) file["p"].fail("expected a polynomial for each of two or more outcomes");
  if (total.is_zero()) file["p"].fail("the entries sum to 0, so they cannot be probabilities");
  const auto outcomes = file.find("outcomes");
  if (outcomes && !outcomes->is_array()) {
    if (outcomes->integer(2, INT64_MAX) != std::ssize(model.p))
      outcomes->fail(fmt::format("expected {}, the number of entries of p", model.p.size()));
    model.outcomes = numbered("p", 0, model.p.size());
  } else {
    model.outcomes = read_names(file, "outcomes", model.p.size(), "p", 0);
  }
}

void read_equations(const model_value& file, polynomial_model& model) {
  if (!file.find("outcomes"))
    file.fail("expected either the keys 'parameters' and 'p', or 'outcomes' and 'equations'");
  const model_value outcomes = file["outcomes"];
  model.outcomes = outcomes.is_array()
                       ? read_variables(outcomes)
                       : numbered("p", 0, outcomes.integer(2, most_implicit_outcomes));
  if (model.outcomes.size() < 2) outcomes.fail("expected two or more outcomes");
  model.variables = model.outcomes;
  for (const model_value& item : file["equations"].items())
    model.equations.push_back(read_equation(item, model));
}

}  // namespace

std::vector<interval> polynomial_model::ranges() const {
  std::vector<interval> found(implicit() ? 0 : variables.size(), {-HUGE_VAL, HUGE_VAL});
  const rational_vector origin(variables.size());
  for (const constraint& each : constraints) {
    const rational constant = each.form(origin);
    if (each.form.degree() != 1 || each.form.size() > (constant.is_zero() ? 1U : 2U)) continue;
    for (std::size_t j = 0; j < found.size(); ++j) {
      const rational slope = each.form.derivative(j)(origin);
      if (slope.is_zero()) continue;
      const double end = (-constant / slope).to_double();
      if (slope.sign() > 0) found[j].low = std::max(found[j].low, end);
      if (slope.sign() < 0) found[j].high = std::min(found[j].high, end);
    }
  }
  return found;
}

bool polynomial_model::linear() const {
  const auto flat = [](const polynomial& each) { return each.degree() <= 1; };
  return std::ranges::all_of(p, flat) && std::ranges::all_of(equations, flat) &&
         std::ranges::all_of(constraints, flat, &constraint::form);
}

polynomial_model read_polynomial_model(const model_value& file) {
  file.allow_only({"format", "kind", "parameters", "p", "outcomes", "equations", "constraints"});
  polynomial_model model;
  if (file.find("p") || file.find("parameters")) {
    read_parametrisation(file, model);
  } else {
    read_equations(file, model);
  }
  if (const auto constraints = file.find("constraints")) {
    for (const model_value& item : constraints->items()) read_constraints(item, model);
  }
  return model;
}

rational read_rational(const model_value& value) {
  if (!value.is_text()) return rational::from_decimal(value.number());
  const std::optional<rational> number = rational::parse(value.text());
  if (!number) value.fail("expected a number, or a fraction such as \"3/8\"");
  return *number;
}

rational_vector read_rationals(const model_value& value) {
  rational_vector numbers;
  for (const model_value& item : value.items()) numbers.push_back(read_rational(item));
  if (numbers.empty()) value.fail("expected at least one number");
  return numbers;
}

rational_matrix read_matrix(const model_value& value) {
  rational_matrix rows;
  for (const model_value& row : value.items()) {
    rows.push_back(read_rationals(row));
    if (rows.back().size() != rows.front().size()) {
      row.fail(fmt::format("expected {} entries as in the first row, not {}", rows.front().size(),
                           rows.back().size()));
    }
  }
  if (rows.empty()) value.fail("expected at least one row");
  return rows;
}

polynomial read_polynomial(const model_value& value, std::span<const std::string> variables) {
  return value.is_text() ? parse_at(value, value.text(), variables)
                         : polynomial::constant(variables.size(), read_rational(value));
}

std::vector<std::string> read_names(const model_value& value) {
  std::vector<std::string> names;
  std::set<std::string> seen;
  for (const model_value& item : value.items()) {
    names.push_back(item.text());
    if (!seen.insert(names.back()).second) item.fail(fmt::format("'{}' is repeated", names.back()));
  }
  return names;
}

std::vector<std::string> read_names(const model_value& file, std::string_view key,
                                    std::size_t count, std::string_view stem, std::size_t first) {
  const std::optional<model_value> given = file.find(key);
  if (!given) return numbered(stem, first, count);
  std::vector<std::string> names = read_names(*given);
  if (names.size() != count)
    given->fail(fmt::format("expected {} names, not {}", count, names.size()));
  return names;
}

std::vector<std::string> numbered(std::string_view stem, std::size_t first, std::size_t count) {
  std::vector<std::string> names(count);
  for (std::string& name : names) name = fmt::format("{}{}", stem, first++);
  return names;
}

std::vector<std::string> variables_for(std::span<const std::string> outcomes) {
  std::vector<std::string> names;
  for (const std::string& outcome : outcomes) {
    if (outcome.empty() || outcome.find_first_not_of("ACGT") != std::string::npos)
      return numbered("p", 0, outcomes.size());
    names.push_back('p' + outcome);
  }
  return names;
}

}  // namespace dnadice::counts
