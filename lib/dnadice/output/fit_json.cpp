// JSON is written as text, not built as a tree, since millions of points may stream through.

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "dnadice/output/fit_report.hpp"
#include "dnadice/output/utf8.hpp"
#include "dnadice/support/model_file.hpp"

namespace dnadice::output {
namespace {

using counts::estimate;
using json_members = std::vector<std::pair<std::string, std::string>>;

/// JSON has no infinity and no NaN.
void append_number(std::string& text, double value) {
  char digits[32];
  if (std::isfinite(value)) {
    text.append(digits, fmt::format_to(digits, FMT_COMPILE("{}"), value + 0.0));
  } else {
    text += "null";
  }
}

std::string json(double value) {
  std::string text;
  append_number(text, value);
  return text;
}

std::string json(bool value) { return value ? "true" : "false"; }
std::string json(std::int64_t value) { return std::to_string(value); }
std::string json(std::uint64_t value) { return std::to_string(value); }

/// TOML's escapes are JSON's.
std::string json(std::string_view text) { return toml_string(valid_utf8(text)); }

std::string json(const counts::rational& value) { return json(value.to_string()); }

std::string json(const counts::interval& range) {
  return '[' + json(range.low) + ", " + json(range.high) + ']';
}

template <class Value>
std::string json(const std::optional<Value>& value) {
  return value ? json(*value) : "null";
}

template <class Item, class Part = std::identity>
std::string json(const std::vector<Item>& items, Part part = {}) {
  std::string text = "[";
  for (const Item& item : items)
    (text += text.size() > 1 ? ", " : "") += json(std::invoke(part, item));
  return text + ']';
}

std::string joined_members(const json_members& members, std::string_view separator) {
  std::string text;
  for (const auto& [key, value] : members)
    ((text += text.empty() ? "" : separator) += json(key) + ": ") += value;
  return text;
}

std::string json_object(const json_members& members) {
  return '{' + joined_members(members, ", ") + '}';
}

void add_details(json_members& members, const std::vector<counts::detail>& details) {
  for (const auto& [key, value, is_example, rows, columns] : details)
    members.emplace_back(key, std::visit([](const auto& held) { return json(held); }, value));
}

void add_estimates(json_members& members, const std::vector<estimate>& theta) {
  members.emplace_back("parameters", json(theta, &estimate::name));
  members.emplace_back("theta", json(theta, &estimate::value));
  const auto add_if_any = [&](std::string_view key, auto part) {
    if (std::ranges::any_of(theta, [&](const estimate& each) { return (each.*part).has_value(); }))
      members.emplace_back(key, json(theta, part));
  };
  add_if_any("theta_exact", &estimate::exact);
  add_if_any("standard_errors", &estimate::standard_error);
  add_if_any("profile_intervals", &estimate::profile);
  add_if_any("ties", &estimate::ties);
  if (std::ranges::any_of(theta, &estimate::is_example))
    members.emplace_back("is_example", json(theta, &estimate::is_example));
}

void add_outcomes(json_members& members, const counts::fit& result) {
  if (const auto& [names, exact, counts, overlaps, rows, columns] = result.data; !counts.empty()) {
    const double total = sum(exact).to_double();
    members.emplace_back("outcomes", json(names));
    members.emplace_back("counts", json(counts));
    members.emplace_back("observed", json(counts, [&](double count) { return count / total; }));
  }
  if (!result.p.empty()) members.emplace_back("p", json(result.p));
  if (!result.exact_p.empty()) members.emplace_back("p_exact", json(result.exact_p));
}

void add_tests(json_members& members, const counts::goodness& tests) {
  const auto test = [](double statistic, const std::optional<double>& p_value) {
    return json_object({{"statistic", json(statistic)}, {"p_value", json(p_value)}});
  };
  members.emplace_back("kl_divergence", json(tests.kl_divergence));
  members.emplace_back("degrees_of_freedom", json(tests.degrees_of_freedom));
  members.emplace_back("chi_squared", test(tests.chi_squared, tests.chi_squared_p_value));
  members.emplace_back("g_test", test(tests.g, tests.g_p_value));
  if (!tests.bootstrap) return;
  members.emplace_back("bootstrap", json_object({{"replicates", json(tests.bootstrap->replicates)},
                                                 {"p_value", json(tests.bootstrap->p_value)}}));
}

void add_critical(json_members& members, const counts::critical_set& found) {
  members.emplace_back("critical_points", json_object({{"complex", json(found.complex)},
                                                       {"real", json(found.real)},
                                                       {"positive", json(found.positive)},
                                                       {"local_maxima", json(found.local_maxima)},
                                                       {"certified", json(found.certified)}}));
  members.emplace_back("complete", json(completeness_name(found.complete)));
}

void append_coordinates(std::string& text, std::string_view key,
                        std::span<const std::complex<double>> values, bool real) {
  if (values.empty()) return;
  for (int imaginary = 0; imaginary <= (real ? 0 : 1); ++imaginary) {
    ((text += '"') += key) += imaginary != 0 ? "_imaginary\": [" : "\": [";
    for (const std::complex<double>& value : values) {
      append_number(text, imaginary != 0 ? value.imag() : value.real());
      text += &value == &values.back() ? "], " : ", ";
    }
  }
}

}  // namespace

void append_point_json(std::string& text, const counts::critical_point& point) {
  text += '{';
  append_coordinates(text, "theta", point.theta, point.real);
  append_coordinates(text, "p", point.p, point.real);
  (text += "\"real\": ") += json(point.real);
  (text += ", \"positive\": ") += json(point.positive);
  (text += ", \"local_maximum\": ") += json(point.local_maximum);
  (text += ", \"certified\": ") += json(point.certified);
  json_members more;
  if (point.log_likelihood) more.emplace_back("log_likelihood", json(*point.log_likelihood));
  add_details(more, point.details);
  if (!more.empty()) text += ", " + joined_members(more, ", ");
  text += '}';
}

std::string fit_json_members(const counts::fit& result, std::string_view model_name) {
  json_members members{{"model", json(model_name)}};
  add_estimates(members, result.theta);
  if (!result.derived.empty()) {
    json_members derived;
    add_estimates(derived, result.derived);
    members.emplace_back("derived", json_object(derived));
  }
  add_outcomes(members, result);
  members.emplace_back("log_likelihood", json(result.log_likelihood));
  members.emplace_back("dimension", json(result.dimension));
  members.emplace_back("on_boundary", json(!result.boundary.empty()));
  members.emplace_back("boundary", json(result.boundary));
  if (result.tests) add_tests(members, *result.tests);
  if (result.critical) add_critical(members, *result.critical);
  add_details(members, result.details);
  members.emplace_back("notes", json(result.notes));
  return "  " + joined_members(members, ",\n  ");
}

std::string description_json(const counts::description& model, std::string_view model_name) {
  json_members members{{"model", json(model_name)},
                       {"kind", json(model.kind)},
                       {"parameters", json(model.parameters)},
                       {"outcomes", json(model.outcomes)},
                       {"dimension", json(model.dimension)},
                       {"ml_degree", json(model.ml_degree)},
                       {"invariants", json(model.invariants)}};
  add_details(members, model.details);
  members.emplace_back("notes", json(model.notes));
  return "{\n  " + joined_members(members, ",\n  ") + "\n}\n";
}

}  // namespace dnadice::output
