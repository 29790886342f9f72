#include "dnadice/output/report/fit/fit_picture.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <cmath>
#include <numeric>
#include <set>

#include "dnadice/counts/polynomial_model.hpp"
#include "dnadice/output/fit_report.hpp"
#include "dnadice/output/report/drawing/chart.hpp"
#include "dnadice/output/report/fit/linear_figures.hpp"

namespace dnadice::output::report {
namespace {

constexpr std::size_t most_categories = 24;
constexpr std::size_t most_parameters_listed = 5000;
constexpr double z_95 = 1.959964;

figure frequency_bars(const counts::fit& result, double total) {
  const std::vector<double>& counts = result.data.values;
  const std::array<legend_entry, 2> legend{{{"observed", legend_entry::patch, fill(palette[0])},
                                            {"fitted", legend_entry::patch, fill(palette[1])}}};
  const double top = std::max(std::ranges::max(counts) / total, std::ranges::max(result.p));
  chart bars("Observed and fitted", category_axis("Outcome", result.data.names),
             linear_axis("Frequency", 0, 1.05 * top), legend);
  for (std::size_t i = 0; i < counts.size(); ++i) {
    bars.shape(bars.at(box{{i + 0.14, 0}, {i + 0.5, counts[i] / total}}.corners()),
               legend[0].style);
    bars.shape(bars.at(box{{i + 0.5, 0}, {i + 0.86, result.p[i]}}.corners()), legend[1].style);
  }
  return bars.finish();
}

/// Points are (fitted, observed). Of those that would hide each other, one is drawn.
figure fit_scatter(const polygon& points, std::span<const std::string> names,
                   const std::string& quantity, bool logarithms) {
  const box range = bounds(points);
  const box square =
      box{{std::min(range.low.x, range.low.y), 0}, {std::max(range.high.x, range.high.y), 0}}
          .padded(0.05);
  const double low = logarithms ? std::floor(square.low.x) : square.low.x;
  const double high = square.high.x;
  const auto scale = [&](const std::string& title) {
    return logarithms ? log_axis(title, low, high) : linear_axis(title, low, high, 0, 6);
  };
  const std::array<legend_entry, 2> legend{
      {{quantity == "count" ? "an outcome" : "an entry", legend_entry::dot,
        fill(palette[0]) + R"( fill-opacity="0.6")"},
       {"perfect fit", legend_entry::line, stroke(palette[1], 1.5)}}};
  chart drawn("Observed against fitted", scale("Fitted " + quantity), scale("Observed " + quantity),
              legend);
  std::set<std::pair<long, long>> taken;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const xy at = drawn.at(points[i]);
    if (!taken.emplace(std::lround(at.x / 2), std::lround(at.y / 2)).second) continue;
    drawn.dot(at, points.size() > 1000 ? 1.6 : 3, legend[0].style, names.empty() ? "" : names[i]);
  }
  drawn.line(drawn.at(polygon{{low, low}, {high, high}}), legend[1].style);
  return drawn.finish();
}

figure count_scatter(const counts::fit& result, double total) {
  const auto [least, most] = std::ranges::minmax(result.data.values);
  const bool logarithms = least > 0 && most > 100 * least;
  polygon points;
  for (std::size_t i = 0; i < result.p.size(); ++i) {
    const xy point{total * result.p[i], result.data.values[i]};
    points.push_back(logarithms ? xy{std::log10(point.x), std::log10(point.y)} : point);
  }
  return fit_scatter(points, result.data.names, "count", logarithms);
}

using number_rows = std::vector<std::vector<double>>;

const counts::detail* detail_of(const counts::fit& result, std::string_view key) {
  const auto found = std::ranges::find(result.details, key, &counts::detail::key);
  return found == result.details.end() ? nullptr : &*found;
}

template <class Value>
const Value* value_of(const counts::fit& result, std::string_view key) {
  const counts::detail* const found = detail_of(result, key);
  return found == nullptr ? nullptr : std::get_if<Value>(&found->value);
}

std::optional<figure> covariance_scatter(const counts::fit& result) {
  const auto* const fitted = value_of<number_rows>(result, "covariance");
  const auto* const observed = value_of<number_rows>(result, "sample_covariance");
  if (fitted == nullptr || observed == nullptr) return std::nullopt;
  const std::vector<std::string>& variables = detail_of(result, "covariance")->row_names;
  std::vector<std::string> names;
  polygon points;
  for (std::size_t i = 0; i < fitted->size(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      points.push_back({(*fitted)[i][j], (*observed)[i][j]});
      if (!variables.empty()) names.push_back(variables[i] + ", " + variables[j]);
    }
  }
  return fit_scatter(points, names, "covariance", false);
}

/// Intervals are cut to the `ranges` of the first estimates, and those of weights at 0 and 1.
figure estimate_figure(std::span<const counts::estimate> theta, bool are_weights,
                       std::span<const counts::interval> ranges = {}) {
  std::vector<std::string> names;
  std::vector<polygon> intervals;
  polygon all{{0, 0}};
  for (const counts::estimate& each : theta) {
    const double x = names.size() + 0.5;
    const double half = z_95 * each.standard_error.value_or(0);
    const auto [low, high] = each.ties.value_or(
        each.profile.value_or(counts::interval{each.value - half, each.value + half}));
    const counts::interval limits = are_weights ? counts::interval{0, 1}
                                    : names.size() < ranges.size()
                                        ? ranges[names.size()]
                                        : counts::interval{-HUGE_VAL, HUGE_VAL};
    names.push_back(each.name);
    if (!std::isfinite(each.value)) continue;
    const bool bounded = std::isfinite(low + high);
    intervals.push_back(
        {{x, each.value}, {x, bounded ? low : each.value}, {x, bounded ? high : each.value}});
    for (xy& end : intervals.back()) end.y = std::clamp(end.y, limits.low, limits.high);
    all.insert(all.end(), intervals.back().begin(), intervals.back().end());
  }
  const box range = are_weights ? box{{0, 0}, {1, 1}} : bounds(all).padded(0.05);
  std::vector<legend_entry> legend{{"estimate", legend_entry::dot, fill(palette[0])}};
  if (std::ranges::any_of(theta, [](const auto& each) { return each.ties.has_value(); })) {
    legend.push_back({"equally good", legend_entry::line, stroke(palette[0], 1.5)});
  } else if (std::ranges::any_of(
                 theta, [](const auto& each) { return each.profile || each.standard_error; })) {
    legend.push_back({theta[0].profile ? "95% profile interval" : "± 1.96 standard errors",
                      legend_entry::line, stroke(palette[0], 1.5)});
  }
  chart drawn("Parameters", category_axis("Parameter", names),
              linear_axis(are_weights ? "Weight" : "Estimate", range.low.y, range.high.y), legend);
  for (const polygon& interval : intervals) {
    drawn.line(drawn.at(interval), stroke(palette[0], 1.5));
    drawn.dot(
        drawn.at(interval[0]), 3.5, legend[0].style,
        fmt::format("{:.4g} ({:.4g} to {:.4g})", interval[0].y, interval[1].y, interval[2].y));
  }
  return drawn.finish();
}

/// What each part of a mixture of tables gives to the rows, or to the columns.
figure part_map(const counts::detail& parts, const std::string& way) {
  const auto& shares = std::get<number_rows>(parts.value);
  named_matrix cells{"Part of the mixture", way, parts.row_names, parts.column_names};
  if (cells.columns.empty()) cells.columns = counts::numbered("", 1, shares[0].size());
  for (const std::vector<double>& row : shares)
    cells.values.insert(cells.values.end(), row.begin(), row.end());
  return heat_map(fmt::format("{}s of {} mixture", way, parts.is_example ? "an example" : "the"),
                  cells, "Probability");
}

std::vector<figure> mixture_figures(const counts::fit& result) {
  const counts::detail* const weights = detail_of(result, "mixture_weights");
  if (weights == nullptr) return {};
  const auto* const ranges = value_of<number_rows>(result, "mixture_weight_ranges");
  std::vector<counts::estimate> parts;
  for (const double weight : std::get<std::vector<double>>(weights->value)) {
    const std::size_t k = parts.size();
    parts.push_back({weights->column_names[k], weight});
    if (ranges != nullptr) parts[k].ties = counts::interval{(*ranges)[k][0], (*ranges)[k][1]};
  }
  std::vector figures{estimate_figure(parts, true),
                      part_map(*detail_of(result, "mixture_rows"), "Row"),
                      part_map(*detail_of(result, "mixture_columns"), "Column")};
  figures[0].title =
      weights->is_example ? "Weights of an example mixture" : "Weights of the mixture";
  return figures;
}

/// The highest come first, and then the other real ones.
std::string point_table(const counts::critical_set& found,
                        std::span<const counts::estimate> theta) {
  std::vector<std::string> names;
  for (const counts::estimate& each : theta) names.push_back(each.name);
  const bool is_named = !found.points.empty() && found.points[0].theta.size() == names.size() &&
                        !names.empty() && names.size() <= most_categories;
  std::vector<const counts::critical_point*> order;
  order.reserve(found.points.size());
  for (const counts::critical_point& each : found.points) order.push_back(&each);
  std::ranges::stable_sort(order, std::greater(), [](const counts::critical_point* each) {
    return std::pair(each->log_likelihood, each->real);
  });
  sortable_table table("points",
                       {"Type", "Log-likelihood", "Certified",
                        is_named ? fmt::format("{}", fmt::join(names, " ")) : "Coordinates"});
  constexpr std::size_t most_text = page_budget / 2;
  std::size_t listed = 0;
  for (std::size_t taken = 0;
       listed < std::min(order.size(), most_points_listed) && taken < most_text; ++listed) {
    std::string line;
    append_point_text(line, *order[listed]);
    taken += line.size();
    std::vector<std::string> fields;
    boost::split(fields, line, [](char letter) { return letter == '\t' || letter == '\n'; });
    const auto valid = std::ranges::find(order[listed]->details, "valid", &counts::detail::key);
    if (order[listed]->positive && valid != order[listed]->details.end() &&
        !std::get<bool>(valid->value))
      fields[0] += ", out of bounds";
    table.add({fields[0], order[listed]->log_likelihood ? fields[2] : "", fields[1], fields[3]});
  }
  std::string markup = heading(fmt::format("Critical points: {}", grouped(found.complex)));
  if (listed < found.complex)
    markup += notice(fmt::format("The page lists {} of them.", grouped(listed)));
  return listed > 0 ? markup + table.element() : markup;
}

/// Of very many outcomes, those that fit worst.
std::string residual_table(const counts::fit& result, double total) {
  constexpr std::size_t most_rows = 20'000;
  const std::vector<double>& counts = result.data.values;
  const auto residual = [&](std::size_t i) {
    return result.p[i] > 0 ? (counts[i] - total * result.p[i]) / std::sqrt(total * result.p[i]) : 0;
  };
  std::vector<std::size_t> order(counts.size());
  std::iota(order.begin(), order.end(), 0);
  std::string note;
  if (order.size() > most_rows) {
    std::ranges::stable_sort(order, std::greater(),
                             [&](std::size_t i) { return std::abs(residual(i)); });
    order.resize(most_rows);
    note = notice(fmt::format("These are the {} that fit worst, of {}.", grouped(most_rows),
                              grouped(counts.size())));
  }
  sortable_table table("outcomes", {"Outcome", "Count", "Fitted count", "Pearson residual"});
  for (const std::size_t i : order) {
    table.add({result.data.names[i], grouped(counts[i], counts[i] == std::floor(counts[i]) ? 0 : 3),
               grouped(total * result.p[i], 2), grouped(residual(i), 2)});
  }
  return heading("Outcomes") + note + table.element();
}

/// Without what the page shows elsewhere.
counts::fit summary_of(counts::fit result) {
  result.data = {};
  result.notes.clear();
  if (result.theta.size() > most_parameters_listed) result.theta.clear();
  return result;
}

}  // namespace

