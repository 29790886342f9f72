#include "dnadice/output/report/fit/fit_picture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "dnadice/output/fit_report.hpp"
#include "dnadice/output/report/drawing/chart.hpp"
#include "dnadice/output/report/fit/linear_figures.hpp"

namespace dnadice::output::report {
namespace {

constexpr std::size_t most_categories = 24;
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

std::optional<figure> covariance_scatter(const counts::fit& result) {
  const auto matrix = [&](std::string_view key) {
    const auto found = std::ranges::find(result.details, key, &counts::detail::key);
    return found == result.details.end()
               ? nullptr
               : std::get_if<std::vector<std::vector<double>>>(&found->value);
  };
  const auto* const fitted = matrix("covariance");
  const auto* const observed = matrix("sample_covariance");
  if (fitted == nullptr || observed == nullptr) return std::nullopt;
  polygon points;
  for (std::size_t i = 0; i < fitted->size(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) points.push_back({(*fitted)[i][j], (*observed)[i][j]});
  }
  return fit_scatter(points, {}, "covariance", false);
}

figure estimate_figure(std::span<const counts::estimate> theta) {
  std::vector<std::string> names;
  std::vector<polygon> intervals;
  polygon all{{0, 0}};
  for (const counts::estimate& each : theta) {
    const double x = names.size() + 0.5;
    const double half = z_95 * each.standard_error.value_or(0);
    const auto [low, high] =
        each.profile.value_or(counts::interval{each.value - half, each.value + half});
    names.push_back(each.name);
    if (!std::isfinite(each.value)) continue;
    const bool bounded = std::isfinite(low + high);
    intervals.push_back(
        {{x, each.value}, {x, bounded ? low : each.value}, {x, bounded ? high : each.value}});
    all.insert(all.end(), intervals.back().begin(), intervals.back().end());
  }
  const box range = bounds(all).padded(0.05);
  std::vector<legend_entry> legend{{"estimate", legend_entry::dot, fill(palette[0])}};
  if (std::ranges::any_of(theta,
                          [](const auto& each) { return each.profile || each.standard_error; }))
    legend.push_back({theta[0].profile ? "95% profile interval" : "± 1.96 standard errors",
                      legend_entry::line, stroke(palette[0], 1.5)});
  chart drawn("Parameters", category_axis("Parameter", names),
              linear_axis("Estimate", range.low.y, range.high.y), legend);
  for (const polygon& interval : intervals) {
    drawn.line(drawn.at(interval), stroke(palette[0], 1.5));
    drawn.dot(drawn.at(interval[0]), 3.5, legend[0].style);
  }
  return drawn.finish();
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
    note = paragraph(fmt::format("These are the {} that fit worst.", grouped(most_rows)));
  }
  sortable_table table({"Outcome", "Count", "Fitted count", "Pearson residual"});
  for (const std::size_t i : order) {
    table.add({result.data.names[i], grouped(counts[i], counts[i] == std::floor(counts[i]) ? 0 : 3),
               grouped(total * result.p[i], 2), grouped(residual(i), 2)});
  }
  return heading("Outcomes") + table.element() + note;
}

}  // namespace

picture draw_fit(const counts::model& model, const counts::fit& result,
                 std::string_view model_name) {
  constexpr std::size_t most_parameters_listed = 5000;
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
  if (panels.empty() || (!theta.empty() && theta.size() <= most_categories))
    panels.push_back(estimate_figure(theta));
  if (model.linear)
    std::ranges::move(linear_figures(*model.linear, result), std::back_inserter(panels));

  // The outcomes have a table of their own.
  counts::fit summary = result;
  summary.data = {};
  if (summary.theta.size() > most_parameters_listed) summary.theta.clear();
  return {
      arranged(panels, title),
      {title, gallery(panels) + heading("The fit") + preformatted(fit_text(summary, model_name)) +
                  (has_counts ? residual_table(result, total) : "")}};
}

}  // namespace dnadice::output::report
