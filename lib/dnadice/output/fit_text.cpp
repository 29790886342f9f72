#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "dnadice/output/fit_report.hpp"
#include "dnadice/output/utf8.hpp"

namespace dnadice::output {
namespace {

using counts::estimate;
using text_cells = std::vector<std::string>;
using text_rows = std::vector<text_cells>;

/// Longer fractions are for programs, which get them in JSON.
constexpr std::size_t longest_fraction = 60;
constexpr int example_digits = 3;

/// Lines with their cells in columns. A line's last cell may be long.
std::vector<std::string> lines_of(const text_rows& rows) {
  std::vector<std::size_t> widths;
  for (const text_cells& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i + 1 < row.size(); ++i)
      widths[i] = std::max(widths[i], columns_taken(row[i]));
  }
  std::vector<std::string> lines;
  for (const text_cells& row : rows) {
    std::string& text = lines.emplace_back();
    for (std::size_t i = 0; i < row.size(); ++i) {
      for (const unsigned char byte : row[i]) text += byte < ' ' ? ' ' : static_cast<char>(byte);
      if (i + 1 < row.size()) text.append(widths[i] + 2 - columns_taken(row[i]), ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1);
  }
  return lines;
}

/// The same as text, with a blank line after them.
std::string aligned(const text_rows& rows) {
  return rows.empty() ? "" : fmt::format("{}\n\n", fmt::join(lines_of(rows), "\n"));
}

/// Drops the columns that are empty below their heading.
std::string headed_table(text_rows rows) {
  if (rows.size() < 2) return "";
  for (std::size_t column = rows[0].size(); column-- > 0;) {
    const auto filled = [&](const text_cells& row) { return !row[column].empty(); };
    if (std::any_of(rows.begin() + 1, rows.end(), filled)) continue;
    for (text_cells& row : rows) row.erase(row.begin() + column);
  }
  return aligned(rows);
}

std::string rounded(double value, int digits) {
  return std::isnan(value) ? "undetermined" : fmt::format("{:.{}g}", value + 0.0, digits);
}

template <class Value>
std::string shown(const Value& value, int digits = 10) {
  if constexpr (std::is_same_v<Value, bool>) {
    return value ? "yes" : "no";
  } else if constexpr (std::is_same_v<Value, double>) {
    return rounded(value, digits);
  } else if constexpr (std::is_same_v<Value, counts::rational>) {
    return value.to_string();
  } else if constexpr (std::is_integral_v<Value> || std::is_same_v<Value, std::string>) {
    return fmt::format("{}", value);
  } else {
    std::string text;
    for (const auto& item : value) (text += text.empty() ? "" : "  ") += shown(item, digits);
    return text;
  }
}

std::string shown_range(const std::optional<counts::interval>& range) {
  return range ? rounded(range->low, 6) + " to " + rounded(range->high, 6) : "";
}

std::string short_fraction(const counts::rational& value) {
  const std::string text = value.to_string();
  return text.size() <= longest_fraction ? text : "(in the JSON)";
}

/// A list of texts, or the rows of a matrix, take a line each.
template <class Value>
void add_lines(text_rows& rows, std::string key, const Value& value, int digits = 10) {
  std::ranges::replace(key, '_', ' ');
  if constexpr (requires { value.front().size(); }) {
    for (const auto& item : value) rows.push_back({std::exchange(key, ""), shown(item, digits)});
  } else {
    rows.push_back({key, shown(value, digits)});
  }
}

/// The lines of a matrix or list of numbers, under and beside its names. None if it has no names.
std::vector<std::string> named_lines(const counts::detail& each, int digits) {
  if (each.row_names.empty() && each.column_names.empty()) return {};
  const auto* const list = std::get_if<std::vector<double>>(&each.value);
  const auto matrix = list != nullptr ? std::vector(1, *list)
                                      : std::get<std::vector<std::vector<double>>>(each.value);
  text_rows rows;
  if (!each.column_names.empty()) {
    rows.push_back(each.column_names);
    if (!each.row_names.empty()) rows[0].insert(rows[0].begin(), "");
  }
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    text_cells& row = rows.emplace_back();
    if (!each.row_names.empty()) row.push_back(each.row_names[i]);
    for (const double value : matrix[i]) row.push_back(rounded(value, digits));
  }
  return lines_of(rows);
}

void add_detail_lines(text_rows& rows, const std::vector<counts::detail>& details) {
  for (const counts::detail& each : details) {
    const std::string key = each.is_example ? "example " + each.key : each.key;
    const int digits = each.is_example ? example_digits : 10;
    if (const std::vector<std::string> lines = named_lines(each, digits); !lines.empty()) {
      add_lines(rows, key, lines);
    } else {
      std::visit([&](const auto& value) { add_lines(rows, key, value, digits); }, each.value);
    }
  }
}

std::string estimate_table(const counts::fit& result) {
  std::vector<estimate> theta = result.theta;
  theta.insert(theta.end(), result.derived.begin(), result.derived.end());
  text_rows rows{
      {"parameter", "estimate", "standard error", "95% profile interval", "equally good", "exact"}};
  for (const estimate& each : theta) {
    rows.push_back({each.name,
                    each.is_example ? rounded(each.value, example_digits) + " (one example)"
                                    : rounded(each.value, each.digits),
                    each.standard_error ? rounded(*each.standard_error, 4) : "",
                    shown_range(each.profile), shown_range(each.ties),
                    each.exact ? short_fraction(*each.exact) : ""});
  }
  return headed_table(std::move(rows));
}

std::string outcome_table(const counts::fit& result) {
  const auto& [names, exact, counts, overlaps, row_names, column_names] = result.data;
  const double total = sum(exact).to_double();
  text_rows rows{{"outcome", "count", "observed", "fitted", "exact"}};
  for (std::size_t i = 0; i < counts.size(); ++i) {
    rows.push_back({names[i], fmt::format("{}", counts[i]), rounded(counts[i] / total, 6),
                    result.p.empty() ? "" : rounded(result.p[i], 6),
                    result.exact_p.empty() ? "" : short_fraction(result.exact_p[i])});
  }
  return headed_table(std::move(rows));
}

void add_test_lines(text_rows& rows, const counts::goodness& tests) {
  const auto test = [&](double statistic, const std::optional<double>& p_value) {
    if (!p_value) return rounded(statistic, 6);
    return fmt::format("{} on {} df, p {}", rounded(statistic, 6), tests.degrees_of_freedom,
                       *p_value < 1e-300 ? "< 1e-300" : "= " + rounded(*p_value, 4));
  };
  rows.push_back({"KL divergence", rounded(tests.kl_divergence, 6)});
  rows.push_back({"chi-squared", test(tests.chi_squared, tests.chi_squared_p_value)});
  rows.push_back({"G", test(tests.g, tests.g_p_value)});
  if (!tests.bootstrap) return;
  rows.push_back(
      {"bootstrap test of G", fmt::format("p = {:.4g} from {} replicates", tests.bootstrap->p_value,
                                          tests.bootstrap->replicates)});
}

std::string with_notes(std::string text, const std::vector<std::string>& notes) {
  text_rows rows;
  for (const std::string& note : notes) rows.push_back({note});
  text += aligned(rows);
  text.pop_back();
  return text;
}

}  // namespace