picture draw_fit(const counts::model& model, const counts::fit& result,
                 std::string_view model_name) {
  const std::string title = "Maximum-likelihood fit";
  const double total = std::accumulate(result.data.values.begin(), result.data.values.end(), 0.0);
  const bool has_counts = total > 0 && !result.p.empty();
  std::vector<figure> panels;
  if (has_counts) {
    panels.push_back(result.p.size() <= most_categories ? frequency_bars(result, total)
                                                        : count_scatter(result, total));
  } else if (std::optional<figure> scatter = covariance_scatter(result)) {
    panels.push_back(std::move(*scatter));
  }
  std::vector<counts::estimate> theta = result.theta;
  theta.insert(theta.end(), result.derived.begin(), result.derived.end());
  // Of the linear models, only a mixture derives a parameter: its last weight.
  const bool are_weights = model.linear && !result.derived.empty();
  const bool draws_theta = panels.empty() || (!theta.empty() && theta.size() <= most_categories);
  if (draws_theta) panels.push_back(estimate_figure(theta, are_weights, model.ranges));
  std::ranges::move(mixture_figures(result), std::back_inserter(panels));
  if (model.linear)
    std::ranges::move(linear_figures(*model.linear, result), std::back_inserter(panels));

  std::string body;
  for (const std::string& each : result.notes) body += notice(each);
  body += gallery(panels);
  if (!draws_theta && !theta.empty()) {
    body +=
        notice(fmt::format("The {} parameters are too many to draw{}.", grouped(theta.size()),
                           result.theta.size() > most_parameters_listed ? " or to list here" : ""));
  }
  body += heading("The fit") + preformatted(fit_text(summary_of(result), model_name));
  if (result.critical) body += point_table(*result.critical, result.theta);
  if (has_counts) body += residual_table(result, total);
  return {arranged(panels, title), {title, body}};
}

}  // namespace dnadice::output::report
