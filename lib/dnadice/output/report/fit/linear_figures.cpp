#include "dnadice/output/report/fit/linear_figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "dnadice/counts/exact/polyhedron.hpp"
#include "dnadice/counts/linear/arrangement.hpp"
#include "dnadice/counts/statistics.hpp"
#include "dnadice/output/report/drawing/chart.hpp"

namespace dnadice::output::report {
namespace {

std::vector<plane_form> plane_forms(const counts::rational_matrix& exact) {
  std::vector<plane_form> forms;
  for (const auto& form : exact)
    forms.push_back({form[0].to_double(), form[1].to_double(), form[2].to_double()});
  return forms;
}

/// The points at which two of the lines meet.
polygon meeting_points(std::span<const plane_form> lines) {
  polygon points;
  for (const plane_form& f : lines) {
    for (const plane_form& g : std::span(lines.data(), &f)) {
      const double determinant = f.a * g.b - f.b * g.a;
      if (std::abs(determinant) <= 1e-12 * std::abs(f.a * g.b)) continue;
      points.push_back(1 / determinant * xy{f.b * g.c - f.c * g.b, f.c * g.a - f.a * g.c});
    }
  }
  return points;
}

/// Where the points lie along a slanted line, every region between them is a sliver. Taking this
/// round multiple of x from y opens the regions up.
double slant_of(const polygon& points) {
  const xy centre = mean(points);
  double xx = 0;
  double both = 0;
  double yy = 0;
  for (const xy& point : points) {
    const xy d = point - centre;
    xx += d.x * d.x;
    both += d.x * d.y;
    yy += d.y * d.y;
  }
  if (both * both <= 0.9 * xx * yy) return 0;
  const double step = round_step(std::abs(both / xx) / 100);
  return step * std::round(both / xx / step);
}

class linear_plane {
 public:
  linear_plane(const counts::linear_model& model, const counts::fit& result)
      : model_(model),
        result_(result),
        p_(plane_forms(model.p)),
        best_{result.theta[0].value, result.theta[1].value} {
    // The second pass starts near the domain, and so loses no precision.
    box around{{-1e9, -1e9}, {1e9, 1e9}};
    for (int pass = 0; pass < 2; ++pass) {
      domain_ = around.corners();
      for (const plane_form& side : plane_forms(model.constraints))
        domain_ = clipped(domain_, side);
      if (!domain_.empty()) around = bounds(domain_).padded(1);
    }
  }

  bool has_area() const { return area(domain_) > 0 && std::isfinite(best_.x + best_.y); }

  figure likelihood_figure() const {
    constexpr int bands = 12;
    double deepest = 0;
    for (const xy corner : domain_)
      deepest = std::max(deepest, drop(corner + 0.02 * (best_ - corner)));
    const axis depth = linear_axis("", 0, std::clamp(deepest, 1e-6, 1e300), 0, bands);
    const double step = depth.ticks[1].value;
    const std::size_t steps = depth.ticks.size();
    const std::string inner_style = stroke(palette[5], 1.8) + R"( stroke-dasharray="5 3")";
    std::vector<legend_entry> legend{{"maximum", legend_entry::dot, outlined(palette[1], ink)}};
    // Half the 95% point of χ² with two degrees of freedom.
    const double confident = -std::log(0.05);
    if (deepest > confident)
      legend.push_back({"3.0 below it (95% region)", legend_entry::line, inner_style});
    chart drawn =
        axes("Likelihood over the domain", bounds(domain_).padded(0.03), legend, chart::bar_margin);
    for (std::size_t k = steps; k > 0; --k) {
      drawn.shape(drawn.at(k == steps ? domain_ : contour(k * step)),
                  outlined(ramp(1 - (k - 0.5) / steps), "#fff", 0.4));
    }
    drawn.shape(drawn.at(domain_), stroke(ink));
    if (deepest > confident) drawn.shape(drawn.at(contour(confident)), inner_style);
    drawn.dot(drawn.at(best_), 4.5, legend[0].style,
              fmt::format("{:.6g}, {:.6g}", best_.x, best_.y));
    drawn.colour_bar(linear_axis("Log-likelihood, from the maximum", -step * steps, 0));
    return drawn.finish();
  }