std::string fit_text(const counts::fit& result, std::string_view model_name) {
  text_rows head{{"model", std::string(model_name)},
                 {"dimension", std::to_string(result.dimension)}};
  if (!result.data.exact.empty())
    head.push_back({"observations", fmt::format("{}", sum(result.data.exact).to_double())});
  if (!result.boundary.empty()) {
    constexpr std::size_t most_listed = 8;
    const auto listed =
        std::span(result.boundary).first(std::min(result.boundary.size(), most_listed));
    head.push_back(
        {"maximum", fmt::format("on the boundary of {}{}", fmt::join(listed, " and of "),
                                listed.size() < result.boundary.size() ? ", and more" : "")});
  }
  const int digits = std::abs(result.log_likelihood) < 1e6 ? 10 : 14;
  text_rows summary{{"log-likelihood", rounded(result.log_likelihood, digits)}};
  if (result.tests) add_test_lines(summary, *result.tests);
  if (const auto& found = result.critical) {
    summary.push_back(
        {"critical points",
         fmt::format("{} complex, {} real, {} positive, {} local maxima, {} certified",
                     found->complex, found->real, found->positive, found->local_maxima,
                     found->certified)});
    summary.push_back({"complete", std::string(completeness_name(found->complete))});
  }
  add_detail_lines(summary, result.details);
  return with_notes(
      aligned(head) + estimate_table(result) + outcome_table(result) + aligned(summary),
      result.notes);
}

std::string description_text(const counts::description& model, std::string_view model_name) {
  text_rows rows{{"model", std::string(model_name)}, {"kind", model.kind}};
  if (!model.parameters.empty()) rows.push_back({"parameters", shown(model.parameters)});
  if (!model.outcomes.empty()) rows.push_back({"outcomes", shown(model.outcomes)});
  rows.push_back({"dimension", std::to_string(model.dimension)});
  if (model.ml_degree) rows.push_back({"ML degree", std::to_string(*model.ml_degree)});
  add_lines(rows, "invariants", model.invariants);
  add_detail_lines(rows, model.details);
  return with_notes(aligned(rows), model.notes);
}

void append_point_text(std::string& text, const counts::critical_point& point) {
  text += point.local_maximum ? "maximum"
          : point.positive    ? "positive"
          : point.real        ? "real"
                              : "complex";
  text += point.certified ? "\tyes\t" : "\tno\t";
  text += point.log_likelihood ? rounded(*point.log_likelihood, 12) : "-";
  char digits[64];
  char separator = '\t';
  // Complex parameters may give real probabilities.
  const bool is_complex =
      !point.real || std::ranges::count(point.details, "theta_imaginary", &counts::detail::key) > 0;
  for (const std::complex<double>& value : point.theta.empty() ? point.p : point.theta) {
    text += std::exchange(separator, ' ');
    text.append(
        digits,
        std::to_chars(digits, std::end(digits), value.real(), std::chars_format::general, 10).ptr);
    if (is_complex) text += fmt::format("{:+.10g}i", value.imag());
  }
  text += '\n';
}

}  // namespace dnadice::output