  std::optional<figure> arrangement_figure() const {
    constexpr std::size_t most_lines = 16;
    std::vector<std::size_t> seen;
    std::vector<plane_form> lines;
    for (std::size_t i = 0; i < p_.size(); ++i) {
      if (result_.data.values[i] == 0 || (p_[i].a == 0 && p_[i].b == 0)) continue;
      seen.push_back(i);
      lines.push_back(p_[i]);
    }
    if (lines.size() > most_lines) return std::nullopt;
    const polygon meetings = meeting_points(lines);
    if (meetings.size() < 2) return std::nullopt;
    const double slant = slant_of(meetings);
    for (plane_form& line : lines) line.a += slant * line.b;
    const box window = bounds(meeting_points(lines)).padded(0.12);
    std::vector<legend_entry> legend;
    for (const std::size_t i : seen) {
      const bool named = seen.size() <= 6;
      legend.push_back({named ? fmt::format("p({}) = 0", result_.data.names[i]) : "p = 0",
                        legend_entry::line,
                        stroke(named ? palette[legend.size()] : palette[0], 1.3)});
    }
    const std::vector<legend_entry> line_styles = legend;
    if (seen.size() > 6) legend.resize(1);
    const legend_entry positive{"all p > 0", legend_entry::patch, fill("#fbe3ae")};
    const legend_entry other{"other bounded region", legend_entry::patch, fill(faint)};
    const legend_entry critical{"critical point", legend_entry::dot, fill(ink)};
    legend.insert(legend.end(), {positive, other, critical});
    chart drawn = axes("One critical point in each bounded region", window, legend, 20);
    if (slant != 0)
      drawn.y.title +=
          fmt::format(" {} {:g} × {}", slant > 0 ? "−" : "+", std::abs(slant), drawn.x.title);
    const std::vector<counts::critical_point> points = critical_points(seen);
    for (const counts::critical_point& point : points) {
      polygon region = window.corners();
      for (std::size_t k = 0; k < lines.size(); ++k)
        region = clipped(region, point.p[k].real() > 0 ? lines[k] : -lines[k]);
      drawn.shape(drawn.at(region), point.positive ? positive.style : other.style);
    }
    for (std::size_t k = 0; k < lines.size(); ++k)
      drawn.line(drawn.at(crossings(window.corners(), lines[k])), line_styles[k].style);
    for (const counts::critical_point& point : points) {
      const xy at{point.theta[0].real(), point.theta[1].real()};
      drawn.dot(drawn.at(at - xy{0, slant * at.x}), points.size() > 20 ? 1.5 : 3, critical.style,
                fmt::format("{:.6g}, {:.6g}", at.x, at.y));
    }
    return drawn.finish();
  }

 private:
  chart axes(std::string title, const box& range, std::span<const legend_entry> legend,
             double margin) const {
    return {std::move(title), linear_axis(model_.parameters[0], range.low.x, range.high.x),
            linear_axis(model_.parameters[1], range.low.y, range.high.y), legend, margin};
  }

  std::vector<counts::critical_point> critical_points(std::span<const std::size_t> outcomes) const {
    counts::rational_matrix forms;
    counts::rational_vector weights;
    for (const std::size_t i : outcomes) {
      forms.push_back(model_.p[i]);
      weights.push_back(result_.data.exact[i]);
    }
    return counts::solve_chambers(forms, weights, {}).points;
  }

  double drop(xy at) const {
    std::vector<double> p;
    p.reserve(p_.size());
    for (const plane_form& form : p_) p.push_back(std::max(form(at), 1e-300));
    return counts::likelihood_drop(result_.data.values, result_.p, p);
  }

  /// The log-likelihood is concave, so each ray from the maximum to the edge crosses a level once.
  polygon contour(double level) const {
    constexpr int rays = 200;
    const int per_edge = std::max<int>(1, rays / domain_.size());
    polygon outline;
    for (std::size_t k = 0; k < domain_.size(); ++k) {
      const xy edge = domain_[(k + 1) % domain_.size()] - domain_[k];
      for (int part = 0; part < per_edge; ++part) {
        const xy ray = domain_[k] + 1.0 * part / per_edge * edge - best_;
        double reach = 0;
        for (int halving = 1; halving <= 13; ++halving) {
          const double further = reach + std::ldexp(1, -halving);
          if (drop(best_ + further * ray) <= level) reach = further;
        }
        outline.push_back(best_ + reach * ray);
      }
    }
    return outline;
  }

  const counts::linear_model& model_;
  const counts::fit& result_;
  std::vector<plane_form> p_;
  xy best_;
  polygon domain_;
};

}  // namespace

std::vector<figure> linear_figures(const counts::linear_model& model, const counts::fit& result) {
  constexpr std::size_t most_outcomes = 1024;
  const counts::rational_matrix coordinates = counts::coordinate_forms(2);
  if (model.unknowns() != 2 || result.dimension != 2 || model.p.size() > most_outcomes ||
      result.theta.size() != 2 ||
      !std::equal(coordinates.begin(), coordinates.end(), model.theta.begin()) ||
      model.scale != counts::rational_vector{0, 0, 1}) {
    return {};
  }
  const linear_plane plane(model, result);
  if (!plane.has_area()) return {};
  std::vector figures{plane.likelihood_figure()};
  if (std::optional<figure> lines = plane.arrangement_figure())
    figures.push_back(std::move(*lines));
  return figures;
}

}  // namespace dnadice::output::report
